#include "array/broadcast.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::array {

void map_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                   const runtime::Progress& progress) {
    const std::uint64_t total = plan.result.count();
    Program program(device, "array/map.cl", {{"formula", &plan.formula}}, plan.result.type, total);
    const std::uint64_t piece_size = program.piece_size(plan.arrays.size() + 1, plan.max_piece);
    const Broadcast broadcast(plan, device, program, piece_size);
    const runtime::Kernel kernel = program.kernel("map");

    // The last piece has no padding behind it, and so cannot be used in place. A long job makes that one short.
    const std::uint64_t tail = borrows_host_memory(device.info()) && total > (1U << 16)
                                   ? DeviceArray::padding + total % DeviceArray::padding
                                   : 0;
    const auto piece_at = [&](std::uint64_t first) {
        return Piece{first, std::min(piece_size, (first + tail < total ? total - tail : total) - first)};
    };
    const auto compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
        outputs[0].resize({plan.result.type, {piece.count}});
        KernelArguments arguments;
        broadcast.add_to(arguments.add(outputs[0]), inputs, piece.first);
        arguments.add(piece.count).launch(kernel, program.grid(piece.count));
    };
    stream({total, broadcast.inputs(), {&sink}, piece_at, compute}, device, clock, progress);
}

}  // namespace lockstep::array
