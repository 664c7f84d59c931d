#include "mandelbrot/band_task.hpp"

#include "mandelbrot/reference.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot {

BandTask::BandTask(const Scene& scene, runtime::Worker& worker)
    : renderer_(worker.target().is_reference()
                    ? make_reference_renderer(scene)
                    : make_device_renderer(scene, worker.target().device(), worker.is_alone())) {}

/// A whole band fills its device many times over.
runtime::RangeLimits BandTask::limits() const {
    return {
        .least = runtime::divide_up(renderer_->band_rows(), 32), .most = renderer_->band_rows(), .paces_itself = true};
}

BandTask::Result BandTask::run(const Arguments& /*arguments*/, runtime::Range rows, const runtime::Progress& progress) {
    return std::make_shared<Rows>(
        renderer_->render(static_cast<std::uint32_t>(rows.first), static_cast<std::uint32_t>(rows.count), progress));
}

Band BandTask::band_of(const Scene& scene, runtime::Range rows, const Result& result) {
    return {static_cast<std::uint32_t>(rows.first),
            static_cast<std::uint32_t>(rows.count),
            scene.lattice.width(),
            scene.limit,
            result->counts,
            result->colours,
            result->fractions,
            result,
            scene.keeps_samples ? &result->samples : nullptr,
            scene.precision,
            scene.quantiles};
}

}  // namespace lockstep::mandelbrot
