#include "array/raw/run.hpp"

#include "array/device_array.hpp"
#include "array/raw/guard_zone.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/device_error.hpp"
#include "runtime/quirks.hpp"
#include "runtime/stopwatch.hpp"

#include <fmt/format.h>

namespace lockstep::array::raw {
namespace {

constexpr std::size_t least_zone_bytes = 4096;

[[noreturn]] void refuse_group(const Kernel& kernel, const Sides& group, std::uint64_t most) {
    throw input_error("a group of {} is too large for \"{}\", which runs {} in groups of up to {} work-items",
                      group.text(), kernel.device().info().name, kernel.name(), most);
}

void check_group(const Kernel& kernel, const Sides& group) {
    const runtime::RawKernel::Limits& limits = kernel.limits();
    if (limits.required_group[0] != 0) {
        if (group.sizes == limits.required_group) return;  // which may run although it is above the reported limits
        throw input_error("{} requires groups of {} by its reqd_work_group_size, and not of {}", kernel.name(),
                          default_group(group, limits).text(), group.text());
    }
    if (group.count() > limits.device_group)
        refuse_group(kernel, group, std::min(limits.device_group, limits.kernel_group));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (group.sizes.at(axis) > limits.group_sides.at(axis))
            throw input_error("a group of {} is too large for \"{}\", whose groups have sides of up to {}",
                              group.text(), kernel.device().info().name, fmt::join(limits.group_sides, "x"));
    }
}

std::uint64_t bytes_in(const Argument& argument) {
    return argument.resident != nullptr ? argument.layout.bytes() : argument.contents.bytes.size();
}

void count_memory(const Kernel& kernel, std::span<const Argument> arguments, Outcome& outcome) {
    const runtime::DeviceInfo& info = kernel.device().info();
    outcome.local_bytes = kernel.limits().own_local_bytes;
    std::uint64_t largest = 0;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Parameter& parameter = kernel.parameters()[i];
        const std::uint64_t bytes = parameter.is_buffer() ? bytes_in(arguments[i]) : 0;
        if (parameter.space == Parameter::Space::constant && bytes > kernel.limits().constant_bytes)
            kernel.refuse(fmt::format("{} has {} bytes, and \"{}\" has {} of constant memory; declare it global const",
                                      parameter.name, bytes, info.name, kernel.limits().constant_bytes));
        outcome.local_bytes += arguments[i].local_bytes;
        outcome.global_bytes += bytes;
        largest = std::max(largest, bytes);
    }
    if (outcome.local_bytes > info.local_memory_bytes)
        throw input_error(
            "a group of {} needs {} bytes of local memory, and \"{}\" has {}; make its local arrays smaller",
            kernel.name(), outcome.local_bytes, info.name, info.local_memory_bytes);
    kernel.device().require_memory(outcome.global_bytes, largest + 2 * least_zone_bytes);
}

/// An array on the device, between its guard zones. One that was there already has only its padding for a zone.
class GuardedArray {
public:
    GuardedArray(const Kernel& kernel, std::size_t number, const Argument& argument)
        : number_(number), bytes_(bytes_in(argument)), resident_(argument.resident) {
        if (resident_ != nullptr) {
            resident_->write(guard_zone(number, DeviceArray::padding), bytes_);
            return;
        }
        const bool is_constant = kernel.parameters()[number].space == Parameter::Space::constant;
        own_.emplace(kernel.device(), bytes_, is_constant ? 0 : least_zone_bytes);
        const std::vector<std::byte> zone = guard_zone(number, own_->margin());
        own_->write(-std::ssize(zone), zone);
        own_->write(0, std::as_bytes(std::span(argument.contents.bytes)));
        own_->write(static_cast<std::ptrdiff_t>(bytes_), zone);
    }

    [[nodiscard]] void* handle() const { return own_ ? own_->handle() : resident_->memory().handle(); }

    [[nodiscard]] io::SharedBytes contents() const {
        std::string bytes(bytes_, '\0');
        own_->read(0, std::as_writable_bytes(std::span(bytes)));
        return io::SharedBytes::of(std::move(bytes));
    }

    [[nodiscard]] std::optional<std::int64_t> stray_index(std::size_t element_bytes) const {
        std::vector<std::byte> before(own_ ? own_->margin() : 0), after(own_ ? own_->margin() : DeviceArray::padding);
        if (own_) {
            own_->read(-std::ssize(before), before);
            own_->read(static_cast<std::ptrdiff_t>(bytes_), after);
        } else {
            resident_->read(after, bytes_);
        }
        return stray_store(number_, before, after, bytes_, element_bytes);
    }

private:
    std::size_t number_;
    std::uint64_t bytes_;
    runtime::Buffer<std::byte>* resident_;
    std::optional<runtime::RawBuffer> own_;
};

/// A simulator's log names memory only by its addresses.
std::vector<std::uint64_t> addresses_of(runtime::Device& device, std::span<const runtime::RawArgument> arguments) {
    if (!runtime::is_simulator(device.info())) return {};
    const runtime::SourceFile file{"where", "kernel void where(global char* p, global ulong* a) { *a = (ulong)p; }"};
    const runtime::RawKernel where = runtime::RawProgram(device, file, "-cl-kernel-arg-info").kernel("where");
    std::vector<std::uint64_t> addresses(arguments.size());
    const runtime::RawBuffer answer(device, sizeof(std::uint64_t), 0);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].buffer == nullptr) continue;
        where.launch({}, {{arguments[i], {.buffer = answer.handle()}}});
        answer.read(0, std::as_writable_bytes(std::span(&addresses[i], 1)));
    }
    return addresses;
}

void launch_timed(const Kernel& kernel, const Grid& grid, std::span<const runtime::RawArgument> passed,
                  Outcome& outcome) {
    double waited = 0;
    try {
        outcome.kernel_seconds = kernel.device().kernel_seconds([&] {
            const runtime::Stopwatch stopwatch;
            kernel.built().launch({grid.items.sizes, grid.group.sizes, grid.items.axes}, passed);
            kernel.device().finish();
            waited = stopwatch.seconds();
        });
    } catch (const runtime::GroupRefused&) {
        refuse_group(kernel, grid.group, kernel.limits().kernel_group);
    } catch (const runtime::DeviceError& error) {
        if (!kernel.device().has_failed()) throw;
        throw system_failure("{} failed on \"{}\" ({}); look for an index out of range, or a loop that outlasts the "
                             "display's watchdog",
                             kernel.name(), kernel.device().info().name, error.cause());
    }
    outcome.is_timed_by_device = !runtime::has_useless_timers(kernel.device().info());
    if (!outcome.is_timed_by_device) outcome.kernel_seconds = waited;
}

Finding stray_store_at(const Kernel& kernel, const Grid& grid, const Parameter& parameter, std::int64_t index,
                       std::uint64_t bytes) {
    std::string message =
        fmt::format("a store out of bounds: {} wrote {}[{}], and {} has {}", kernel.name(), parameter.name, index,
                    parameter.name, io::counted(bytes / parameter.bytes, "element"));
    if (grid.idle() != 0 && index >= 0)
        message += "; the idle work-items run too, so test get_global_id against the size";
    return kernel.source().at_function(kernel.name(), "bounds", message);
}

}  // namespace

Outcome run(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments,
            const BeforeLaunch& before_launch) {
    Outcome outcome{.contents = std::vector<io::SharedBytes>(arguments.size())};
    check_group(kernel, grid.group);
    count_memory(kernel, arguments, outcome);

    const runtime::Stopwatch uploading;
    std::map<std::size_t, GuardedArray> arrays;  // by the first parameter that takes each
    std::vector<std::size_t> firsts(arguments.size());
    std::vector<runtime::RawArgument> passed;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (!kernel.parameters()[i].is_buffer()) {
            passed.push_back(
                {.value = std::as_bytes(std::span(argument.contents.bytes)), .local_bytes = argument.local_bytes});
            continue;
        }
        const auto twin = std::ranges::find_if(arrays, [&](const auto& entry) {
            const Argument& other = arguments[entry.first];
            return other.resident == argument.resident && bytes_in(other) == bytes_in(argument) &&
                   other.contents.bytes.data() == argument.contents.bytes.data();
        });
        firsts[i] = twin != arrays.end() ? twin->first : i;
        passed.push_back({.buffer = arrays.try_emplace(firsts[i], kernel, i, argument).first->second.handle()});
    }
    outcome.copy_seconds = uploading.seconds();

    if (before_launch) before_launch(addresses_of(kernel.device(), passed));
    launch_timed(kernel, grid, passed, outcome);

    const runtime::Stopwatch downloading;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Parameter& parameter = kernel.parameters()[i];
        if (!parameter.is_buffer()) continue;
        const GuardedArray& array = arrays.at(firsts[i]);
        if (arguments[i].resident == nullptr)
            outcome.contents[i] = parameter.is_const ? arguments[i].contents : array.contents();
        if (const auto index = firsts[i] == i ? array.stray_index(parameter.bytes) : std::nullopt)
            outcome.stray_stores.push_back(stray_store_at(kernel, grid, parameter, *index, bytes_in(arguments[i])));
    }
    outcome.copy_seconds += downloading.seconds();
    return outcome;
}

}  // namespace lockstep::array::raw
