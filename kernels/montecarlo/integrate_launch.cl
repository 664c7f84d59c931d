// The scalar arguments of integrate.cl. The host compiles this file too, in montecarlo/sampler_device.cpp.

struct IntegrateLaunch {
    ulong seed, first_sample;
    ulong most_passes;  // if TIMED
    uint chunks;        // in each replicate
    uint pitch;         // `chunks`, rounded up to whole vectors
    uint length;        // samples in each chunk
    uint from, to;      // the samples of each chunk that this launch adds to the sums that the one before it left
    uint keep_values;   // whether to fill `values`
    uint sharing_bits;  // with one lane: 2 to this power work-items take turns at a chunk's samples
    uint unused;
};
