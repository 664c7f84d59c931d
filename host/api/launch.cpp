#include "array/launch.hpp"
#include "api/arguments.hpp"
#include "api/buffers.hpp"
#include "io/error.hpp"

using namespace lockstep;
using namespace lockstep::api;

namespace {

array::LaunchArgument argument_of(const lockstep_input& given, const lockstep_device* device) {
    const array::Input input = input_of(given);
    array::LaunchArgument argument{input.name, input.array.type()};
    const std::size_t size = bytes_of(argument.type);
    if (given.buffer == nullptr ? given.rank != 0 : given.offset % size != 0)
        throw input_error("the input {} must be one number, or in a buffer at a multiple of {} bytes", input.name,
                          size);
    if (given.buffer == nullptr) {
        argument.number = input.array.at(0).value;
        return argument;
    }
    check_owner(given.buffer, device, "the input " + input.name);
    argument.buffer = given.buffer->on_device ? &*given.buffer->on_device : nullptr;
    argument.memory = given.buffer->on_host.data();
    argument.offset = given.offset / size;
    argument.length = input.array.count();
    return argument;
}

array::Sides sides_of(std::span<const std::uint32_t, 3> given) {
    return {given[0], std::max(given[1], 1U), std::max(given[2], 1U)};
}

}  // namespace

lockstep_status lockstep_launch(lockstep_device* device, const lockstep_launch_request* request,
                                const lockstep_options* options, lockstep_launch_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const lockstep_launch_request given = read_struct(request, "request");
        array::LaunchRequest wanted{required_text(given.kernel, "kernel"),
                                    {},
                                    sides_of(given.groups),
                                    sides_of(given.group),
                                    given.unchecked == 0,
                                    given.may_return_early != 0};
        for (const lockstep_input& input : read_inputs(given.inputs, given.input_count))
            wanted.arguments.push_back(argument_of(input, device));
        const Job job(device, options, warnings);
        if (job.execution().verify)
            throw input_error("a kernel cannot be verified; launch it on the device \"reference\" too, and compare");
        const array::LaunchResult done = launch(wanted, job.execution(), device->launches);
        device->is_idle = done.has_waited;
        job.mention_emulation([&] { return array::needs_for(done.uses_doubles); });
        const auto [number, values] = done.failure.value_or(array::FailedCheck());
        answer.set(
            job.finish(done.report, lockstep_launch_result{.failed_check = number, .values = {values[0], values[1]}}));
        if (number == formula::index_check)
            throw input_error("the kernel's index {} is outside an array of {} elements", values[0], values[1]);
        if (done.failure)
            throw input_error("the kernel's check {} failed, with {} and {}", number, values[0], values[1]);
    });
}
