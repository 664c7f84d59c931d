#pragma once

#include "jobs/command.hpp"
#include "jobs/session.hpp"
#include "mandelbrot/formats/location.hpp"

namespace lockstep::jobs {

/// The options that say what to draw, followed by `own`.
std::vector<Option> with_location_options(std::vector<Option> own);

/// The location file, if one is named, with the options over it. The fractal is valid.
mandelbrot::Location read_location(const Arguments& arguments);

/// These refuse to go on if an output would replace the location's file, or the palette's.
void spare_location(const Outputs& outputs, const Arguments& arguments);
void spare_palette(const Outputs& outputs, const Arguments& arguments);

/// Fills the outputs that are a .kfr or a .f3.toml. `limit` is the one that was found for a fractal without one.
void write_locations(Session& session, Outputs& outputs, const mandelbrot::Fractal& fractal, std::uint32_t limit);

}  // namespace lockstep::jobs
