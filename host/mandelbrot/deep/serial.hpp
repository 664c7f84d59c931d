#pragma once
// The serial definition of a deep count.
//
// Perturbation: K. I. Martin, "Superfractalthing Maths", 2013. Rebasing and bilinear approximation (BLA): Zhuoran,
// "Another solution to perturbation glitches", fractalforums.org, 2021, as set out by Claude Heiland-Allen in "Deep
// zoom theory and practice (again)", mathr.co.uk, 2022.

#include "mandelbrot/deep/tables.hpp"
#include "mandelbrot/iteration.hpp"

namespace lockstep::mandelbrot::deep {

/// How a sample's orbit ended.
struct Escape {
    std::uint32_t count = 0;
    Dual<float> last;         ///< z and its tangents, if the sample escaped
    std::uint32_t steps = 0;  ///< the work that the sample took: a BLA is one step
};

/// A sample whose dc is `offset` times 2^exponent. Its tangents, if it has any, are for a step of 2^unit_exponent.
struct Start {
    Point offset;
    int exponent = 0;
    unsigned tangents = 0;
    int unit_exponent = 0;
};

template <class Real>
Escape perturb(const Formula& formula, const Tables<Real>& tables, const Start& start, std::uint32_t limit,
               const runtime::Progress& progress);

}  // namespace lockstep::mandelbrot::deep
