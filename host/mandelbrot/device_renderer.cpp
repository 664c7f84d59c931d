#include "mandelbrot/painter.hpp"
#include "mandelbrot/renderer.hpp"

namespace lockstep::mandelbrot {
namespace {

class DeviceRenderer final : public Renderer {
public:
    DeviceRenderer(const Scene& scene, runtime::Device& device)
        : scene_(scene), samples_(scene, device, is_deep(scene.precision) ? 1 : direct_tile_height(device)),
          iterator_((is_deep(scene.precision) ? make_deep_iterator : make_direct_iterator)(scene, samples_, device)) {
        if (scene.palette) painter_.emplace(scene, samples_, device);
        const std::size_t pixels = painter_ ? std::size_t{scene.lattice.width()} * samples_.band_rows : 0;
        for (int i = 0; i < (samples_.band_rows < scene.lattice.height() ? 2 : 1); ++i) {
            slots_.push_back({device.buffer<std::uint32_t>(samples_.capacity),
                              {device.buffer<std::uint32_t>(pixels), device.buffer<Colour>(pixels),
                               device.buffer<float>(scene.fractions ? pixels : 0)}});
        }
    }

    [[nodiscard]] std::uint32_t band_rows() const override { return samples_.band_rows; }

    Band render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) override {
        auto& [sample_counts, pixels] = slots_[bands_++ % slots_.size()];
        samples_.select(first_row, rows);
        iterator_->iterate(sample_counts, progress);

        struct Storage {
            runtime::Mapped<const std::uint32_t> counts;
            runtime::Mapped<const Colour> colours;
            runtime::Mapped<const float> fractions;
        };
        if (painter_) painter_->paint(sample_counts, rows, pixels);
        const std::uint32_t width = scene_.lattice.width();
        const std::size_t pitch = painter_ ? width : samples_.width, size = pitch * rows;
        const auto kept =
            std::make_shared<Storage>(Storage{(painter_ ? pixels.counts : sample_counts).map_for_reading(size),
                                              pixels.colours.map_for_reading(painter_ ? size : 0),
                                              pixels.fractions.map_for_reading(scene_.fractions ? size : 0)});
        return {first_row, rows, width, pitch, scene_.limit, kept->counts, kept->colours, kept->fractions, kept};
    }

private:
    /// Bands take turns with two of these, so that one is encoded while the other is computed.
    struct Slot {
        runtime::Buffer<std::uint32_t> sample_counts;
        Painter::Pixels pixels;
    };

    const Scene& scene_;
    Samples samples_;
    std::unique_ptr<Iterator> iterator_;
    std::optional<Painter> painter_;
    std::vector<Slot> slots_;
    std::size_t bands_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_device_renderer(const Scene& scene, runtime::Device& device) {
    return std::make_unique<DeviceRenderer>(scene, device);
}

}  // namespace lockstep::mandelbrot
