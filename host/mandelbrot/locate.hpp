#pragma once
// Finds a minibrot: its period from the first iterate whose derivative reaches zero within the view, its nucleus by
// Newton's method, and its size and orientation from the orbit's derivatives. All three are in Claude Heiland-Allen,
// "Mandelbook" (2019), and for folded formulas in "At the helm of the Burning Ship" (EVA London 2019).

#include "mandelbrot/fractal.hpp"
#include "runtime/job.hpp"

namespace lockstep::mandelbrot {

struct Search {
    static constexpr std::uint32_t standard_periods = 10'000'000;

    std::optional<std::uint32_t> period;  ///< without it, the lowest in the view
    double depth = 1;                     ///< the share of the minibrot's depth, in digits of zoom, to go to
};

struct Minibrot {
    std::uint32_t period = 0;
    Decimal size;     ///< that of the whole set is 1
    Fractal fractal;  ///< centred on its nucleus
    unsigned newton_steps = 0;
};

/// Throws InputError if the view has none, or Newton's method does not converge.
Minibrot locate(const Fractal& fractal, const Search& search, const runtime::Progress& progress);

}  // namespace lockstep::mandelbrot
