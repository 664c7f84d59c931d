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

#define HAS_PLACE (1 << 30)

enum palette_kind { FITTED, EVEN, RAMP };
enum transfer { BY_DISTANCE = 5, BY_DISTANCE_OR_COUNT, BY_DISTANCE_LOG, BY_DISTANCE_ROOT };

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

// For a normal x below 2^125, to within a few roundings: a guess from its bits, and three of Newton's steps.
INLINE reals own_reciprocal(reals x) {
    reals r = AS(float, 0x7ef311c7 - AS(int, x));
    UNROLLED for (int i = 0; i < 3; ++i) r = r * (2.0f - x * r);
    return r;
}

// For x from 0 to 2^100, to within a few roundings or 2^-30: three of Newton's steps for the reciprocal of the root.
INLINE reals own_sqrt(reals x) {
    x += 0x1p-60f;
    reals r = AS(float, 0x5f375a86 - (AS(int, x) >> 1));
    UNROLLED for (int i = 0; i < 3; ++i) r = r * (1.5f - (0.5f * x * r) * r);
    return x * r;
}

// The way from the set's edge to the sample, in samples rightwards and downwards: log |z| over its gradient.
INLINE point distance_of(dual last, integers is_steep, const float steps[4]) {
    const reals size = norm(last.z), inverse = own_reciprocal(size);
    const point direction = {last.z.re * inverse, last.z.im * inverse};
    const point along_re = last.tangents[0];
    const point along_im = TANGENTS == 2 ? last.tangents[TANGENT_ROOM - 1] : (point){-along_re.im, along_re.re};
    const reals by_re = direction.re * along_re.re + direction.im * along_re.im;
    const reals by_im = direction.re * along_im.re + direction.im * along_im.im;
    const point gradient = {by_re * steps[0] + by_im * steps[2], by_re * steps[1] + by_im * steps[3]};
    const reals steepness = norm(gradient);
    const reals factor = 0.34657359f * own_log2(size) * own_reciprocal(steepness);
    const integers is_sound = (is_steep == 0) & (size < 0x1p124f) & (steepness > 0x1p-100f) & (steepness < 0x1p100f);
    const reals bound =
        (is_steep == 0) & ((steepness <= 0x1p-100f) | (size >= 0x1p124f)) ? (reals)0x1p30f : (reals)0x1p-30f;
    return (point){is_sound ? gradient.re * factor + 0.0f : bound,
                   is_sound ? gradient.im * factor + 0.0f : (reals)0.0f};  // without -0
}

// Gives each sample its fraction, which makes its count continuous, and with TANGENTS its distance. Both are 0 inside.
// A few more iterations take z far enough out for their formulas. `leads` is as in host/mandelbrot/scene.hpp.
kernel void smooth_counts(global float* fractions, global float* distances, global const int* counts,
                          global const STORED* z_re, global const STORED* z_im, global const STORED* tangents,
                          global const STORED* c_re, global const STORED* c_im, global const float* leads,
                          paint_parameters p) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1);
    if (x >= p.pitch || y >= p.padded_rows) return;
    const uint at = y * p.pitch + x, plane = p.pitch * p.padded_rows;
    const float steps[4] = {p.steps[0], p.steps[1], p.steps[2], p.steps[3]};
    const float julia_re = p.julia_re, julia_im = p.julia_im, far_norm = p.far_norm, per_octave = p.per_octave,
                unit = p.unit;
    const integers k = LOAD(counts + at), is_outside = k < p.limit;
    reals fraction = 0.0f;
    point distance = {0.0f, 0.0f};
    if (ANY(is_outside)) {
        const reals cr = CONVERT(float, LOAD(c_re + (p.upright ? x : at)));
        const reals ci = p.upright ? (reals)(float)c_im[y] : CONVERT(float, LOAD(c_im + at));
        const point c = JULIA ? (point){(reals)julia_re, (reals)julia_im} : (point){cr, ci};
        dual now = {{CONVERT(float, LOAD(z_re + at)), CONVERT(float, LOAD(z_im + at))}};
        integers is_steep = 0, line = k % LINES;
        EACH_TANGENT {
            now.tangents[i] = (point){CONVERT(float, LOAD(tangents + 2 * i * plane + at)),
                                      CONVERT(float, LOAD(tangents + (2 * i + 1) * plane + at))};
            is_steep |= (norm(now.tangents[i]) < 0x1p60f) == 0;
        }
        reals offset = 2.0f;
        UNROLLED_IF_SHORT for (int extra = 0; extra < EXTRA_ITERATIONS; ++extra) {
            const integers near = norm(now.z) < far_norm;
            const dual before = now;
            UNROLLED for (int n = 0; n < LINES; ++n) now =
                choose_dual(near & (line == n), iterate(before, c, unit, n, 0), now);
            offset = near ? offset + 1.0f : offset;
            line = near ? (line + 1) % LINES : line;
        }
        reals lead = 0.0f;
        UNROLLED for (int n = 0; n < LINES; ++n) lead = line == n ? (reals)leads[n] : lead;
        const reals size = norm(now.z) > 2.0f ? norm(now.z) : (reals)2.0f;
        fraction = is_outside ? (offset + lead) - own_log2(own_log2(size)) * per_octave : fraction;
        if (TANGENTS) distance = choose(is_outside, distance_of(now, is_steep, steps), distance);
    }
    STORE(fraction, fractions + at);
    if (TANGENTS) {
        STORE(distance.re, distances + at);
        STORE(distance.im, distances + plane + at);
    }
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

// From an analytic distance: half the light is gone a quarter of a pixel from the set.
INLINE integers light_at(point distance, float shading) {
    const reals squared = norm(distance);
    return CONVERT(int, 4.5f + 252.0f * (squared * own_reciprocal(squared + 0.0625f * (shading * shading))));
}

// By how many 256ths a slope turns a sample's colour white, or if negative black, as in Kalles Fraktaler. `fall` is
// the count's, rightwards and downwards. The quotient is within 0.002 of 2/pi atan.
INLINE integers tilt(point fall, point light, float strength) {
    const reals facing = fall.re * light.re + fall.im * light.im, x = fabs(facing) < 1e6f ? fabs(facing) : (reals)1e6f;
    const integers amount =
        CONVERT(int, (0.596227f * x + x * x) * own_reciprocal((1.0f + 1.192454f * x) + x * x) * strength);
    return facing < 0.0f ? amount : -amount;
}

// The count's slope in the square to a sample's lower right, as Kalles Fraktaler's colour methods scale it.
INLINE reals slope_by_neighbours(global const int* counts, global const float* fractions, uint i, uint pitch,
                                 bool traditional) {
    const reals one = rise(counts, fractions, i, i + pitch + 1), other = rise(counts, fractions, i + pitch, i + 1);
    const reals sides = fabs(rise(counts, fractions, i, i + 1)) + fabs(rise(counts, fractions, i, i + pitch));
    return traditional ? 1.414f * sides + (fabs(one) + fabs(other)) : 2.0f * own_sqrt(one * one + other * other);
}

INLINE reals transferred(reals nearness, uint transfer) {
    nearness = nearness < 0x1p60f ? nearness : (reals)0x1p60f;
    if (transfer == BY_DISTANCE_LOG) return 0.6931472f * own_log2(1.0f + nearness);
    if (transfer != BY_DISTANCE) nearness = own_sqrt(nearness);
    return nearness < 1024.0f ? nearness : (reals)1024.0f;
}

// Gives each sample its shade, and with slopes its tilt. The shade's high half is its light. The low half is its place
// in the palette if it HAS_PLACE, or else its fraction in 256ths. `lights` has the parts of each column's in two
// planes.
kernel void shade(global int* shades, global int* tilts, global const int* counts, global const float* fractions,
                  global const float* distances, global const float* lights, global const segment* segments,
                  paint_parameters p) {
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
    integers kept = FULL_LIGHT, has_place = p.kind == FITTED ? HAS_PLACE : 0;
    reals slope = 0.0f;
    point fall = {0.0f, 0.0f};
    if (p.analytic) {
        const point distance = {LOAD(distances + i), LOAD(distances + p.pitch * p.padded_rows + i)};
        const reals inverse = own_reciprocal(norm(distance) + 0x1p-100f);
        fall = (point){distance.re * inverse, distance.im * inverse};
        if (p.shading != 0) kept = light_at(distance, p.shading);
        if (p.nearness != 0) slope = own_sqrt(inverse);
    } else {
        if (p.slope_strength != 0)
            fall = (point){rise(counts, fractions, i + 1, i), rise(counts, fractions, i + p.pitch, i)};
        if (p.shading != 0) kept = light(counts, fractions, i, p.pitch, p.shading);
        if (p.nearness != 0) slope = slope_by_neighbours(counts, fractions, i, p.pitch, p.traditional_differences);
    }
    if (p.nearness != 0) {
        const reals value = transferred(slope * p.nearness, p.transfer);
        turned = p.first_place + value * p.rate;
        has_place = value <= p.most_nearness ? (integers)HAS_PLACE : (integers)0;
    }
    if (p.slope_strength != 0)
        STORE(tilt(fall, (point){LOAD(lights + x), LOAD(lights + p.pitch + x)}, p.slope_strength), tilts + i);
    const integers place = CONVERT(int, turned) & ((1 << CYCLE_BITS) - 1);
    STORE(has_place | kept << 16 | (has_place != 0 ? place : CONVERT(int, 256.0f * fraction) & 0xffff), shades + i);
}

// The last step of a ramp that starts at or below `level`.
INLINE uint ramp_step(global const long* starts, uint steps, long level) {
    uint low = 0;
    for (uint span = steps; span > 1; span -= span / 2) {
        if (starts[low + span / 2] <= level) low += span / 2;
    }
    return low;
}

INLINE uint tilted(uint colour, int amount) {
    uint result = 0;
    UNROLLED for (int shift = 0; shift < 24; shift += 8) {
        const int byte = colour >> shift & 255;
        result |= (amount < 0 ? byte - (byte * -amount >> 8) : byte + ((255 - byte) * amount >> 8)) << shift;
    }
    return result;
}

// Averages the colours of `side` x `side` samples in linear light. A pixel's fraction is its first sample's.
kernel void paint(global uint* pixels, global float* pixel_fractions, global const int* counts,
                  global const float* fractions, global const int* shades, global const int* tilts,
                  global const uint* colours, global const long* ramp_starts, global const ushort* to_linear,
                  global const uchar* from_linear, paint_parameters p) {
    const uint x = get_global_id(0), y = get_global_id(1);
    const uint inside = p.inside;
    if (x >= p.width || y >= p.height) return;
    const uint first = (y * p.pitch + x) * p.side;
    uint colour = 0, kept = 0, red = 0, green = 0, blue = 0;
    for (uint row = 0; row < p.side; ++row) {
        for (uint i = first + row * p.pitch, end = i + p.side; i < end; ++i) {
            colour = inside;
            kept = FULL_LIGHT;
            if (counts[i] != p.limit) {
                int place = (short)shades[i];
                const long level = 256L * counts[i] + place;
                if (p.kind == EVEN && (shades[i] & HAS_PLACE) == 0)
                    place = (level * p.step + p.phase) >> (64 - CYCLE_BITS);
                if (p.kind == RAMP) place = ramp_step(ramp_starts, p.ramp_steps, level);
                colour = p.slope_strength != 0 ? tilted(colours[place], tilts[i]) : colours[place];
                kept = (shades[i] & ~HAS_PLACE) >> 16;
            }
            red += to_linear[colour & 255] * kept;
            green += to_linear[colour >> 8 & 255] * kept;
            blue += to_linear[colour >> 16] * kept;
        }
    }
    // Leaving the loops early in the other case would be faster, but Intel's CPU runtime vectorises that wrongly.
    if (p.side != 1 || kept != FULL_LIGHT) {
        const uint whole = FULL_LIGHT * p.side * p.side;
        colour = from_linear[red / whole] | from_linear[green / whole] << 8 | from_linear[blue / whole] << 16;
    }
    pixels[y * p.width + x] = colour;
    if (p.keep_fractions) pixel_fractions[y * p.width + x] = fractions[first];
}
