#pragma once

#include "mandelbrot/deep/tables.hpp"

namespace lockstep::mandelbrot::deep {

/// The `segments` of tables whose other parts are complete, for samples within 2^exponent of the centre.
///
/// Nearly half of a plain iteration tests whether it is the right step. But an iteration stretches a small dz by no
/// more than a Lipschitz constant. So a dz that starts a segment small enough cannot escape, need a rebase or cross a
/// fold in it, and one that ends it large enough was never too small for plain numbers. The bounds change no result:
/// the serial reference makes every test.
template <class Real>
std::vector<typename Tables<Real>::Segment> segment_bounds(const Formula& formula, const Tables<Real>& tables,
                                                           int exponent);

}  // namespace lockstep::mandelbrot::deep
