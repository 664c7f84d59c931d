// Gives each sample of a rotated view or of a ring its offset or its point, from a term for its column and one for its
// row. The arithmetic is that of `Lattice::offset` and `Lattice::point`, in doubles.
//
// REAL  the type of the results

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "mandelbrot/place_parameters.cl"

static double flush_tiny(double coordinate) {
    return fabs(coordinate) < 0x1p-70 ? 0 : coordinate;
}

kernel void place(global REAL* re, global REAL* im, global const double* columns, global const double* rows,
                  place_parameters p) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= p.width || y >= p.height) return;
    const bool ring = p.ring_scale != 0;
    const double right = ring ? columns[2 * x] * rows[y] * p.ring_scale : columns[2 * x];
    const double up = ring ? columns[2 * x + 1] * rows[y] * p.ring_scale : rows[y];
    const double away_re = p.matrix[0] * right + p.matrix[1] * up, away_im = p.matrix[2] * right + p.matrix[3] * up;
    re[y * p.width + x] = (REAL)(p.points ? flush_tiny(p.center_re + away_re * p.factor) : away_re);
    im[y * p.width + x] = (REAL)(p.points ? flush_tiny(p.center_im + away_im * p.factor) : away_im);
}
