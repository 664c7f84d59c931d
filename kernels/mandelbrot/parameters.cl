// What each kernel takes besides its buffers. The host includes this file too, so it is both OpenCL C and C++.
// No struct has padding, and a kernel does nothing when all the fields are zero.

typedef struct {
    ulong julia_re, julia_im;  // the bits of a float or a double
    uint width, height;        // in samples
    int start, stop;           // the iterations of this launch
    int limit;
    uint keep_z;   // store every sample's last z, and not only those of unfinished tiles
    uint upright;  // `point_re` has a value for each column and `point_im` one for each row; else one for each sample
    float unit;    // the step of the tangents
} escape_parameters;

typedef struct {
    uint samples, width;  // of the band
    uint separable;       // the offsets are given by column and by row, as c is in an upright lattice
    uint launch;          // its number
    uint strip;           // samples a work-item
    int exponent;         // dc is a sample's offset times 2^exponent
    int unit_exponent;    // of the step of the tangents
    int last;             // the place of the first reference orbit's last entry
    int top_level;        // of the BLAs
    int limit;
    int budget;  // the steps that a work-item may make in this launch
} perturb_parameters;

typedef struct {
    uint width, height;  // in pixels
    uint side, pitch;    // as in paint_parameters
    uint limit;
    uint keep_counts;
} tally_parameters;

// For the three kernels of paint.cl.
typedef struct {
    ulong step, phase;        // of an even palette
    uint width, height;       // in pixels
    uint side;                // samples along each side of a pixel
    uint pitch, padded_rows;  // the size of the arrays of samples
    int limit;
    uint upright;  // as in escape_parameters
    uint smooth;
    float shading;  // the samples in the length by which shading measures distances; 0 for none
    uint keep_fractions;
    uint kind;  // of the palette
    int base;   // of a fitted palette, with its rate
    float rate;
    uint ramp_steps;
    float julia_re, julia_im;
    float far_norm;        // smoothing iterates up to this |z|^2
    float per_octave;      // iterations in which the formula doubles log |z|
    float unit;            // as in escape_parameters
    float steps[4];        // a matrix, row by row, from samples rightwards and downwards to the plane, in units
    uint analytic;         // shading and slopes follow the distance estimates, and not the neighbours' counts
    float slope_strength;  // in 256ths; 0 for none
    float nearness;        // for a palette that follows the distance: the factor of the count's slope; else 0
    uint transfer;         // of that palette, with the next two
    float first_place, most_nearness;
    uint traditional_differences;
    uint inside;  // its colour
    uint unused;
} paint_parameters;
