// One step streams through the device in pieces along the first axis. Several steps keep the whole array there.

#include "array/compiled.hpp"
#include "array/kernel_arguments.hpp"
#include "array/loop_pacer.hpp"
#include "array/program.hpp"
#include "array/resident.hpp"
#include "array/stencil_plan.hpp"
#include "array/stream.hpp"
#include "formula/opencl.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::array {
namespace {

/// The plan's axes as the kernel's depth, height and width. A short last axis that the stencil does not cross becomes
/// the channels, so that rows are long.
struct Geometry {
    std::size_t axes;
    std::uint64_t channels = 1;

    explicit Geometry(const StencilPlan& plan) : axes(plan.shape.size()) {
        if (axes > 1 && plan.shape.back() <= 256 && plan.before.back() + plan.after.back() == 0)
            channels = plan.shape[--axes];
    }

    template <class T>
    [[nodiscard]] std::array<T, 3> padded(const std::vector<T>& values, std::type_identity_t<T> absent) const {
        std::array<T, 3> result{absent, absent, absent};
        std::copy_n(values.begin(), axes, result.end() - axes);
        return result;
    }
};

struct Step {
    Program program;
    runtime::Kernel kernel;
    std::uint64_t piece_size;
    std::vector<Number> numbers;  ///< the constants that the kernel takes as arguments
};

/// The elements at one place on the first axis.
std::uint64_t slice_of(const StencilPlan& plan) {
    return count_of(std::span(plan.shape).subspan(1));
}

/// The bytes of the widest element in any buffer.
std::size_t widest_element(const StencilPlan& plan) {
    std::size_t widest = 1;
    for (const auto& entry : plan.formulas) {
        widest = std::max(widest, bytes_of(entry.second.type()));
        for (const formula::Parameter& parameter : entry.second.parameters)
            widest = std::max(widest, bytes_of(parameter.type));
    }
    return widest;
}

/// One for each input that is read, and one for the result. Steps write into the first input's as well.
std::size_t buffer_count(const StencilPlan& plan) {
    std::size_t count = 2;
    for (std::size_t i = 1; i < plan.arrays.size(); ++i) count += plan.first_formula().reads(i) ? 1 : 0;
    return count;
}

/// Whether one step may go from the starts of the inputs' own buffers straight to that of the result's.
bool needs_no_pieces(const StencilPlan& plan, const Sink& sink) {
    const std::optional<DeviceRoom> room = sink.room_on_device();
    if (!room || room->offset != 0 || plan.request.steps != 1) return false;
    return std::ranges::all_of(plan.arrays, [&](const Array& array) {
        const Resident* const resident = array.resident();
        return resident != nullptr && resident->offset() == 0 && !room->is_in(resident->buffer());
    });
}

class StencilRunner {
public:
    StencilRunner(const StencilPlan& plan, runtime::Device& device, const Sink& sink, const runtime::Progress& progress)
        : plan_(plan), device_(device), progress_(progress), geometry_(plan), stays_(needs_no_pieces(plan, sink)),
          pacer_(device, plan.first_formula().has(formula::Operation::loop)) {
        for (const auto& [type, formula] : plan.formulas) steps_.emplace(type, build(formula));
    }

    StreamJob job(Sink& sink) {
        std::vector<StreamInput> inputs;
        for (std::size_t i = 0; const Array& array : plan_.arrays)
            inputs.push_back({array, plan_.first_formula().reads(i++) ? slice_of(plan_) : 0});
        StreamJob job{plan_.shape[0],
                      inputs,
                      {&sink},
                      std::bind_front(&StencilRunner::piece_at, this),
                      std::bind_front(&StencilRunner::compute, this)};
        job.stores_exactly = stays_;
        if (count_of(plan_.shape) != 0) {
            const std::uint64_t slices = piece_at(0).count + 2 * std::max(plan_.before[0], plan_.after[0]);
            job.fits_twice = 2 * slices * slice_of(plan_) <= most_elements();
        }
        return job;
    }

private:
    [[nodiscard]] Piece piece_at(std::uint64_t first) const {
        const std::uint64_t side = plan_.shape[0], halo = std::max(plan_.before[0], plan_.after[0]);
        const std::uint64_t room = most_elements() / slice_of(plan_);
        const std::uint64_t wanted =
            std::max({steps_.begin()->second.piece_size / slice_of(plan_), 4 * halo, std::uint64_t{1}});
        if (stays_ || plan_.request.steps > 1 || (wanted + 2 * halo >= side && side <= room)) return {0, side};
        const std::uint64_t count = std::min({wanted, room - 2 * halo, side - first});
        // Only a wrapping border looks further than the nearest cells, so other halos end where the array does.
        if (plan_.request.border == Border::wrap) return {first, count, halo, halo};
        return {first, count, std::min(halo, first), std::min(halo, side - first - count)};
    }

    void compute(const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
        const std::uint64_t steps = plan_.request.steps;
        for (std::uint64_t step = 0; step < steps; ++step) {
            if (step > 0) std::swap(inputs[0], outputs[0]);
            take_step(piece, inputs, outputs[0], progress_.step(step, steps).step(piece.first, plan_.shape[0]));
        }
    }

    [[nodiscard]] std::uint64_t most_elements() const {
        const runtime::DeviceInfo& info = device_.info();
        return (std::min(info.max_buffer_bytes, info.global_memory_bytes / buffer_count(plan_)) -
                DeviceArray::padding) /
               widest_element(plan_);
    }

    [[nodiscard]] Step build(formula::Formula formula) const {
        const std::size_t arrays = plan_.arrays.size();
        const std::vector<Number> numbers =
            take_constants(formula, arrays, plan_.request.numbers_vary ? max_varying_numbers : 0);
        Program program(device_, "array/stencil.cl", {{"", &formula}}, formula.type(), 3 * count_of(plan_.shape));
        const auto border_value = [&](Type type, Border border) {
            return formula::opencl_literal(
                {type, plan_.request.border == border ? plan_.request.value.as(type) : Value()});
        };
        const auto input_of = [&](const formula::Parameter& parameter) {
            return fmt::format("{}, {}, {}", parameter.variable, tag_of(parameter.type),
                               border_value(parameter.type, Border::constant));
        };
        std::string inputs, arguments;
        std::optional<std::size_t> declared;
        for (const formula::Parameter& parameter : formula.parameters) {
            if (parameter.variable >= arrays)
                arguments += fmt::format(" X({})", parameter.variable);
            else if (std::exchange(declared, parameter.variable) != parameter.variable)
                inputs += " X(" + input_of(parameter) + ")";
        }
        program.define("INPUTS(X)", inputs);
        program.define("NUMBERS(X)", arguments);
        const auto append = [&](std::string_view name, std::string_view parameters, std::string_view neighbour) {
            program.append(function_source(formula, name, parameters, [&](const formula::Parameter& parameter) {
                if (parameter.variable >= arrays)
                    return formula::Read{
                        fmt::format("from_bits_{}(number_{})", tag_of(parameter.type), parameter.variable)};
                const auto offsets = geometry_.padded(parameter.indices, 0);
                return formula::Read{fmt::format("{}({}, {{}})", neighbour, input_of(parameter)),
                                     {offsets.begin(), offsets.end()}};
            }));
        };
        append("in_core", "CORE_PARAMETERS", "CORE_NEIGHBOUR");
        append("at_edge", "EDGE_PARAMETERS", "EDGE_NEIGHBOUR");
        program.define("FILLED", fmt::format("SPLAT({}, {})", formula::opencl_type(formula.type()),
                                             border_value(formula.type(), Border::fill)));
        const std::uint64_t most = plan_.request.max_piece;
        const bool is_quick = stays_ && !formula.has(formula::Operation::loop);
        return {program, program.kernel("stencil"),
                is_quick ? program.resident_piece_size(most) : program.piece_size(arrays + 1, most), numbers};
    }

    /// The sizes and the core of inputs that hold `slices`.
    [[nodiscard]] StencilLaunch describe(std::uint64_t slices) const {
        Shape shape = plan_.shape;
        shape[0] = slices;
        const auto sides = geometry_.padded(shape, 1);
        const auto before = geometry_.padded(plan_.before, 0), after = geometry_.padded(plan_.after, 0);
        const auto start = [&](std::size_t axis) { return std::min(sides.at(axis), before.at(axis)); };
        const auto end = [&](std::size_t axis) { return sides.at(axis) - std::min(sides.at(axis), after.at(axis)); };
        return {.depth = sides[0],
                .height = sides[1],
                .width = sides[2],
                .channels = geometry_.channels,
                .front = start(0),
                .back = end(0),
                .top = start(1),
                .bottom = end(1),
                .left = start(2) * geometry_.channels,
                .right = end(2) * geometry_.channels,
                .border = static_cast<std::uint64_t>(plan_.request.border)};
    }

    /// Waits for the device now and then, so that `progress` can cancel.
    void take_step(const Piece& piece, DeviceArrays inputs, DeviceArray& output, const runtime::Progress& progress) {
        const formula::Formula& formula = plan_.formulas.at(inputs[0].layout().type);
        const Step& step = steps_.at(inputs[0].layout().type);
        output.resize({formula.type(), {piece.count, slice_of(plan_)}});
        StencilLaunch launch = describe(piece.with_halo());
        launch.output_start = piece.halo_before * slice_of(plan_);
        const std::uint64_t pitch = launch.width * launch.channels, end = launch.output_start + output.layout().count();
        for (std::uint64_t at = launch.output_start; at < end;) {
            const std::uint64_t most = std::min({step.piece_size, pacer_.size(), end - at}),
                                width = std::min(most, pitch - at % pitch);
            launch.first_row = at / pitch;
            launch.rows = width == pitch ? most / pitch : 1;
            launch.from = at % pitch;
            launch.to = launch.from + width;
            KernelArguments arguments;
            arguments.add(output);
            for (std::size_t i = 0; i < inputs.size(); ++i)
                if (formula.reads(i)) arguments.add(inputs[i]);
            for (const Number& number : step.numbers) arguments.add(number.value.bits);
            pacer_.launch(launch.rows * width, progress,
                          [&] { arguments.add(launch).launch(step.kernel, step.program.grid(width, launch.rows)); });
            at += launch.rows * width;

            queued_ += std::max(launch.rows * width, step.piece_size / 64);
            if (queued_ < 4 * step.piece_size) continue;
            device_.finish();
            queued_ = 0;
            progress.report(0);
        }
    }

    const StencilPlan& plan_;
    runtime::Device& device_;
    const runtime::Progress& progress_;
    Geometry geometry_;
    bool stays_;
    LoopPacer pacer_;
    std::map<Type, Step> steps_;
    std::uint64_t queued_ = 0;  ///< elements since the host last waited
};

}  // namespace

void check_room(const StencilPlan& plan, const runtime::Device& device) {
    const bool streams = plan.request.steps == 1;
    const std::uint64_t spanned = 2 * std::max(plan.before[0], plan.after[0]) + 1;
    const std::uint64_t slices = streams ? std::min(plan.shape[0], spanned) : plan.shape[0];
    const std::uint64_t bytes = slices * slice_of(plan) * widest_element(plan) + DeviceArray::padding;
    try {
        device.require_memory(std::min(bytes, std::uint64_t{1} << 56) * buffer_count(plan), bytes);
    } catch (const SystemError& error) {
        throw SystemError(
            streams
                ? fmt::format("a stencil holds {} along the first axis at a time, so make the longest axis "
                              "the first: {}",
                              io::counted(slices, "slice"), message_of(error))
                : fmt::format("several steps hold the whole array, so take one step at a time: {}", message_of(error)));
    }
}

void stencil_on_device(const StencilPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                       const runtime::Progress& progress) {
    StencilRunner runner(plan, device, sink, progress);
    stream(runner.job(sink), device, clock, progress);
}

}  // namespace lockstep::array
