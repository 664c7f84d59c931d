// Draws the Mandelbrot set in grey. Each work-item follows one pixel's point until it escapes.
// `pixel` is the distance between two pixels' points.
#if EXACT
#pragma OPENCL FP_CONTRACT OFF
#endif

kernel void mandelbrot(global uchar* picture, int width, int height, float pixel) {
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height) return;

    const float cx = (column - width / 2) * pixel - 0.7f, cy = (height / 2 - row) * pixel;
    float x = 0, y = 0;
    int count = 0;
    for (; count < 255 && x * x + y * y <= 4; ++count) {
        const float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    picture[row * width + column] = count == 255 ? 0 : min(40 + 6 * count, 255);
}
