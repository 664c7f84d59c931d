#include "array/broadcast.hpp"
#include "array/loop_pacer.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::array {
namespace {

std::uint64_t piece_size_of(const MapPlan& plan, const Program& program, const Sink& sink) {
    const std::uint64_t streamed = program.piece_size(plan.arrays.size() + 1, plan.max_piece);
    // Many atomic additions to one bin take far longer than a formula's cost says.
    const std::uint64_t most = std::min(plan.max_piece, plan.bins != 0 ? 1U << 24 : plan.max_piece);
    return Broadcast::stays(plan, sink, streamed) ? program.resident_piece_size(most) : streamed;
}

/// How map.cl shares out a piece: in strips, or in tiles if a view is transposed.
class MapGrid {
public:
    MapGrid(const MapPlan& plan, const Broadcast& broadcast, std::uint64_t piece_size, Program& program)
        : program_(program), tile_(program.lanes() == 1 ? runtime::Extent{32, 8} : runtime::Extent{128, 128}) {
        if (plan.formula.has(formula::Operation::loop) || broadcast.transposed_row() > piece_size / 8) return;
        row_ = broadcast.transposed_row();
        if (row_ == 0) return;
        program.define("TILE_WIDTH", std::to_string(tile_.x));
        program.define("TILE_HEIGHT", std::to_string(tile_.y));
    }

    [[nodiscard]] runtime::Grid of(const Piece& piece) const {
        if (row_ == 0) return program_.grid(piece.count);
        const auto divide_up = runtime::divide_up<std::uint64_t>;
        const std::uint64_t rows = divide_up(piece.first % row_ + piece.count, row_);
        const std::uint64_t items = program_.lanes() == 1 ? tile_.count() : 1;
        return {{divide_up(row_, tile_.x) * divide_up(rows, tile_.y) * items}, {items}};
    }

private:
    const Program& program_;
    runtime::Extent tile_;
    std::uint64_t row_ = 0;  ///< 0 for strips
};

}  // namespace

void map_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                   const runtime::Progress& progress) {
    const std::uint64_t total = plan.result.count();
    Program program(device, "array/map.cl", {{"formula", &plan.formula}}, plan.result.type,
                    Broadcast::places(plan, sink), lanes_for_narrow_inputs(plan.formula, device));
    const std::uint64_t piece_size = piece_size_of(plan, program, sink);
    const Broadcast broadcast(plan, device, program, piece_size, sink);
    const MapGrid grid(plan, broadcast, piece_size, program);
    const runtime::Kernel kernel = program.kernel("map");

    // The last piece has no padding behind it, and so cannot be used in place. A long job makes that one short.
    const bool streams =
        !sink.room_on_device() ||
        std::ranges::any_of(broadcast.inputs(), [](const StreamInput& input) { return input.slice.has_value(); });
    const std::uint64_t tail = streams && borrows_host_memory(device.info()) && total > (1U << 16)
                                   ? DeviceArray::padding + total % DeviceArray::padding
                                   : 0;
    LoopPacer pacer(device, plan.formula.has(formula::Operation::loop));
    const auto piece_at = [&](std::uint64_t first) {
        return Piece{first,
                     std::min({pacer.size(), piece_size, (first + tail < total ? total - tail : total) - first})};
    };
    const auto compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
        outputs[0].resize({plan.result.type, {piece.count}});
        KernelArguments arguments;
        broadcast.add_to(arguments.add(outputs[0]).add(outputs[0].origin()), inputs, piece.first);
        pacer.launch(piece.count, {}, [&] { arguments.add(piece.count).launch(kernel, grid.of(piece)); });
    };
    StreamJob job{total, broadcast.inputs(), {&sink}, piece_at, compute};
    job.stores_exactly = true;
    stream(job, device, clock, progress);
}

void count_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                     const runtime::Progress& progress) {
    const std::uint64_t total = count_of(plan.shape);
    Program program(device, "array/histogram.cl", {{"formula", &plan.formula}}, Type::i64,
                    Broadcast::places(plan, sink));
    const std::uint64_t piece_size = piece_size_of(plan, program, sink);
    const Broadcast broadcast(plan, device, program, piece_size, sink);
    const runtime::Kernel kernel = program.kernel("histogram");

    const std::uint64_t rows = std::bit_floor(std::clamp<std::uint64_t>((1 << 16) / plan.bins, 1, 256));
    auto counts = device.buffer<std::uint32_t>(rows * plan.bins);
    std::vector<Number> totals(plan.bins);
    LoopPacer pacer(device, plan.formula.has(formula::Operation::loop));
    const auto piece_at = [&](std::uint64_t first) {
        return Piece{first, std::min({pacer.size(), piece_size, total - first})};
    };
    const auto compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays) {
        counts.clear();
        KernelArguments arguments;
        broadcast.add_to(arguments.add(counts), inputs, piece.first);
        arguments.add(piece.count).add(plan.bins).add(rows - 1);
        pacer.launch(piece.count, {}, [&] { arguments.launch(kernel, program.grid(piece.count)); });
        const runtime::Mapped<const std::uint32_t> found = counts.map_for_reading();
        for (std::size_t i = 0; i < found.size(); ++i) totals[i % plan.bins].value.bits += found[i];
    };
    stream({total, broadcast.inputs(), {}, piece_at, compute}, device, clock, progress);
    clock.delivering([&] { sink.write(Array::of(plan.result, totals).in_place_from(0)); });
}

}  // namespace lockstep::array
