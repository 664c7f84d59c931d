#pragma once

#include "mandelbrot/lattice.hpp"

namespace lockstep::mandelbrot {

/// All that colouring needs to know of a sample.
struct Sample {
    std::uint32_t count = 0;
    float fraction = 0;       ///< added to the count, it makes that continuous
    Complex<float> distance;  ///< from the set, in samples rightwards and downwards; 0 if it was not estimated

    bool operator==(const Sample&) const = default;
};

/// Rows of a lattice's samples, with one more column and one more row, which shading and slopes look at.
struct SampleImage {
    std::uint32_t columns = 0;  ///< including the extra column
    std::vector<Sample> samples;

    [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(samples.size() / columns); }
    [[nodiscard]] const Sample& at(std::uint32_t column, std::uint32_t row) const {
        return samples[std::size_t{row} * columns + column];
    }

    /// Adds the rows that follow, the first of which is this one's last.
    void append(const SampleImage& next) {
        samples.resize(samples.size() - columns);
        columns = next.columns;
        samples.insert(samples.end(), next.samples.begin(), next.samples.end());
    }

    void serialize(auto& archive) { archive(columns, samples); }
};

}  // namespace lockstep::mandelbrot
