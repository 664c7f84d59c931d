// What place.cl takes besides its buffers. The host includes this file too.

typedef struct {
    double matrix[4];
    double ring_scale;            // 0 for a view
    double center_re, center_im;  // for points, with the factor from offsets to the plane
    double factor;
    uint width, height;
    uint points;  // 0 for offsets
    uint unused;
} place_parameters;
