#include "mandelbrot/band_task.hpp"

#include "mandelbrot/reference.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot {

BandTask::BandTask(const Scene& scene, const runtime::Seat& seat)
    : renderer_(seat.device != nullptr ? make_device_renderer(scene, *seat.device) : make_reference_renderer(scene)) {}

/// A whole band fills its device many times over.
runtime::Grain BandTask::grain() const {
    return {runtime::divide_up(renderer_->band_rows(), 32), renderer_->band_rows(), true};
}

BandTask::Reply BandTask::operator()(const Order& /*order*/, runtime::Range rows, const runtime::Progress& progress) {
    return std::make_shared<Rows>(
        renderer_->render(static_cast<std::uint32_t>(rows.first), static_cast<std::uint32_t>(rows.count), progress));
}

Band BandTask::band_of(const Scene& scene, runtime::Range rows, const Reply& reply) {
    return {static_cast<std::uint32_t>(rows.first),
            static_cast<std::uint32_t>(rows.count),
            scene.lattice.width(),
            scene.limit,
            reply->counts,
            reply->colours,
            reply->fractions,
            reply};
}

}  // namespace lockstep::mandelbrot
