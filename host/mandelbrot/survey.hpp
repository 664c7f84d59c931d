#pragma once

#include "mandelbrot/scene.hpp"

namespace lockstep::mandelbrot {

/// What a coarse look at a place shows. It does not depend on the picture's size in pixels.
struct Survey {
    std::uint32_t limit =
        0;  ///< beyond which hardly any sample escapes; the first that is tried, if none escapes at all
    Spread spread;
};

/// Raises the limit, up to `most`, until that changes next to nothing. Given its own result as `most`, it repeats it.
Survey take_survey(SceneMaker& maker, const Lattice& lattice, std::optional<std::uint32_t> most, Precision precision,
                   const runtime::Execution& execution);

/// The counts of a scene's samples that escape, in rising order.
std::vector<std::uint32_t> escaping_counts(const Scene& scene, const runtime::Execution& execution);

}  // namespace lockstep::mandelbrot
