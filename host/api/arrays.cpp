#include "api/arguments.hpp"
#include "api/buffers.hpp"
#include "array/map.hpp"
#include "array/resident.hpp"
#include "array/stencil.hpp"
#include "io/error.hpp"

#include <algorithm>

using namespace lockstep;
using namespace lockstep::api;

namespace {

using array::Border;
using array::Type;

template <class Request>
array::FormulaRequest formula_request(const Request& given, Strides strides) {
    array::FormulaRequest request{.formula = required_text(given.formula, "formula"),
                                  .dtype = type_of(given.type, "type"),
                                  .real = wants_single(given.precision) ? Type::f32 : Type::f64,
                                  .numbers_vary = given.numbers_vary != 0};
    for (const lockstep_input& input : read_inputs(given.inputs, given.input_count))
        request.inputs.push_back(input_of(input, strides));
    return request;
}

array::MapRequest request_of(const lockstep_map_request& given) {
    array::MapRequest request{formula_request(given, Strides::allowed)};
    const std::string reduce(optional_text(given.reduce)), scan(optional_text(given.scan));
    if (!reduce.empty() && !scan.empty()) throw input_error("reduce and scan do not go together; drop one");
    if (!reduce.empty()) request.reduction = {array::Reduction::Kind::reduce, reduce};
    if (!scan.empty()) request.reduction = {array::Reduction::Kind::scan, scan};
    if (request.reduction && given.associative != 0) request.reduction->order = array::Reduction::Order::vouched;
    if (given.has_axis == 0 && given.axis == 0) return request;
    if (given.has_axis == 0 || !request.reduction)
        throw input_error("axis applies only with has_axis, and reduce or scan");
    request.reduction->axis = given.axis;
    return request;
}

array::StencilRequest request_of(const lockstep_stencil_request& given) {
    return {formula_request(given, Strides::refused),
            chosen(given.border,
                   {Border::fill, Border::constant, Border::wrap, Border::nearest, Border::reflect, Border::mirror},
                   "border"),
            {Type::f64, array::Value::of(given.value)},
            std::max(given.steps, 1U)};
}

/// Writes a result into the caller's memory.
class CallersSink final : public array::Sink {
public:
    /// The output must overlap none of `inputs`.
    CallersSink(void* output, std::size_t bytes, std::span<const array::Input> inputs)
        : next_(static_cast<std::byte*>(output)), bytes_(bytes), inputs_(inputs) {}

    void begin(const array::Layout& layout) override {
        check_room(next_, bytes_, layout.count(), bytes_of(layout.type), "output", "bytes");
        end_ = next_ + layout.bytes();
        element_bytes_ = bytes_of(layout.type);
        // Pieces of the result are written before the last input elements are read.
        for (const array::Input& input : inputs_) {
            if (input.array.overlaps({next_, layout.bytes()}))
                throw input_error("output overlaps the input {}; give it memory of its own", input.name);
        }
    }

    void write(std::span<const std::byte> elements) override {
        if (elements.data() != next_) std::ranges::copy(elements, next_);
        next_ += elements.size();
    }
    [[nodiscard]] std::span<std::byte> room() const override {
        // Kernels store whole elements, which must be aligned.
        return reinterpret_cast<std::uintptr_t>(next_) % element_bytes_ == 0 ? std::span(next_, end_)
                                                                             : std::span<std::byte>();
    }

private:
    std::byte *next_, *end_ = nullptr;
    std::size_t bytes_, element_bytes_ = 1;
    std::span<const array::Input> inputs_;
};

const std::int64_t* output_strides(const lockstep_map_request& given) {
    return given.output_strides;
}

const std::int64_t* output_strides(const lockstep_stencil_request&) {
    return nullptr;
}

bool is_elementwise(const array::MapRequest& request) {
    return !request.reduction;
}

bool is_elementwise(const array::StencilRequest&) {
    return false;
}

/// With 0 for a side of 1, whose stride means nothing.
array::Shape steps_of(const array::Shape& shape, const std::int64_t* strides) {
    array::Shape steps = strides != nullptr ? array::Shape(strides, strides + shape.size()) : array::strides_of(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] == 1) steps[axis] = 0;
    return steps;
}

/// Each axis must step over all that the denser ones reach, as in any slice or transpose.
void check_apart(const array::Shape& shape, const array::Shape& steps) {
    std::vector<std::array<std::uint64_t, 2>> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] > 1) axes.push_back({std::min(steps[axis], -steps[axis]), shape[axis]});
    std::ranges::sort(axes);
    for (std::uint64_t reach = 0; const auto& [distance, side] : axes) {
        if (distance <= reach)
            throw input_error("output_strides make the output overlap itself; give those of a slice");
        reach += distance * (side - 1);
    }
}

/// Returns whether any array is in a buffer.
template <class Request>
bool check_owners(const lockstep_device* device, const Request& given) {
    check_owner(given.output_buffer, device, "output");
    bool any = given.output_buffer != nullptr;
    for (const lockstep_input& input : read_inputs(given.inputs, given.input_count)) {
        if (input.buffer == nullptr) continue;
        any = true;
        check_owner(input.buffer, device, fmt::format("the input {}", input.name));
    }
    return any;
}

/// For a request with an `output_buffer`, whose place there it checks.
template <class Request, class Wanted>
std::unique_ptr<array::Sink> sink_in_buffer(const Request& given, const Wanted& wanted) {
    lockstep_buffer& target = *given.output_buffer;
    const array::Layout result = layout_of(wanted);
    const Extent filled = extent_in(target, given.output_offset, output_strides(given), result, "output");
    const array::Shape steps = steps_of(result.shape, output_strides(given));
    for (std::size_t i = 0; const lockstep_input& input : read_inputs(given.inputs, given.input_count)) {
        const array::Array& elements = wanted.inputs[i++].array;
        if (input.buffer != &target) continue;
        const bool is_replaced =
            is_elementwise(wanted) && input.offset == given.output_offset && elements.shape() == result.shape &&
            bytes_of(elements.type()) == bytes_of(result.type) && steps_of(result.shape, input.strides) == steps;
        const Extent read = extent_in(target, input.offset, input.strides, {elements.type(), elements.shape()}, "");
        if (!is_replaced &&
            std::max(read.offset, filled.offset) < std::min(read.offset + read.bytes, filled.offset + filled.bytes))
            throw input_error("output overlaps the input {}; give it memory of its own", input.name);
    }
    if (result.count() != 0 && steps != steps_of(result.shape, nullptr)) {
        check_apart(result.shape, steps);
        return std::make_unique<array::ViewSink>(target.on_device ? &*target.on_device : nullptr, target.on_host,
                                                 given.output_offset, steps);
    }
    if (target.on_device) return std::make_unique<array::ResidentSink>(*target.on_device, given.output_offset);
    return std::make_unique<CallersSink>(target.on_host.data() + given.output_offset,
                                         target.bytes - given.output_offset, std::span<const array::Input>());
}

template <class Request, class Run>
lockstep_status compute(Run run, lockstep_device* device, const Request* request, const lockstep_options* options,
                        void* output, std::size_t bytes, lockstep_array_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const Request given = read_struct(request, "request");
        const auto wanted = request_of(given);
        const lockstep_buffer* const target = given.output_buffer;
        if (target != nullptr ? output != nullptr : given.output_offset != 0)
            throw input_error("give either output, or output_buffer and output_offset");
        if (output_strides(given) != nullptr && (target == nullptr || !is_elementwise(wanted)))
            throw input_error("output_strides need an output_buffer, and neither reduce nor scan");
        const bool has_buffers = check_owners(device, given);
        const std::function<runtime::Needs()> needs = [&] { return needs_of(wanted); };

        const std::unique_ptr<array::Sink> sink = target != nullptr
                                                      ? sink_in_buffer(given, wanted)
                                                      : std::make_unique<CallersSink>(output, bytes, wanted.inputs);
        const Job job(device, options, warnings, has_buffers ? nullptr : needs);
        answer.set(job.finish(run(wanted, job.execution(), *sink), lockstep_array_result{}));
        if (has_buffers) job.mention_emulation(needs);
    });
}

template <class Request>
lockstep_status describe(const Request* request, lockstep_layout* layout) {
    return call([&](Warnings&) {
        const Answer answer(&required(layout, "layout"), "layout");
        const array::Layout result = layout_of(request_of(read_struct(request, "request")));
        lockstep_layout found{.bytes = result.bytes(),
                              .rank = static_cast<std::uint32_t>(result.shape.size()),
                              .type = type_code(result.type)};
        std::ranges::copy(result.shape, found.shape);
        answer.set(found);
    });
}

}  // namespace

lockstep_status lockstep_map(lockstep_device* device, const lockstep_map_request* request,
                             const lockstep_options* options, void* output, size_t bytes,
                             lockstep_array_result* result) {
    return compute(array::map, device, request, options, output, bytes, result);
}

lockstep_status lockstep_map_layout(const lockstep_map_request* request, lockstep_layout* layout) {
    return describe(request, layout);
}

lockstep_status lockstep_stencil(lockstep_device* device, const lockstep_stencil_request* request,
                                 const lockstep_options* options, void* output, size_t bytes,
                                 lockstep_array_result* result) {
    return compute(array::stencil, device, request, options, output, bytes, result);
}

lockstep_status lockstep_stencil_layout(const lockstep_stencil_request* request, lockstep_layout* layout) {
    return describe(request, layout);
}
