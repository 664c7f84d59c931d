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

lockstep_launch_result result_of(const array::LaunchResult& done) {
    const auto [number, values] = done.failure.value_or(array::FailedCheck());
    lockstep_launch_result result{.failed_check = number, .values = {values[0], values[1]}};
    if (!done.finding || done.failure) return result;
    static_assert(static_cast<int>(array::LaunchFinding::Kind::order) == LOCKSTEP_FINDING_ORDER);
    result.finding = static_cast<std::uint64_t>(done.finding->kind);
    result.array = done.finding->name_offset;
    result.index = static_cast<std::int64_t>(done.finding->index);
    for (std::size_t i = 0; i < 2; ++i) {
        const array::ThreadAccess& access = done.finding->accesses.at(i);
        result.accesses[i] = {static_cast<std::uint32_t>(access.kind), access.line};
        std::ranges::copy(access.group, result.accesses[i].group);
        std::ranges::copy(access.thread, result.accesses[i].thread);
        const array::Number& value = done.finding->values.at(i);
        result.values[i] = (is_real(value.type) ? value.as(array::Type::f64) : value.value).as<std::int64_t>();
    }
    return result;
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
        for (std::size_t i = 0; given.unset != nullptr && i < given.input_count; ++i)
            wanted.arguments[i].is_unset = given.unset[i] != 0;
        // The job is not told to verify, since a launch has something to check on the reference too.
        lockstep_options plain = options != nullptr ? read_struct(options, "options") : lockstep_options{sizeof plain};
        wanted.verifies =
            (std::exchange(plain.flags, plain.flags & ~std::uint64_t{LOCKSTEP_VERIFY}) & LOCKSTEP_VERIFY) != 0;
        const Job job(device, &plain, warnings);
        wanted.only_builds = job.shows_source();
        std::optional<array::LaunchCache> fresh;
        array::LaunchResult done =
            launch(wanted, job.execution(), wanted.only_builds ? fresh.emplace() : device->launches);
        device->is_idle = done.has_waited;
        job.mention_emulation([&] { return array::needs_for(done.uses_doubles); });
        const auto verification = std::exchange(done.report.verification, std::nullopt);
        lockstep_launch_result told = job.finish(done.report, result_of(done));
        told.verified_share = verification ? verification->share : 0;
        answer.set(told);
        if (verification && !verification->passed())
            throw make_error<VerificationError>(ErrorKind::verification, "verification failed: {}",
                                                verification->difference);
        const auto [number, values] = done.failure.value_or(array::FailedCheck());
        if (number == formula::index_check)
            throw input_error("the kernel's index {} is outside an array of {} elements", values[0], values[1]);
        if (done.failure)
            throw input_error("the kernel's check {} failed, with {} and {}", number, values[0], values[1]);
    });
}
