// Turns finished samples into pixels. The pixels are the same on every device, because only +, -, * and tables from
// the host are used. host/mandelbrot/palette.hpp describes the tables.
//
// DOUBLE      1 if the samples are doubles
// LANES       samples a vector in `smoothen` and `shade`
// CYCLE_BITS  a colour cycle has 2^CYCLE_BITS entries
// LIFTS       the lifts of a fitted palette

#include "common/vector.cl"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;

#define EXTRA_ITERATIONS 8
#define FULL_LIGHT 256

enum palette_kind { FITTED, EVEN, RAMP };

typedef struct {
    float from, to, slope;
} lift;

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

// Gives each sample its fraction, which is 0 inside. `c_re` and `c_im` are as in escape.cl.
kernel void smoothen(global float* fractions, global const int* counts, global const REAL* z_re,
                     global const REAL* z_im, global const REAL* c_re, global const REAL* c_im, uint width, uint height,
                     int limit, uint upright) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint i = y * width + x;
    const ints k = LOAD(counts + i);
    floats fraction = 0.0f;
    if (ANY(k < limit)) {
        const floats cr = CONVERT(float, LOAD(c_re + (upright ? x : i)));
        const floats ci = upright ? (floats)(float)c_im[y] : CONVERT(float, LOAD(c_im + i));
        fraction = smoothing(CONVERT(float, LOAD(z_re + i)), CONVERT(float, LOAD(z_im + i)), cr, ci);
        fraction = k < limit ? fraction : (floats)0.0f;
    }
    STORE(fraction, fractions + i);
}

// How much the smooth count grows from one sample to another.
INLINE floats rise(global const int* counts, global const float* fractions, uint from, uint to) {
    return CONVERT(float, LOAD(counts + to) - LOAD(counts + from)) + (LOAD(fractions + to) - LOAD(fractions + from));
}

// The distance to the set is about the inverse of the smooth count's slope, which is taken along both diagonals of the
// square to a sample's lower right. The light falls with the logarithm of that distance.
INLINE ints light(global const int* counts, global const float* fractions, uint i, uint pitch, float shading) {
    const floats one = rise(counts, fractions, i, i + pitch + 1) * shading;
    const floats other = rise(counts, fractions, i + pitch, i + 1) * shading;
    const floats far = 1.0f - own_log2(1.0f + (one * one + other * other)) * 0x1p-5f;
    const floats squared = far > 0.0f ? far * far : (floats)0.0f;
    return CONVERT(int, 4.0f + 252.0f * (squared * squared));
}

// Gives each sample its shade. The high half is its light. The low half is its place in a fitted palette, or else its
// fraction in 256ths.
kernel void shade(global int* shades, global const int* counts, global const float* fractions, global const lift* lifts,
                  uint width, uint height, uint pitch, uint smooth, float shading, uint fitted, int base, float rate) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint i = y * pitch + x;
    const floats fraction = smooth ? LOAD(fractions + i) : (floats)0.0f;
    const floats above = CONVERT(float, LOAD(counts + i) - base) + fraction, level = above * rate;
    const floats octave = own_log2(level > 0.0f ? level + 1.0f : (floats)1.0f), squared = octave * octave;
    floats turned = 448.0f * octave + squared * squared;
    UNROLLED for (int n = 0; n < LIFTS; ++n) {
        const floats from = lifts[n].from, to = lifts[n].to;
        turned += ((above < from ? from : above < to ? above : to) - from) * lifts[n].slope;
    }
    const ints place = CONVERT(int, turned) & ((1 << CYCLE_BITS) - 1);
    const ints kept = shading != 0 ? light(counts, fractions, i, pitch, shading) : (ints)FULL_LIGHT;
    STORE(kept << 16 | (fitted ? place : CONVERT(int, 256.0f * fraction) & 0xffff), shades + i);
}

// The last step of a ramp that starts at or below `level`.
INLINE uint ramp_step(global const long* starts, uint steps, long level) {
    uint low = 0;
    for (uint span = steps; span > 1; span -= span / 2) {
        if (starts[low + span / 2] <= level) low += span / 2;
    }
    return low;
}

// Averages the colours of `side` x `side` samples in linear light. A pixel's count and fraction are its first sample's.
kernel void paint(global uint* pixels, global int* pixel_counts, global float* pixel_fractions,
                  global const int* counts, global const float* fractions, global const int* shades,
                  global const uint* colours, global const long* ramp_starts, global const ushort* to_linear,
                  global const uchar* from_linear, uint width, uint height, uint pitch, uint side, int limit,
                  uint keep_fractions, uint kind, uint ramp_steps, ulong step, ulong phase) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint first = (y * pitch + x) * side;
    uint colour = 0, red = 0, green = 0, blue = 0;
    for (uint row = 0; row < side; ++row) {
        for (uint i = first + row * pitch, end = i + side; i < end; ++i) {
            if (counts[i] == limit) continue;
            int place = (short)shades[i];
            const long level = 256L * counts[i] + place;
            if (kind == EVEN) place = (level * step + phase) >> (64 - CYCLE_BITS);
            if (kind == RAMP) place = ramp_step(ramp_starts, ramp_steps, level);
            colour = colours[place];
            const uint kept = shades[i] >> 16;
            red += to_linear[colour & 255] * kept;
            green += to_linear[colour >> 8 & 255] * kept;
            blue += to_linear[colour >> 16] * kept;
        }
    }
    // Leaving the loops early in the other case would be faster, but Intel's CPU runtime vectorises that wrongly.
    if (side != 1 || shades[first] >> 16 != FULL_LIGHT) {
        const uint whole = FULL_LIGHT * side * side;
        colour = from_linear[red / whole] | from_linear[green / whole] << 8 | from_linear[blue / whole] << 16;
    }
    pixels[y * width + x] = colour;
    pixel_counts[y * width + x] = counts[first];
    if (keep_fractions) pixel_fractions[y * width + x] = fractions[first];
}
