#pragma once

#include "io/output_file.hpp"
#include "mandelbrot/mandelbrot.hpp"

namespace lockstep::mandelbrot {

// Each sink completes its file's contents with the last band. The caller commits the file.

BandSink png_sink(io::OutputFile& file, const View& view);

/// The counts as uint32, in the shape (height, width).
BandSink npy_sink(io::OutputFile& file, const View& view);

}  // namespace lockstep::mandelbrot
