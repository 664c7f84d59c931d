// The scalar arguments of the array kernels. The host compiles this file too, in array/kernel_arguments.hpp.
// A kernel reads the fields before its first branch: Mesa's llvmpipe warns of one that is first read within a branch.

// One level of a reduction's tree, whose members form an array of the shape (outer, length, inner).
struct TreeLevel {
    ulong first;   // the group that the launch starts with; 0 for reduce_rows.cl
    ulong groups;  // of up to 8 members along the middle axis, up to the launch's end
    ulong length, inner;
    ulong is_lowest;  // the members come from the formula, and not from the level below
    ulong finished;   // for up_sweep, if not 0: each total is a result, and covers this many elements
    ulong preceding;  // for down_sweep: the elements of the axis before this piece
};

// What one launch of in_order.cl does of a piece of the shape (outer, length, inner). The ranges are half-open.
struct LineWalk {
    ulong first_line, end_line;
    ulong from, to;  // the places along the piece's middle axis
    ulong length, inner;
    ulong preceding, whole_length;  // the places of the axis before this piece, and in all
};

struct StencilLaunch {
    ulong depth, height, width, channels;  // of the inputs
    // The core, where every neighbour exists, as half-open ranges: of planes, of rows, and of a row's elements.
    ulong front, back, top, bottom, left, right;
    ulong first_row, rows;  // to compute, numbered through all planes
    ulong from, to;         // the elements to compute in each
    ulong output_start;     // the inputs' element that the output begins with
    ulong border;
};

// The groups that one launch of launch.cl runs: a rectangle, whose rows are numbered through all planes of the grid.
struct GroupRange {
    uint first_column, columns, first_row, rows;
    uint rows_in_plane;
    uint strip;  // the groups of a work-item that loops over threads: a part of a row, or whole rows
};

// The first check that a thread of launch.cl has failed; 0 for none.
struct Fault {
    uint check, unused;
    ulong first, second;
};
