// What each kernel takes besides its buffers. The host includes this file too, so it is both OpenCL C and C++.
// No struct has padding, and a kernel does nothing when all the fields are zero.

typedef struct {
    uint width, height;  // in samples
    int start, stop;     // the iterations of this launch
    int limit;
    uint keep_z;   // store every sample's last z, and not only those of unfinished tiles
    uint upright;  // `c_re` has a value for each column and `c_im` one for each row; else both have one for each sample
} escape_parameters;

typedef struct {
    uint samples, width;  // of the band
    uint separable;       // the offsets are given by column and by row, as c is in an upright lattice
    uint launch;          // its number
    uint strip;           // samples a work-item
    int exponent;         // dc is a sample's offset times 2^exponent
    int last;             // the index of the reference orbit's last entry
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
} paint_parameters;
