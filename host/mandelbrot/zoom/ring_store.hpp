#pragma once

#include "io/png_reader.hpp"
#include "mandelbrot/band.hpp"
#include "mandelbrot/zoom/exponential_map.hpp"

#include <filesystem>

namespace lockstep::mandelbrot::zoom {

/// A film's finished rings: a PNG each, whose comment says all that its pixels depend on.
class RingStore {
public:
    /// Makes the folder if it is not there.
    RingStore(std::filesystem::path folder, const Film& film, const ExponentialMap& map);

    /// Whether this film's ring is there, and whole.
    [[nodiscard]] bool has(std::uint32_t index, Precision precision) const;
    /// Keeps the bands that `draw` gives to its sink, if it returns true.
    void save(std::uint32_t index, Precision precision, const std::function<bool(const BandSink&)>& draw) const;
    [[nodiscard]] io::Picture load(std::uint32_t index) const;

    /// Removes the rings of any film from a folder, and the folder if nothing else is in it.
    static void remove(const std::filesystem::path& folder);

private:
    [[nodiscard]] std::filesystem::path path(std::uint32_t index) const;
    [[nodiscard]] std::string comment(std::uint32_t index, Precision precision) const;

    std::filesystem::path folder_;
    const ExponentialMap& map_;
    std::string film_text_;
};

}  // namespace lockstep::mandelbrot::zoom
