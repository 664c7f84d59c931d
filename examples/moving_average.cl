// The mean of each value and those before it, `window` in all. At the start of a row there are fewer.
//
//     lockstep rows examples/moving_average.cl --signature '(n),()->(n)' a=[0,1,2,3,4,5] window=3 --dtype float64

#if !OUT0_IS_FLOAT
#error "the means of integers need --dtype float64 or --dtype float32"
#endif

void row(global const IN0* a, IN1 window, global OUT0* mean, const long n) {
    const long width = max((long)window, 1L);
    for (long i = 0; i < n; ++i) {
        // Each window is summed afresh. A running sum would carry a NaN, or a large value's rounding, to the row's end.
        OUT0 sum = 0;
        for (long j = max(i + 1 - width, 0L); j <= i; ++j) sum += (OUT0)a[j];
        mean[i] = sum / (OUT0)min(i + 1, width);
    }
}
