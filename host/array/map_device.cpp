#include "array/broadcast.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::array {
namespace {

/// Whether one launch may go from the inputs' own buffers straight to the result's.
bool needs_no_pieces(const MapPlan& plan, const runtime::Device& device, const Sink& sink) {
    const std::uint64_t quick = std::uint64_t{1} << (device.info().type == runtime::DeviceType::cpu ? 31 : 35);
    return sink.room_on_device() != nullptr && !plan.formula.has(formula::Operation::loop) &&
           plan.result.count() <= quick / (plan.formula.cost() + 16) &&
           std::ranges::all_of(plan.arrays, [](const Array& x) { return x.resident() != nullptr || x.count() == 1; });
}

}  // namespace

void map_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                   const runtime::Progress& progress) {
    const std::uint64_t total = plan.result.count();
    const bool whole = needs_no_pieces(plan, device, sink);
    Program program(device, "array/map.cl", {{"formula", &plan.formula}}, plan.result.type, total);
    const std::uint64_t piece_size =
        whole ? std::bit_ceil(total) : program.piece_size(plan.arrays.size() + 1, plan.max_piece);
    const Broadcast broadcast(plan, device, program, piece_size);
    const runtime::Kernel kernel = program.kernel("map");

    // The last piece has no padding behind it, and so cannot be used in place. A long job makes that one short.
    const std::uint64_t tail = !whole && borrows_host_memory(device.info()) && total > (1U << 16)
                                   ? DeviceArray::padding + total % DeviceArray::padding
                                   : 0;
    // Only the clock can tell how long a formula's loops run.
    const bool loops = plan.formula.has(formula::Operation::loop);
    const std::uint64_t least =
        std::max<std::uint64_t>(device.items_to_fill(), std::uint64_t{device.info().compute_units} * 512);
    runtime::Pacer pacer(loops ? least : piece_size, piece_size, least);
    const auto piece_at = [&](std::uint64_t first) {
        return Piece{first,
                     std::min(std::bit_floor(pacer.size()), (first + tail < total ? total - tail : total) - first)};
    };
    const auto compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
        const Layout layout{plan.result.type, {piece.count}};
        whole ? outputs[0].borrow(layout, *sink.room_on_device()) : outputs[0].resize(layout);
        KernelArguments arguments;
        broadcast.add_to(arguments.add(outputs[0]), inputs, piece.first);
        const runtime::ComputeClock piece_clock(&device);
        arguments.add(piece.count).launch(kernel, program.grid(piece.count));
        if (!loops) return;
        device.finish();
        pacer.record(pacer.size(),
                     piece_clock.seconds() * static_cast<double>(pacer.size()) / static_cast<double>(piece.count));
    };
    stream({total, broadcast.inputs(), {&sink}, piece_at, compute}, device, clock, progress);
}

void count_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                     const runtime::Progress& progress) {
    const std::uint64_t total = count_of(plan.shape);
    Program program(device, "array/histogram.cl", {{"formula", &plan.formula}}, Type::i64, total);
    const std::uint64_t piece_size = program.piece_size(plan.arrays.size() + 1, plan.max_piece);
    const Broadcast broadcast(plan, device, program, piece_size);
    const runtime::Kernel kernel = program.kernel("histogram");

    const std::uint64_t rows = std::bit_floor(std::clamp<std::uint64_t>((1 << 16) / plan.bins, 1, 256));
    auto counts = device.buffer<std::uint32_t>(rows * plan.bins);
    std::vector<Number> totals(plan.bins);
    const auto piece_at = [&](std::uint64_t first) { return Piece{first, std::min(piece_size, total - first)}; };
    const auto compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays) {
        counts.clear();
        KernelArguments arguments;
        broadcast.add_to(arguments.add(counts), inputs, piece.first);
        arguments.add(piece.count).add(plan.bins).add(rows - 1).launch(kernel, program.grid(piece.count));
        const runtime::Mapped<const std::uint32_t> found = counts.map_for_reading();
        for (std::size_t i = 0; i < found.size(); ++i) totals[i % plan.bins].value.bits += found[i];
    };
    stream({total, broadcast.inputs(), {}, piece_at, compute}, device, clock, progress);
    clock.delivering([&] { sink.write(Array::of(plan.result, totals).in_place_from(0)); });
}

}  // namespace lockstep::array
