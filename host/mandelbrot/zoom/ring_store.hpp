#pragma once

#include "io/png_reader.hpp"
#include "mandelbrot/band.hpp"
#include "mandelbrot/zoom/exponential_map.hpp"

#include <filesystem>

namespace lockstep::mandelbrot::zoom {

/// A film's finished rings: a PNG each, whose comment says all that its pixels depend on. The pixels of a ring's
/// painted levels follow one another, whatever their widths. Any other file in the folder is left alone.
class RingStore {
public:
    /// Makes the folder if it is not there.
    RingStore(std::filesystem::path folder, const Film& film);
    /// Removes the folder if it is empty, and was made for this film.
    ~RingStore();
    RingStore(const RingStore&) = delete;
    RingStore& operator=(const RingStore&) = delete;

    /// Whether this film's ring is there, and whole.
    [[nodiscard]] bool has(std::uint32_t index, Precision precision) const;
    /// Keeps the bands that `draw` gives to its sink, level by level, if it returns true.
    void save(std::uint32_t index, Precision precision, const std::function<bool(const BandSink&)>& draw) const;
    [[nodiscard]] io::Picture load(std::uint32_t index) const;

    /// Removes this film's rings, for when the film is safe.
    void remove();

private:
    [[nodiscard]] std::filesystem::path path(std::uint32_t index) const;
    [[nodiscard]] std::string comment(std::uint32_t index, Precision precision) const;
    [[nodiscard]] std::uint32_t height(std::uint32_t index) const;
    [[nodiscard]] bool is_own(const std::filesystem::path& ring) const;

    std::filesystem::path folder_;
    bool owns_folder_ = false;
    ExponentialMap map_;
    std::string_view ending_;  ///< what each ring's comment says of the last frame
    std::string film_text_;    ///< how each ring's comment starts
};

}  // namespace lockstep::mandelbrot::zoom
