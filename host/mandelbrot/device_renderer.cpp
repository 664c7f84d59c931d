#include "mandelbrot/kernel_parameters.hpp"
#include "mandelbrot/painter.hpp"
#include "mandelbrot/renderer.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>

namespace lockstep::mandelbrot {
namespace {

class DeviceRenderer final : public Renderer {
public:
    DeviceRenderer(const Scene& scene, runtime::Device& device, bool alone)
        : scene_(scene), samples_(scene, device, scene.stored || scene.is_perturbed() ? 1 : direct_tile_height(device)),
          iterator_((scene.stored           ? make_stored_iterator
                     : scene.is_perturbed() ? make_deep_iterator
                                            : make_direct_iterator)(scene, samples_, device)),
          looks_ahead_(alone && device.info().type != runtime::DeviceType::cpu),
          group_(device.shape() == runtime::Shape::cpu ? 1 : 64),
          runs_(runtime::divide_up(scene.lattice.width(), run_length)),
          tally_(
              device.kernel("mandelbrot/tally.cl", "tally",
                            {{"LANES", device.lanes(sizeof(std::uint64_t))}, {"GROUP", group_}, {"RUN", run_length}})),
          totals_(device.buffer<Totals>(std::size_t{runs_} * band_rows())),
          pixel_counts_(device.buffer<std::uint32_t>(scene.counts ? pixels(band_rows()) : 0)) {
        if (scene.palette) painter_.emplace(scene, samples_, device);
    }

    [[nodiscard]] std::uint32_t band_rows() const override { return samples_.band_rows; }

    /// On a GPU, the next band computes while this one comes back and is written.
    Rows render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) override {
        const std::uint32_t end = first_row + rows, next_rows = std::min(band_rows(), scene_.lattice.height() - end);
        const bool starts_next = looks_ahead_ && next_rows != 0;
        const bool has_started = ahead_ && ahead_->first_row == first_row && ahead_->rows == rows;
        const double share = has_started ? 0 : starts_next ? 0.5 : 1;
        const Started band = has_started ? *ahead_ : start(first_row, rows, progress.part(0, share));
        ahead_.reset();
        if (starts_next) ahead_ = start(end, next_rows, progress.part(share, 1));

        Rows result{band.counts.get(), band.painted.colours.get(), band.painted.fractions.get()};
        for (const Totals& run : band.totals.get()) {
            result.iterations += run.iterations;
            result.inside += run.inside;
        }
        if (scene_.keeps_samples) result.samples = image_of(band.samples);
        return result;
    }

private:
    static constexpr std::uint32_t run_length = 4096;

    struct Totals {
        std::uint64_t iterations, inside;
    };

    struct SampleDownloads {
        BandShape shape;
        runtime::Download<std::uint32_t> counts;
        runtime::Download<float> fractions, distances;
    };

    /// A band whose last commands are queued.
    struct Started {
        std::uint32_t first_row, rows;
        runtime::Download<Totals> totals;
        runtime::Download<std::uint32_t> counts;
        Painter::Painted painted;
        SampleDownloads samples;
    };

    [[nodiscard]] SampleDownloads download_samples() const {
        const std::size_t size = std::size_t{samples_.band.width} * samples_.band.height;
        return {samples_.band, samples_.counts.download(size), samples_.fractions.download(size),
                samples_.distances.download(scene_.distances ? 2 * size : 0)};
    }

    static SampleImage image_of(const SampleDownloads& downloads) {
        const BandShape& shape = downloads.shape;
        const auto counts = downloads.counts.get();
        const auto fractions = downloads.fractions.get(), distances = downloads.distances.get();
        SampleImage image{shape.last_column + 1};
        image.samples.reserve(counts.size());
        for (std::size_t row = 0; row <= shape.last_row - shape.first_row; ++row) {
            for (std::size_t i = row * shape.width; i < row * shape.width + image.columns; ++i) {
                image.samples.push_back({counts[i], fractions[i]});
                if (!distances.empty()) image.samples.back().distance = {distances[i], distances[counts.size() + i]};
            }
        }
        return image;
    }

    [[nodiscard]] std::size_t pixels(std::uint32_t rows) const { return std::size_t{scene_.lattice.width()} * rows; }

    Started start(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) {
        samples_.select(first_row, rows);
        iterator_->iterate(progress);
        const runtime::Extent group = tally_.fit({group_});
        tally_({{runs_ * group.x, rows}, group}, totals_, pixel_counts_, samples_.counts,
               kernels::tally_parameters{.width = scene_.lattice.width(),
                                         .height = rows,
                                         .side = scene_.lattice.side(),
                                         .pitch = samples_.band.width,
                                         .limit = scene_.limit,
                                         .keep_counts = scene_.counts});
        return {first_row,
                rows,
                totals_.download(std::size_t{runs_} * rows),
                pixel_counts_.download(scene_.counts ? pixels(rows) : 0),
                painter_ ? painter_->paint(rows) : Painter::Painted(),
                scene_.keeps_samples ? download_samples() : SampleDownloads()};
    }

    const Scene& scene_;
    Samples samples_;
    std::unique_ptr<Iterator> iterator_;
    bool looks_ahead_;
    std::uint32_t group_, runs_;  ///< of the tally: its work-items a group, and its groups a row
    runtime::Kernel tally_;
    runtime::Buffer<Totals> totals_;
    runtime::Buffer<std::uint32_t> pixel_counts_;
    std::optional<Painter> painter_;
    std::optional<Started> ahead_;
};

}  // namespace

std::unique_ptr<Renderer> make_device_renderer(const Scene& scene, runtime::Device& device, bool alone) {
    return std::make_unique<DeviceRenderer>(scene, device, alone);
}

}  // namespace lockstep::mandelbrot
