#pragma once

#include "io/file_lock.hpp"
#include "mandelbrot/zoom/colours.hpp"
#include "mandelbrot/zoom/exponential_map.hpp"

#include <filesystem>

namespace lockstep::mandelbrot::zoom {

/// What previews have found for a ring, and for the last frame.
struct RingPlan {
    Precision precision = Precision::single;
    std::uint32_t limit = 0;
    std::uint32_t least = 0;  ///< the lowest count, or 0 if nothing escapes
    Still still;
};

/// The samples of a film's rings, an EXR each, from which the film can be coloured in any way without iterating.
class SampleFolder {
public:
    /// Makes the folder if it is not there. Throws InputError if it holds a ring that is not this film's.
    SampleFolder(std::filesystem::path folder, const Film& film);

    /// The plan of a ring that is there.
    [[nodiscard]] const std::optional<RingPlan>& plan(std::uint32_t ring) const { return plans_[ring]; }
    [[nodiscard]] Rendered load(std::uint32_t ring) const;
    void save(std::uint32_t ring, const RingPlan& plan, const Rendered& rendered) const;

private:
    [[nodiscard]] std::filesystem::path path(std::uint32_t ring) const;
    [[nodiscard]] std::string heading(std::uint32_t ring) const;
    [[nodiscard]] RingPlan read_plan(std::uint32_t ring) const;

    std::filesystem::path folder_;
    ExponentialMap map_;
    std::uint32_t side_;
    std::optional<io::FileLock> lock_;
    std::string film_text_;  ///< all that the samples depend on
    std::vector<std::optional<RingPlan>> plans_;
};

}  // namespace lockstep::mandelbrot::zoom
