#include "api/arguments.hpp"
#include "api/job.hpp"
#include "array/map.hpp"
#include "array/stencil.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace lockstep;
using namespace lockstep::api;

namespace {

using array::Border;
using array::Type;

/// In the order of LOCKSTEP_TYPE_...
constexpr std::initializer_list<std::optional<Type>> types{std::nullopt, Type::boolean, Type::i8,  Type::i16, Type::i32,
                                                           Type::i64,    Type::u8,      Type::u16, Type::u32, Type::u64,
                                                           Type::f16,    Type::f32,     Type::f64};

array::Input input_of(const lockstep_input& given) {
    const std::string name = required_text(given.name, "an input's name");
    formula::check_name(name);
    const auto type = chosen(given.type, types, "an input's type");
    if (!type) throw InputError(fmt::format("the input {} has no type; give one of LOCKSTEP_TYPE_...", name));
    check_choice(given.rank, LOCKSTEP_MAX_RANK + 1, "an input's rank");
    const auto sides = list_of(given.shape, given.rank, "an input's shape");
    const array::Layout layout{*type, {sides.begin(), sides.end()}};
    check_room(given.data, given.bytes, layout.count(), bytes_of(*type), "the input " + name, "bytes");
    const std::string_view bytes(static_cast<const char*>(given.data), layout.bytes());
    return {name, {layout, {bytes}, {}}};
}

template <class Request>
array::FormulaRequest formula_request(const Request& given) {
    array::FormulaRequest request{.formula = required_text(given.formula, "formula"),
                                  .dtype = chosen(given.type, types, "type"),
                                  .real = wants_single(given.precision) ? Type::f32 : Type::f64};
    // The inputs are as far apart as they are large in the caller's release.
    const lockstep_input* next = given.inputs;
    while (request.inputs.size() < given.input_count) {
        const lockstep_input input = read_struct(next, "inputs");
        request.inputs.push_back(input_of(input));
        next = reinterpret_cast<const lockstep_input*>(reinterpret_cast<const char*>(next) + input.struct_size);
    }
    return request;
}

array::MapRequest request_of(const lockstep_map_request& given) {
    array::MapRequest request{formula_request(given)};
    const std::string reduce(optional_text(given.reduce)), scan(optional_text(given.scan));
    if (!reduce.empty() && !scan.empty()) throw InputError("reduce and scan do not go together; drop one");
    if (!reduce.empty()) request.reduction = {array::Reduction::Kind::reduce, reduce};
    if (!scan.empty()) request.reduction = {array::Reduction::Kind::scan, scan};
    if (given.has_axis == 0 && given.axis == 0) return request;
    if (given.has_axis == 0 || !request.reduction)
        throw InputError("axis applies only with has_axis, and reduce or scan");
    request.reduction->axis = given.axis;
    return request;
}

array::StencilRequest request_of(const lockstep_stencil_request& given) {
    return {formula_request(given),
            chosen(given.border,
                   {Border::fill, Border::constant, Border::wrap, Border::nearest, Border::reflect, Border::mirror},
                   "border"),
            {Type::f64, array::Value::of(given.value)},
            std::max(given.steps, 1U)};
}

/// Writes a result into the caller's memory.
class BufferSink final : public array::Sink {
public:
    BufferSink(void* output, std::size_t bytes, const array::Inputs& inputs)
        : next_(static_cast<std::byte*>(output)), bytes_(bytes), inputs_(inputs) {}

    void begin(const array::Layout& layout) override {
        check_room(next_, bytes_, layout.count(), bytes_of(layout.type), "output", "bytes");
        end_ = next_ + layout.bytes();
        element_bytes_ = bytes_of(layout.type);
        // Pieces of the result are written before the last input elements are read.
        for (const array::Input& input : inputs_) {
            if (input.array.overlaps({next_, layout.bytes()}))
                throw InputError(fmt::format("output overlaps the input {}; give it memory of its own", input.name));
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
    const array::Inputs& inputs_;
};

template <class Request, class Run>
lockstep_status compute(Run run, lockstep_device* device, const Request* request, const lockstep_options* options,
                        void* output, std::size_t bytes, lockstep_array_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const auto wanted = request_of(read_struct(request, "request"));
        BufferSink sink(output, bytes, wanted.inputs);
        const Job job(device, options, warnings, [&] { return needs_of(wanted); });
        answer.set(job.finish(run(wanted, job.execution(), sink), lockstep_array_result{}));
    });
}

template <class Request>
lockstep_status describe(const Request* request, lockstep_layout* layout) {
    return call([&](Warnings&) {
        const Answer answer(&required(layout, "layout"), "layout");
        const array::Layout result = layout_of(request_of(read_struct(request, "request")));
        lockstep_layout found{.bytes = result.bytes(),
                              .rank = static_cast<std::uint32_t>(result.shape.size()),
                              .type =
                                  static_cast<std::uint32_t>(std::ranges::find(types, result.type) - types.begin())};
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
