#pragma once

#include "mandelbrot/renderer.hpp"
#include "runtime/crew/task.hpp"

namespace lockstep::mandelbrot {

/// Renders ranges of a scene's rows for a team.
class BandTask {
public:
    static constexpr std::string_view name = "mandelbrot";
    using Setup = Scene;
    using Order = std::monostate;
    using Reply = std::shared_ptr<const Rows>;

    BandTask(const Scene& scene, const runtime::Seat& seat);

    [[nodiscard]] runtime::Grain grain() const;
    Reply operator()(const Order& order, runtime::Range rows, const runtime::Progress& progress);

    static Band band_of(const Scene& scene, runtime::Range rows, const Reply& reply);

private:
    std::unique_ptr<Renderer> renderer_;
};

}  // namespace lockstep::mandelbrot
