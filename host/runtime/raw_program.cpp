#include "runtime/raw_program.hpp"

#include "io/text.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device_error.hpp"
#include "runtime/program_builder.hpp"
#include "runtime/stopwatch.hpp"

#include <algorithm>

namespace lockstep::runtime {

struct RawBuffer::Parts {
    std::shared_ptr<Queue> queue;
    cl::Buffer whole, inner;
    std::size_t margin = 0;
};

struct RawKernel::Handle {
    std::shared_ptr<Queue> queue;
    cl::Kernel kernel;
};

struct RawProgram::Handle {
    std::shared_ptr<Queue> queue;
    cl::Program program;
};

namespace {

std::string up_to_nul(const std::string& text) {
    return std::string(io::trim(text.c_str()));
}

/// PoCL renames OpenCL's functions by macros, which also catch a parameter called `step` or a kernel called `dot`.
std::string as_written(std::string_view name) {
    return std::string(name.substr(name.starts_with("_cl_") ? 4 : 0));
}

std::vector<std::string> drivers_names(Queue& queue, const cl::Program& program) {
    const std::string all = up_to_nul(queue.checked([&] { return program.getInfo<CL_PROGRAM_KERNEL_NAMES>(); }));
    std::vector<std::string> names;
    for (const std::string_view name : io::split(all, ';'))
        if (!name.empty()) names.emplace_back(name);
    return names;
}

RawParameter parameter_of(const cl::Kernel& kernel, cl_uint index) {
    using enum RawParameter::Space;
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const auto qualifiers = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index);
    const std::string type = up_to_nul(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
    return {.name = as_written(up_to_nul(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index))),
            .type = type.substr(0, type.find_last_not_of("* ") + 1),
            .space = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? global
                     : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? constant
                     : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? local
                                                               : value,
            .is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0,
            .is_opaque = type == "sampler_t" ||
                         kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE};
}

cl::NDRange range_of(const RawGrid::Sides& sides, std::size_t axes) {
    return axes == 1   ? cl::NDRange(sides[0])
           : axes == 2 ? cl::NDRange(sides[0], sides[1])
                       : cl::NDRange(sides[0], sides[1], sides[2]);
}

}  // namespace

RawBuffer::RawBuffer(Device& device, std::size_t bytes, std::size_t least_margin) {
    Queue& queue = *device.queue();
    Parts parts{device.queue()};
    queue.allocating([&] {
        const std::size_t alignment = queue.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
        parts.margin = queue.simulated ? 0 : round_up(least_margin, std::max<std::size_t>(alignment, 1));
        parts.whole = cl::Buffer(queue.context, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes + 2 * parts.margin, 1));
        // The second margin belongs to the sub-buffer, so it shows a stray store even where a driver copies those.
        const cl_buffer_region region{parts.margin, bytes + parts.margin};
        parts.inner = parts.margin == 0
                          ? parts.whole
                          : parts.whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    });
    if (queue.simulated) queue.never_freed.push_back(parts.whole);
    parts_ = std::make_shared<const Parts>(std::move(parts));
}

std::size_t RawBuffer::margin() const {
    return parts_->margin;
}

void RawBuffer::write(std::ptrdiff_t offset, std::span<const std::byte> bytes) const {
    if (bytes.empty()) return;
    parts_->queue->allocating([&] {
        parts_->queue->commands.enqueueWriteBuffer(parts_->whole, CL_TRUE, margin() + offset, bytes.size(),
                                                   bytes.data());
    });
}

void RawBuffer::read(std::ptrdiff_t offset, std::span<std::byte> bytes) const {
    if (bytes.empty()) return;
    parts_->queue->allocating([&] {
        parts_->queue->commands.enqueueReadBuffer(parts_->whole, CL_TRUE, margin() + offset, bytes.size(),
                                                  bytes.data());
    });
}

void* RawBuffer::handle() const {
    return parts_->inner();
}

void RawKernel::launch(const RawGrid& grid, std::span<const RawArgument> arguments) const {
    Queue& queue = *handle_->queue;
    cl::Kernel& kernel = handle_->kernel;
    queue.allocating([&] {
        for (cl_uint i = 0; const RawArgument& argument : arguments) {
            if (argument.buffer != nullptr)
                kernel.setArg(i++, sizeof argument.buffer, &argument.buffer);
            else if (argument.local_bytes != 0)
                kernel.setArg(i++, cl::Local(argument.local_bytes));
            else
                kernel.setArg(i++, argument.value.size(), argument.value.data());
        }
    });
    cl::Event* const event = queue.launches ? &queue.launches->emplace_back() : nullptr;
    try {
        queue.allocating([&] {
            queue.commands.enqueueNDRangeKernel(kernel, cl::NullRange, range_of(grid.items, grid.axes),
                                                range_of(grid.group, grid.axes), nullptr, event);
        });
    } catch (const DeviceError& error) {
        const bool is_too_large = grid.group[0] * grid.group[1] * grid.group[2] > limits_.kernel_group;
        if (is_too_large && !queue.failed() && error.diagnostic().kind != ErrorKind::memory) throw GroupRefused(error);
        throw;
    }
}

RawProgram::RawProgram(Device& device, const SourceFile& file, const std::string& options) {
    Queue& queue = *device.queue();
    const Stopwatch stopwatch;
    try {
        const std::string text(file.text);
        handle_ = std::make_shared<const Handle>(Handle{
            device.queue(), queue.checked([&] { return from_source(queue, file.path, text, options.c_str()); })});
    } catch (const DeviceError& error) {
        if (error.cause().find("CL_INVALID_BUILD_OPTIONS") == std::string::npos) throw;
        throw input_error("\"{}\" refuses the build options '{}'; check [:options:]", queue.device_name, options);
    }
    queue.build_seconds += stopwatch.seconds();
}

std::vector<std::string> RawProgram::kernel_names() const {
    std::vector<std::string> names = drivers_names(*handle_->queue, handle_->program);
    std::ranges::transform(names, names.begin(), as_written);
    return names;
}

RawKernel RawProgram::kernel(const std::string& name) const {
    Queue& queue = *handle_->queue;
    const std::vector<std::string> names = drivers_names(queue, handle_->program);
    const auto found = std::ranges::find(names, name, as_written);
    return queue.checked([&] {
        const cl::Kernel kernel(handle_->program, (found != names.end() ? *found : name).c_str());
        RawKernel made;
        made.handle_ = std::make_shared<RawKernel::Handle>(RawKernel::Handle{handle_->queue, kernel});
        for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
            made.parameters_.push_back(parameter_of(kernel, i));
        const auto sides = queue.device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
        const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(queue.device);
        made.limits_ = {.kernel_group = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue.device),
                        .device_group = queue.device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                        .group_sides = {sides.at(0), sides.at(1), sides.at(2)},
                        .required_group = {required[0], required[1], required[2]},
                        .own_local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(queue.device),
                        .constant_bytes = queue.device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>()};
        return made;
    });
}

}  // namespace lockstep::runtime
