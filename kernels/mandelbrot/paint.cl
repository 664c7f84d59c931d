// Turns finished samples into pixels. The pixels are the same on every device, because only +, -, * and tables from
// the host are used. host/mandelbrot/palette.hpp describes the tables.
//
// DOUBLE      1 if the samples are doubles
// LANES       samples a vector in `smooth_counts` and `shade`
// CYCLE_BITS  a colour cycle has 2^CYCLE_BITS entries
// SEGMENTS    the segments of a fitted palette

#include "common/vector.cl"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STORED double
#else
#define STORED float
#endif

// Colours are computed in floats, whatever the samples are stored in.
#define REAL float
#define COUNT int
#include "mandelbrot/formula.cl"
#include "mandelbrot/parameters.cl"

#define EXTRA_ITERATIONS 8
#define FULL_LIGHT 256

enum palette_kind { FITTED, EVEN, RAMP };

typedef struct {
    float from, to, slope;
} segment;

// For x >= 1, to within 1e-5.
INLINE reals own_log2(reals x) {
    const integers bits = AS(int, x);
    const reals t = AS(float, (bits & 0x7fffff) | 0x3f800000) - 1.0f;
    const reals bend = 0.44265407f + t * (-0.2765695f + t * (0.18410083f + t * (-0.097201834f + t * 0.025691263f)));
    return CONVERT(float, (bits >> 23) - 127) + (t + t * (1.0f - t) * bend);
}

// What to add to a count to make it continuous. A few more iterations take z far enough out for the formula.
INLINE reals smoothing(point z, point c) {
    reals offset = 2.0f;
    UNROLLED for (int i = 0; i < EXTRA_ITERATIONS; ++i) {
        const integers near = norm(z) < 1024.0f;
        z = choose(near, iterate(z, c), z);
        offset = near ? offset + 1.0f : offset;
    }
    return offset - own_log2(own_log2(norm(z) > 2.0f ? norm(z) : (reals)2.0f));
}

// Gives each sample its fraction, which is 0 inside.
kernel void smooth_counts(global float* fractions, global const int* counts, global const STORED* z_re,
                          global const STORED* z_im, global const STORED* c_re, global const STORED* c_im,
                          paint_parameters p) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= p.pitch || y >= p.padded_rows) return;
    const uint i = y * p.pitch + x;
    const integers k = LOAD(counts + i);
    reals fraction = 0.0f;
    if (ANY(k < p.limit)) {
        const reals cr = CONVERT(float, LOAD(c_re + (p.upright ? x : i)));
        const reals ci = p.upright ? (reals)(float)c_im[y] : CONVERT(float, LOAD(c_im + i));
        fraction = smoothing((point){CONVERT(float, LOAD(z_re + i)), CONVERT(float, LOAD(z_im + i))}, (point){cr, ci});
        fraction = k < p.limit ? fraction : (reals)0.0f;
    }
    STORE(fraction, fractions + i);
}

// How much the smooth count grows from one sample to another.
INLINE reals rise(global const int* counts, global const float* fractions, uint from, uint to) {
    return CONVERT(float, LOAD(counts + to) - LOAD(counts + from)) + (LOAD(fractions + to) - LOAD(fractions + from));
}

// The distance to the set is about the inverse of the smooth count's slope, which is taken along both diagonals of the
// square to a sample's lower right. The light falls with the logarithm of that distance.
INLINE integers light(global const int* counts, global const float* fractions, uint i, uint pitch, float shading) {
    const reals one = rise(counts, fractions, i, i + pitch + 1) * shading;
    const reals other = rise(counts, fractions, i + pitch, i + 1) * shading;
    const reals far = 1.0f - own_log2(1.0f + (one * one + other * other)) * 0x1p-5f;
    const reals squared = far > 0.0f ? far * far : (reals)0.0f;
    return CONVERT(int, 4.0f + 252.0f * (squared * squared));
}

// Gives each sample its shade. The high half is its light. The low half is its place in a fitted palette, or else its
// fraction in 256ths.
kernel void shade(global int* shades, global const int* counts, global const float* fractions,
                  global const segment* segments, paint_parameters p) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= p.width * p.side || y >= p.height * p.side) return;
    const uint i = y * p.pitch + x;
    const reals fraction = p.smooth ? LOAD(fractions + i) : (reals)0.0f;
    const reals above = CONVERT(float, LOAD(counts + i) - p.base) + fraction, level = above * p.rate;
    const reals octave = own_log2(level > 0.0f ? level + 1.0f : (reals)1.0f), squared = octave * octave;
    reals turned = 448.0f * octave + squared * squared;
    UNROLLED for (int n = 0; n < SEGMENTS; ++n) {
        const reals from = segments[n].from, to = segments[n].to;
        turned += ((above < from ? from : above < to ? above : to) - from) * segments[n].slope;
    }
    const integers place = CONVERT(int, turned) & ((1 << CYCLE_BITS) - 1);
    const integers kept = p.shading != 0 ? light(counts, fractions, i, p.pitch, p.shading) : (integers)FULL_LIGHT;
    STORE(kept << 16 | (p.kind == FITTED ? place : CONVERT(int, 256.0f * fraction) & 0xffff), shades + i);
}

// The last step of a ramp that starts at or below `level`.
INLINE uint ramp_step(global const long* starts, uint steps, long level) {
    uint low = 0;
    for (uint span = steps; span > 1; span -= span / 2) {
        if (starts[low + span / 2] <= level) low += span / 2;
    }
    return low;
}

// Averages the colours of `side` x `side` samples in linear light. A pixel's fraction is its first sample's.
kernel void paint(global uint* pixels, global float* pixel_fractions, global const int* counts,
                  global const float* fractions, global const int* shades, global const uint* colours,
                  global const long* ramp_starts, global const ushort* to_linear, global const uchar* from_linear,
                  paint_parameters p) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= p.width || y >= p.height) return;
    const uint first = (y * p.pitch + x) * p.side;
    uint colour = 0, red = 0, green = 0, blue = 0;
    for (uint row = 0; row < p.side; ++row) {
        for (uint i = first + row * p.pitch, end = i + p.side; i < end; ++i) {
            if (counts[i] == p.limit) continue;
            int place = (short)shades[i];
            const long level = 256L * counts[i] + place;
            if (p.kind == EVEN) place = (level * p.step + p.phase) >> (64 - CYCLE_BITS);
            if (p.kind == RAMP) place = ramp_step(ramp_starts, p.ramp_steps, level);
            colour = colours[place];
            const uint kept = shades[i] >> 16;
            red += to_linear[colour & 255] * kept;
            green += to_linear[colour >> 8 & 255] * kept;
            blue += to_linear[colour >> 16] * kept;
        }
    }
    // Leaving the loops early in the other case would be faster, but Intel's CPU runtime vectorises that wrongly.
    if (p.side != 1 || shades[first] >> 16 != FULL_LIGHT) {
        const uint whole = FULL_LIGHT * p.side * p.side;
        colour = from_linear[red / whole] | from_linear[green / whole] << 8 | from_linear[blue / whole] << 16;
    }
    pixels[y * p.width + x] = colour;
    if (p.keep_fractions) pixel_fractions[y * p.width + x] = fractions[first];
}
