#pragma once

#include "mandelbrot/scene.hpp"

namespace lockstep::mandelbrot {

/// What a coarse look at a place shows. It does not depend on the picture's size in pixels.
struct Preview {
    /// The iteration limit beyond which hardly any sample escapes. It is the first limit that is tried, if none escapes
    /// at all.
    std::uint32_t limit = 0;
    Quantiles quantiles;
};

/// Raises the limit, up to `most`, until that changes next to nothing. Given its own limit as `most`, it gives the same
/// preview again.
Preview take_preview(SceneMaker& maker, const Lattice& lattice, std::optional<std::uint32_t> most, Precision precision,
                     const runtime::Execution& execution);

/// Takes the counts of all of a scene's pixels, without its colours.
CountRange find_count_range(const Scene& scene, const runtime::Execution& execution);

}  // namespace lockstep::mandelbrot
