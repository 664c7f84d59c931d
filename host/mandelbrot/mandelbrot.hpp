#pragma once

#include "mandelbrot/palette.hpp"
#include "mandelbrot/view.hpp"
#include "runtime/job.hpp"

#include <functional>
#include <memory>
#include <span>

namespace lockstep::mandelbrot {

enum class Coloring { smooth, bands };

struct Picture {
    static constexpr std::uint32_t max_supersample = 8;

    std::string palette = "dusk";
    Coloring coloring = Coloring::smooth;
    std::uint32_t supersample = 1;  ///< samples along each side of a pixel
};

struct Request {
    static constexpr std::uint32_t max_iterations = 2'000'000'000;

    View view;
    std::uint32_t iterations = 1000;
    Precision precision = Precision::automatic;
    std::optional<Picture> picture;  ///< without it, only counts

    /// Throws InputError if the request cannot be rendered.
    void validate() const;
};

/// Some finished rows.
struct Band {
    std::uint32_t first_row = 0;
    std::uint32_t rows = 0;
    std::uint32_t width = 0;
    std::size_t pitch = 0;  ///< elements from one row to the next
    std::span<const std::uint32_t> all_counts;
    std::span<const Colour> all_colours;  ///< empty without a picture
    std::shared_ptr<const void> storage;  ///< keeps the spans valid

    /// `row` counts from the band's first.
    [[nodiscard]] std::span<const std::uint32_t> counts(std::uint32_t row) const {
        return all_counts.subspan(row * pitch, width);
    }
    [[nodiscard]] std::span<const Colour> colours(std::uint32_t row) const {
        return all_colours.subspan(row * pitch, width);
    }
};

/// Gets the bands from top to bottom, one at a time, on another thread while the device computes the next.
using BandSink = std::function<void(const Band&)>;

struct Result {
    Precision precision = Precision::single;
    std::uint64_t total_iterations = 0;  ///< the sum of the counts
    std::uint64_t inside = 0;            ///< pixels whose count is the limit
    runtime::Report report;
};

Result render(const Request& request, const runtime::Execution& execution, const BandSink& sink = {});

}  // namespace lockstep::mandelbrot
