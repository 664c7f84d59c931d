#pragma once
// Finds the minibrot of the lowest period in a view, or the nearest of a given period, and frames it.

#include "mandelbrot/fractal.hpp"
#include "mandelbrot/lattice.hpp"
#include "runtime/job.hpp"

namespace lockstep::mandelbrot {

struct Search {
    static constexpr std::uint32_t standard_periods = 10'000'000;

    std::optional<std::uint32_t> period;  ///< by default the lowest period in the view
    double depth = 1;                     ///< the share of the minibrot's depth, in digits of zoom, to go to
    bool accepts_bulbs = false;           ///< without a period; else only a small copy of the set serves
    std::optional<Point> at;              ///< a pixel, around which to search in place of the whole view
};

struct Minibrot {
    std::uint32_t period = 0;
    Decimal size;     ///< the size of the whole set is 1
    Fractal fractal;  ///< a view that is centred on the nucleus
    unsigned newton_steps = 0;
};

/// Throws InputError if the view has no minibrot, or is too intricate to search.
Minibrot locate(const Fractal& fractal, const Search& search, const runtime::Progress& progress);

}  // namespace lockstep::mandelbrot
