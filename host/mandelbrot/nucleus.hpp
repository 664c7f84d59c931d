#pragma once
// A minibrot's nucleus by Newton's method, and its size and orientation from the orbit's derivatives. Both are in
// Claude Heiland-Allen, "Mandelbook" (2019), and for folded formulas in "At the helm of the Burning Ship" (EVA London
// 2019).

#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/deep/jacobian.hpp"
#include "runtime/job.hpp"

#include <memory>

namespace lockstep::mandelbrot {

struct Nucleus {
    /// A nucleus is found to this many bits of the minibrot's size.
    static constexpr int spare_bits = 48;

    std::uint32_t period = 0;
    std::shared_ptr<deep::BigComplex> c;
    unsigned newton_steps = 0;
};

/// Near a nucleus, the map of a whole period is the formula itself in other coordinates. A placement takes the c of
/// those coordinates to the plane.
struct Placement {
    deep::Matrix shape;
    double log_size = 0;          ///< the minibrot's size, as a logarithm to base 2
    double log_bend = 0;          ///< of derivatives that are the same all over an undistorted minibrot
    deep::FloatExp<double> side;  ///< for a nucleus on a fold: a tiny step to the side where its body lies
};

/// Newton's method, for as long as it stays within 2^reach of `start`. The nucleus's own period divides `period`.
/// `view_exponent` is the exponent of the view's size.
std::optional<Nucleus> converge(const Formula& formula, std::uint32_t period, const deep::BigComplex& start, int reach,
                                int view_exponent, const runtime::Progress& progress);

/// A nucleus's placement, which does not depend on where Newton's method started.
Placement placement_of(const Formula& formula, const Nucleus& nucleus, const runtime::Progress& progress);

/// Whether a nucleus is that of a small copy of the whole set, and not of a bulb on one, nor distorted past knowing.
/// This is the shape estimate of V. Dolotin and A. Morozov, "On the shapes of elementary domains", 2008, by
/// differences.
bool is_copy(const Formula& formula, const Nucleus& nucleus, const runtime::Progress& progress);

/// a - b.
deep::FloatExp<double> difference(const deep::BigComplex& a, const deep::BigComplex& b);

/// How many iterations, at the precision of `c`, may pass between reports of progress.
std::uint32_t report_every(const deep::BigComplex& c);

}  // namespace lockstep::mandelbrot
