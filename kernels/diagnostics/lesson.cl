// Adds two arrays, and records what each work-item knows of its own place in the launch.

typedef struct {
    uint group[2], local_index[2], global_index[2];
    uint active, sum;
} record;

kernel void add(global record* records, global const uint* a, global const uint* b, uint width, uint height) {
    if (width == 0) return;
    const uint x = get_global_id(0), y = get_global_id(1);
    const bool active = x < width && y < height;  // the launch is rounded up to whole groups
    const uint sum = active ? a[y * width + x] + b[y * width + x] : 0;
    records[y * get_global_size(0) + x] =
        (record){{get_group_id(0), y / get_local_size(1)}, {get_local_id(0), get_local_id(1)}, {x, y}, active, sum};
}
