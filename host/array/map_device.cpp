#include "array/feed.hpp"

namespace lockstep::array {

void map_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                   const runtime::Progress& progress) {
    const std::uint64_t total = plan.result.count();
    Program program(device, "array/map.cl", {{"formula", &plan.formula}}, plan.result.type, total);
    const std::uint64_t piece = program.piece(plan.arrays.size() + 1, plan.max_piece);
    Feed feed(plan, device, program, piece, clock);
    const runtime::Kernel kernel = program.kernel("map");
    Staging output(device);

    for (std::uint64_t first = 0; first < total; first += piece) {
        progress.report(static_cast<double>(first) / static_cast<double>(total));
        const std::uint64_t count = std::min(piece, total - first), bytes = count * bytes_of(plan.result.type);
        feed.load(first, count);
        Launch launch;
        feed.add_to(launch.add(output.reserve(bytes)));
        launch.add_scalar(count, program.index_bytes()).run(kernel, program.grid(count));
        output.drain(bytes, clock, sink);
    }
}

}  // namespace lockstep::array
