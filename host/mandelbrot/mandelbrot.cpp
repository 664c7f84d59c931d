#include "mandelbrot/mandelbrot.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/reference.hpp"
#include "mandelbrot/verifier.hpp"

#include <fmt/core.h>

#include <future>

namespace lockstep::mandelbrot {
namespace {

/// A band holds at least one row of pixels, and this keeps it within the smallest buffer that OpenCL allows.
constexpr std::uint32_t max_samples_a_row = 1U << 22;

Scene make_scene(const Request& request) {
    Scene scene{request.view, request.iterations, resolve(request.precision, request.view)};
    if (request.picture) {
        scene.palette = make_palette(request.picture->palette, request.iterations);
        scene.smooth = request.picture->coloring == Coloring::smooth;
        scene.side = request.picture->supersample;
    }
    return scene;
}

/// Returns the band's own sum of counts.
std::uint64_t tally(const Band& band, std::uint32_t limit, Result& result) {
    std::uint64_t iterations = 0;
    for (std::uint32_t row = 0; row < band.rows; ++row) {
        std::uint32_t inside = 0;
        for (const std::uint32_t count : band.counts(row)) {
            iterations += count;
            inside += count == limit ? 1 : 0;
        }
        result.inside += inside;
    }
    result.total_iterations += iterations;
    return iterations;
}

/// Hands each band to the sink on another thread, and releases it on this one.
class Delivery {
public:
    explicit Delivery(const BandSink& sink) : sink_(sink) {}

    void start(Band band) {
        finish();
        if (!sink_) return;
        band_ = std::move(band);
        pending_ = std::async(std::launch::async, [this] { sink_(band_); });
    }

    void finish() {
        if (pending_.valid()) pending_.get();
        band_ = {};
    }

private:
    const BandSink& sink_;
    Band band_;
    std::future<void> pending_;  // last, so that an exception waits for the sink before the band goes
};

}  // namespace

void Request::validate() const {
    view.validate();
    if (iterations < 1 || iterations > max_iterations)
        throw InputError(fmt::format("the iteration limit cannot be {}; it is 1 to {}", iterations,
                                     io::with_commas(max_iterations)));
    if (std::uint64_t{view.width} * view.height > std::numeric_limits<std::uint64_t>::max() / iterations)
        throw InputError("the sum of the counts could pass 2^64; lower the size or the iteration limit");
    resolve(precision, view);
    if (!picture) return;
    make_palette(picture->palette, 1);
    const std::uint32_t side = picture->supersample;
    if (side < 1 || side > Picture::max_supersample)
        throw InputError(fmt::format("supersampling cannot be {}; it is 1 to {}", side, Picture::max_supersample));
    if (view.width * side * side > max_samples_a_row) {
        throw InputError(fmt::format("with {0}x{0} samples a pixel a picture is at most {1} wide; lower one of the two",
                                     side, max_samples_a_row / (side * side)));
    }
}

Result render(const Request& request, const runtime::Execution& execution, const BandSink& sink) {
    request.validate();
    const Scene scene = make_scene(request);
    Result result{.precision = scene.precision};
    if (too_deep_for(scene.precision, scene.view))
        result.report.warnings.emplace_back("single precision draws this view as blocks; use --precision double");

    runtime::ComputeClock clock(execution.device);
    const auto renderer =
        execution.device != nullptr ? make_device_renderer(scene, *execution.device) : make_reference_renderer(scene);
    Verifier verifier(scene);
    Delivery delivery(sink);
    const std::uint32_t height = scene.view.height;
    for (std::uint32_t row = 0; row < height; row += renderer->band_rows()) {
        const std::uint32_t rows = std::min(renderer->band_rows(), height - row);
        const auto progress = execution.progress.part(1.0 * row / height, 1.0 * (row + rows) / height);
        Band band = renderer->render(row, rows, progress);
        const std::uint64_t iterations = tally(band, scene.limit, result);
        clock.excluding([&] {
            if (execution.verify) verifier.check(band, iterations, progress.part(1, 1));
            delivery.start(std::move(band));
        });
        progress.report(1);
    }
    result.report.compute_seconds = clock.seconds();
    delivery.finish();
    if (execution.verify) result.report.verification = verifier.result();
    return result;
}

}  // namespace lockstep::mandelbrot
