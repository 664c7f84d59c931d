#pragma once
// Between a fractal's settings and the page's view, which page/mandelbrot/view.js describes. The view has the settings'
// names, except that it keeps each number of a pair apart, and has 0 for "auto".

#include "explorer/call.hpp"
#include "mandelbrot/fractal.hpp"

namespace lockstep::explorer {

/// A valid fractal within the explorer's limits. A palette is a name or colours, and never a file.
mandelbrot::Fractal read_fractal(const Call& call);

/// The size is left out, because the window decides it.
Json to_view(mandelbrot::Fractal fractal);

/// The table of settings, for page/mandelbrot/settings.js.
Json describe_settings();

}  // namespace lockstep::explorer
