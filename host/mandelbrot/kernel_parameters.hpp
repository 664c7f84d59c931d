#pragma once

#include <cstdint>

namespace lockstep::mandelbrot::kernels {

using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "../../kernels/mandelbrot/parameters.cl"
#include "../../kernels/mandelbrot/place_parameters.cl"

}  // namespace lockstep::mandelbrot::kernels
