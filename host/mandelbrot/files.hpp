#pragma once

#include "io/output_file.hpp"
#include "mandelbrot/formats/location.hpp"

namespace lockstep::mandelbrot {

/// The channels that a job's files need. `has` tells whether there is a file of a format: "png", "npy", "exr", "kfr" or
/// "toml".
Channels channels_for(const std::function<bool(std::string_view)>& has);

/// The sink that writes a file of any of those formats.
BandSink sink_for(std::string_view format, io::OutputFile& file, const Location& location);

/// The text of a "kfr" or a "toml". It adds a warning if the other program will draw something else.
std::string location_text(std::string_view format, const Fractal& fractal, std::uint32_t limit,
                          std::vector<std::string>& warnings);

// Each sink completes its file's contents with the last band. The caller commits the file.

/// Writes the picture, with the fractal as its comment if it `has_place`.
BandSink png_sink(io::OutputFile& file, const Fractal& fractal, bool has_place = true);

/// Writes the counts with their fractions as float64, in the shape (height, width).
BandSink smooth_npy_sink(io::OutputFile& file, const View& view);

}  // namespace lockstep::mandelbrot
