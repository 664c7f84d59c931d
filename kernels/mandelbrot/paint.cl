// Turns finished samples into pixels. The pixels are the same on every device, because only +, -, * and tables from
// the host are used. host/mandelbrot/palette.hpp describes the tables.
//
// DOUBLE  1 if the samples are doubles
// LANES   samples a vector in `shade`

#include "common/vector.cl"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;

#define CYCLE_LENGTH 1024
#define EXTRA_ITERATIONS 8

// For x >= 1, to within 1e-5.
INLINE floats own_log2(floats x) {
    const ints bits = AS(int, x);
    const floats t = AS(float, (bits & 0x7fffff) | 0x3f800000) - 1.0f;
    const floats bend = 0.44265407f + t * (-0.2765695f + t * (0.18410083f + t * (-0.097201834f + t * 0.025691263f)));
    return CONVERT(float, (bits >> 23) - 127) + (t + t * (1.0f - t) * bend);
}

// What to add to a count to make it continuous. A few more iterations take z far enough out for the formula.
INLINE floats smoothing(floats zr, floats zi, floats cr, floats ci) {
    floats offset = 2.0f;
    UNROLLED for (int i = 0; i < EXTRA_ITERATIONS; ++i) {
        const ints near = zr * zr + zi * zi < 1024.0f;
        const floats next = (zr * zr - zi * zi) + cr;
        zi = near ? (zr + zr) * zi + ci : zi;
        zr = near ? next : zr;
        offset = near ? offset + 1.0f : offset;
    }
    const floats norm = zr * zr + zi * zi;
    return offset - own_log2(own_log2(norm > 2.0f ? norm : (floats)2.0f));
}

// Gives each sample its shade: a place in the colour cycle or, if not `cyclic`, its smoothing in 256ths.
kernel void shade(global int* shades, global const int* counts, global const REAL* z_re, global const REAL* z_im,
                  global const REAL* columns, global const REAL* rows, uint width, uint height, int limit, uint smooth,
                  uint cyclic) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint i = y * width + x;
    const ints k = LOAD(counts + i);
    floats offset = 0.0f;
    if (smooth && ANY(k < limit)) {
        offset = smoothing(CONVERT(float, LOAD(z_re + i)), CONVERT(float, LOAD(z_im + i)),
                           CONVERT(float, LOAD(columns + x)), (floats)(float)rows[y]);
        offset = k < limit ? offset : (floats)0.0f;
    }
    const floats level = CONVERT(float, k) + offset;
    const floats octave = own_log2(level > 0.0f ? level + 1.0f : (floats)1.0f), squared = octave * octave;
    const ints place = CONVERT(int, 112.0f * octave + 0.25f * (squared * squared)) & (CYCLE_LENGTH - 1);
    STORE(cyclic ? place : CONVERT(int, 256.0f * offset), shades + i);
}

// The last step of a ramp that starts at or below `level`.
INLINE uint ramp_step(global const long* starts, uint steps, long level) {
    uint low = 0;
    for (uint span = steps; span > 1; span -= span / 2) {
        if (starts[low + span / 2] <= level) low += span / 2;
    }
    return low;
}

// Averages the colours of `side` x `side` samples in linear light. A pixel's count is its first sample's.
kernel void paint(global uint* pixels, global int* pixel_counts, global const int* counts, global const int* shades,
                  global const uint* colours, global const long* ramp_starts, global const ushort* to_linear,
                  global const uchar* from_linear, uint width, uint height, uint sample_pitch, uint side, int limit,
                  uint ramp_steps) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint first = (y * sample_pitch + x) * side;
    uint colour = 0, red = 0, green = 0, blue = 0;
    for (uint row = 0; row < side; ++row) {
        for (uint i = first + row * sample_pitch, end = i + side; i < end; ++i) {
            if (counts[i] == limit) continue;
            colour = colours[ramp_steps ? ramp_step(ramp_starts, ramp_steps, 256L * counts[i] + shades[i]) : shades[i]];
            if (side == 1) break;
            red += to_linear[colour & 255];
            green += to_linear[colour >> 8 & 255];
            blue += to_linear[colour >> 16];
        }
    }
    if (side > 1) {
        const uint samples = side * side;
        colour = from_linear[red / samples] | from_linear[green / samples] << 8 | from_linear[blue / samples] << 16;
    }
    pixels[y * width + x] = colour;
    pixel_counts[y * width + x] = counts[first];
}
