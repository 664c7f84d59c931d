// Two ways to add up a list. The first is wrong.
kernel void racy(global const int* a, global int* total) {
    total[0] += a[get_global_id(0)];
}

kernel void mended(global const int* a, global int* total) {
    atomic_add(&total[0], a[get_global_id(0)]);
}
