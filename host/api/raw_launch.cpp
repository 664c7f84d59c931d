#include "api/arguments.hpp"
#include "api/buffers.hpp"
#include "array/raw/run.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <cstring>

using namespace lockstep;
using namespace lockstep::api;

struct lockstep::api::BuiltRawKernel {
    BuiltRawKernel(runtime::Device& device, array::raw::Source text, const array::raw::BuildOptions& options)
        : source(std::move(text)), kernel(device, source, options) {}

    array::raw::Source source;
    array::raw::Kernel kernel;
};

namespace {

namespace raw = array::raw;

const raw::Kernel& built_for(lockstep_device& owner, runtime::Device& device, const lockstep_raw_request& request) {
    constexpr std::size_t most_kept = 256;
    raw::Source source(request.path != nullptr ? request.path : "source", required_text(request.source, "source"));
    const raw::BuildOptions options{.name = std::string(optional_text(request.name)),
                                    .options = std::string(optional_text(request.options))};
    const std::string key = fmt::format("{}\n{}\n{}", options.name, options.options, source.text());
    if (const auto known = owner.raw_kernels.find(key); known != owner.raw_kernels.end()) return known->second->kernel;
    auto built = std::make_shared<BuiltRawKernel>(device, std::move(source), options);
    if (owner.raw_kernels.size() == most_kept) owner.raw_kernels.clear();
    return (owner.raw_kernels[key] = std::move(built))->kernel;
}

raw::Grid grid_of(const lockstep_raw_request& request) {
    std::vector<std::uint64_t> items, group;
    for (std::size_t axis = 0; axis == 0 || (axis < 3 && (request.groups[axis] != 0 || request.group[axis] != 0));
         ++axis) {
        const std::uint32_t least = axis == 0 ? 0 : 1;
        group.push_back(std::max(request.group[axis], least));
        items.push_back(group.back() * std::max(request.groups[axis], least));
    }
    return {raw::Sides::of(items), raw::Sides::of(group)};
}

raw::Argument raw_argument(const raw::Kernel& kernel, const raw::Parameter& parameter, lockstep_input given,
                           const lockstep_device* device) {
    given.name = "argument";
    const array::Array array = input_of(given).array;
    const array::Layout layout{array.type(), array.shape()};
    if (parameter.space == raw::Parameter::Space::local) {
        if (given.rank != 0 || is_real(layout.type) || !array.at(0).fits(array::Type::u32))
            kernel.refuse(parameter.name + " is local memory; pass the number of its elements");
        return local_memory(kernel, parameter, array.at(0).value.bits);
    }
    if (!parameter.is_buffer()) return converted(kernel, parameter, array);
    if (given.rank == 0 && given.buffer == nullptr)
        kernel.refuse(parameter.name + " cannot be one number; pass an array");
    check_unconverted(kernel, parameter, layout);
    if (given.buffer == nullptr) return {layout, {{static_cast<const char*>(given.data), layout.bytes()}}};
    check_owner(given.buffer, device, parameter.name);
    if (layout.bytes() != given.buffer->bytes) kernel.refuse(parameter.name + " must fill its buffer; pass a copy");
    return {.layout = layout, .resident = &*given.buffer->on_device};
}

}  // namespace

lockstep_status lockstep_raw_launch(lockstep_device* device, const lockstep_raw_request* request,
                                    const lockstep_options* options, lockstep_raw_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const lockstep_raw_request given = read_struct(request, "request");
        const std::vector<lockstep_input> inputs = read_inputs(given.inputs, given.input_count);
        const raw::Grid grid = grid_of(given);
        const Job job(device, options, warnings);
        if (job.execution().target.is_reference() || job.execution().verify)
            throw input_error(
                "the reference cannot run or verify OpenCL C; choose an OpenCL device, and look for races "
                "with `lockstep kernel --check`");
        const raw::Kernel& kernel = built_for(*device, job.execution().target.device(), given);
        const std::vector<raw::Parameter>& parameters = kernel.parameters();
        if (inputs.size() != parameters.size())
            kernel.refuse(fmt::format(
                "it takes {}, and has {}{}", io::counted(parameters.size(), "argument"), inputs.size(),
                inputs.size() < parameters.size() ? ": " + parameters[inputs.size()].name + " is missing" : ""));
        std::vector<raw::Argument> arguments;
        for (std::size_t i = 0; i < inputs.size(); ++i)
            arguments.push_back(raw_argument(kernel, parameters[i], inputs[i], device));
        job.execution().progress.report(0);
        const raw::Outcome outcome = run(kernel, grid, arguments);
        job.execution().progress.report(1);
        device->is_idle = true;
        for (const raw::Finding& finding : outcome.stray_stores)
            throw make_error<VerificationError>(ErrorKind::verification, "{}:{}: {}", finding.file, finding.line,
                                                finding.message);
        std::vector<std::size_t> changed;  // all are found first, since the arrays may overlap
        for (std::size_t i = 0; given.outputs != nullptr && i < inputs.size(); ++i) {
            if (given.outputs[i] == nullptr || outcome.contents[i].bytes.empty()) continue;
            if (given.outputs[i] != inputs[i].data || outcome.contents[i].bytes != arguments[i].contents.bytes)
                changed.push_back(i);
        }
        for (const std::size_t i : changed)
            std::memmove(given.outputs[i], outcome.contents[i].bytes.data(), outcome.contents[i].bytes.size());
        answer.set({.kernel_seconds = outcome.kernel_seconds});
    });
}
