#include "mandelbrot/samples.hpp"

namespace lockstep::mandelbrot {
namespace {

class StoredIterator final : public Iterator {
public:
    StoredIterator(const Scene& scene, Samples& samples) : scene_(scene), samples_(samples) {}

    void iterate(const runtime::Progress& /*progress*/) override {
        const std::size_t size = std::size_t{samples_.band.width} * samples_.band.height;
        samples_.counts.overwrite(
            size, [&](std::span<std::uint32_t> plane) { fill(plane, [](const Sample& s) { return s.count; }); });
        if (!scene_.palette) return;
        samples_.fractions.overwrite(
            size, [&](std::span<float> plane) { fill(plane, [](const Sample& s) { return s.fraction; }); });
        if (!scene_.distances) return;
        samples_.distances.overwrite(2 * size, [&](std::span<float> planes) {
            fill(planes.first(size), [](const Sample& s) { return s.distance.re; });
            fill(planes.last(size), [](const Sample& s) { return s.distance.im; });
        });
    }

private:
    template <class T, class Part>
    void fill(std::span<T> plane, Part part) const {
        const BandShape& band = samples_.band;
        for (std::uint32_t y = 0, i = 0; y < band.height; ++y) {
            const Sample* const row = &scene_.stored->at(0, std::min(band.first_row + y, band.last_row));
            for (std::uint32_t x = 0; x < band.width; ++x) plane[i++] = part(row[std::min(x, band.last_column)]);
        }
    }

    const Scene& scene_;
    Samples& samples_;
};

}  // namespace

std::unique_ptr<Iterator> make_stored_iterator(const Scene& scene, Samples& samples, runtime::Device& /*device*/) {
    return std::make_unique<StoredIterator>(scene, samples);
}

}  // namespace lockstep::mandelbrot
