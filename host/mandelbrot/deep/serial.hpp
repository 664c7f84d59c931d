#pragma once
// The serial definition of a deep count.

#include "mandelbrot/deep/tables.hpp"

namespace lockstep::mandelbrot::deep {

struct Escape {
    std::uint32_t count = 0;
    float re = 0, im = 0;     ///< the last z, if it escaped
    std::uint32_t steps = 0;  ///< the work that it took: a skip is one
};

/// Follows the sample whose dc is `offset` times 2^exponent.
template <class Real>
Escape perturb(const Tables<Real>& tables, Point offset, int exponent, std::uint32_t limit,
               const runtime::Progress& progress);

}  // namespace lockstep::mandelbrot::deep
