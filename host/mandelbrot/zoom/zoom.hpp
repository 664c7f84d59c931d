#pragma once

#include "mandelbrot/zoom/ring_store.hpp"
#include "mandelbrot/zoom/sample_folder.hpp"
#include "runtime/job.hpp"

namespace lockstep::mandelbrot::zoom {

struct FilmResult {
    std::uint32_t rings = 0;
    std::uint32_t resumed_rings = 0;     ///< the rings that an earlier run had finished
    std::uint32_t recoloured_rings = 0;  ///< the rings that were painted from kept samples
    std::uint32_t iterations = 0;        ///< the highest limit
    runtime::Report report;
};

/// Throws SystemError if the host could not hold what the frames are cut from, which is needed last of all.
void require_memory(const Film& film, bool keeps_samples);

/// Renders the rings that `store` does not hold yet into it, and then cuts the frames from them. If a ring fails its
/// verification, it stops there. Samples are taken from `samples` or added to it, unless that is null.
FilmResult render(const Film& film, const RingStore& store, const SampleFolder* samples,
                  const runtime::Execution& execution, FrameSink& sink);

}  // namespace lockstep::mandelbrot::zoom
