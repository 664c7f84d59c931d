#include "runtime/opencl.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/device_error.hpp"
#include "runtime/quirks.hpp"
#include "runtime/stopwatch.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace lockstep::runtime {
namespace {

std::string_view status_name(cl_int status) {
#define NAMED(code)                                                                                                    \
    case code: return #code;
    switch (status) {
        NAMED(CL_DEVICE_NOT_FOUND)
        NAMED(CL_DEVICE_NOT_AVAILABLE)
        NAMED(CL_COMPILER_NOT_AVAILABLE)
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        NAMED(CL_OUT_OF_RESOURCES)
        NAMED(CL_OUT_OF_HOST_MEMORY)
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE)
        NAMED(CL_MEM_COPY_OVERLAP)
        NAMED(CL_IMAGE_FORMAT_MISMATCH)
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED)
        NAMED(CL_BUILD_PROGRAM_FAILURE)
        NAMED(CL_MAP_FAILURE)
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET)
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAMED(CL_COMPILE_PROGRAM_FAILURE)
        NAMED(CL_LINKER_NOT_AVAILABLE)
        NAMED(CL_LINK_PROGRAM_FAILURE)
        NAMED(CL_DEVICE_PARTITION_FAILED)
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        NAMED(CL_INVALID_VALUE)
        NAMED(CL_INVALID_DEVICE_TYPE)
        NAMED(CL_INVALID_PLATFORM)
        NAMED(CL_INVALID_DEVICE)
        NAMED(CL_INVALID_CONTEXT)
        NAMED(CL_INVALID_QUEUE_PROPERTIES)
        NAMED(CL_INVALID_COMMAND_QUEUE)
        NAMED(CL_INVALID_HOST_PTR)
        NAMED(CL_INVALID_MEM_OBJECT)
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        NAMED(CL_INVALID_IMAGE_SIZE)
        NAMED(CL_INVALID_SAMPLER)
        NAMED(CL_INVALID_BINARY)
        NAMED(CL_INVALID_BUILD_OPTIONS)
        NAMED(CL_INVALID_PROGRAM)
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE)
        NAMED(CL_INVALID_KERNEL_NAME)
        NAMED(CL_INVALID_KERNEL_DEFINITION)
        NAMED(CL_INVALID_KERNEL)
        NAMED(CL_INVALID_ARG_INDEX)
        NAMED(CL_INVALID_ARG_VALUE)
        NAMED(CL_INVALID_ARG_SIZE)
        NAMED(CL_INVALID_KERNEL_ARGS)
        NAMED(CL_INVALID_WORK_DIMENSION)
        NAMED(CL_INVALID_WORK_GROUP_SIZE)
        NAMED(CL_INVALID_WORK_ITEM_SIZE)
        NAMED(CL_INVALID_GLOBAL_OFFSET)
        NAMED(CL_INVALID_EVENT_WAIT_LIST)
        NAMED(CL_INVALID_EVENT)
        NAMED(CL_INVALID_OPERATION)
        NAMED(CL_INVALID_GL_OBJECT)
        NAMED(CL_INVALID_BUFFER_SIZE)
        NAMED(CL_INVALID_MIP_LEVEL)
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
        NAMED(CL_INVALID_PROPERTY)
        NAMED(CL_INVALID_IMAGE_DESCRIPTOR)
        NAMED(CL_INVALID_COMPILER_OPTIONS)
        NAMED(CL_INVALID_LINKER_OPTIONS)
        NAMED(CL_INVALID_DEVICE_PARTITION_COUNT)
        NAMED(CL_PLATFORM_NOT_FOUND_KHR)
    default: return "a status of the driver's own";
    }
#undef NAMED
}

constexpr std::string_view queued_command = "a queued command";

}  // namespace

std::string describe(const cl::Error& error) {
    return fmt::format("{} failed with {} ({})", error.what(), status_name(error.err()), error.err());
}

bool is_out_of_memory(const cl::Error& error) {
    switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: return true;
    case CL_OUT_OF_RESOURCES: return std::string_view(error.what()) == "clCreateBuffer";
    default: return false;
    }
}

Queue::Queue(const DeviceInfo& info)
    : device_name(info.name), borrows(borrows_host_memory(info)), discrete(is_discrete(info)),
      waiting_sleeps(info.type == DeviceType::cpu), simulated(loses_track_of_buffers(info)) {
    const auto note = [](const char* message, const void* /*details*/, std::size_t /*bytes*/, void* self) {
        if (self == nullptr) return;  // Oclgrind 21.10 passes it in the wrong place
        Queue& queue = *static_cast<Queue*>(self);
        const std::scoped_lock lock(queue.mutex_);
        queue.driver_message_ = io::trim(message);
    };
    checked([&] {
        device = cl::Device(static_cast<cl_device_id>(info.id), true);
        context = cl::Context(device, nullptr, note, this);
        commands = cl::CommandQueue(context, device);
    });
}

bool Queue::still_runs_commands() const {
    try {
        cl::Event marker;
        commands.enqueueMarkerWithWaitList(nullptr, &marker);
        commands.finish();
        return marker.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() >= CL_COMPLETE;
    } catch (const cl::Error&) {
        return false;
    }
}

void Queue::free_idle_memory() {
    if (drop_cached_buffers) drop_cached_buffers();
    buffers.clear();
    staging.clear();
    // A driver frees a buffer only after the last command that uses it.
    commands.finish();
    for (const cl::CommandQueue& queue : copies_)
        if (queue() != nullptr) queue.finish();
    const std::scoped_lock lock(mutex_);
    driver_message_.clear();
}

void Queue::fail(const cl::Error& error) {
    const bool lacks_memory = is_out_of_memory(error);
    const bool is_fatal = (error.what() == queued_command && !lacks_memory) || !still_runs_commands();
    const std::scoped_lock lock(mutex_);
    std::ranges::replace(driver_message_, '\n', ' ');
    const char* const link = driver_message_.empty() ? "" : ", and the driver says: ";
    const std::string cause = describe(error) + link + std::exchange(driver_message_, {});
    if (is_fatal && !failed_.exchange(true)) cause_of_failure_ = cause;
    if (lacks_memory)
        throw DeviceError(ErrorKind::memory, device_name, cause,
                          format_message("free some memory, or try a smaller job or another [:device:]"));
    throw DeviceError(ErrorKind::system, device_name, cause,
                      format_message("run `lockstep doctor` and `lockstep selftest`, or try another [:device:]"));
}

void Queue::abandon() {
    abandoned_ = true;
    drop_cached_buffers = nullptr;
    buffers.clear();
    staging.clear();
}

void Queue::require_buffers() {
    if (!abandoned_) return;
    const std::scoped_lock lock(mutex_);
    throw system_failure("this array was lost when \"{}\" failed ({}); make it again", device_name, cause_of_failure_);
}

void Queue::wait(const cl::Event& command) {
    checked([&] {
        const auto status = [&] { return command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); };
        try {
            commands.flush();
            // Waking a sleeping thread takes longer than a small launch, so a short wait polls. A nap overruns by the
            // timer's slack, 50 us on Linux, which is within 3% of a wait only from 2 ms on.
            const double polling_seconds = waiting_sleeps ? 200e-6 : 2e-3;
            const Stopwatch waited;
            while (status() > CL_COMPLETE && waited.seconds() < polling_seconds) std::this_thread::yield();
            // NVIDIA's driver spins a core while it waits. Naps of 1/32 of the wait so far cost another 3% at most.
            while (!waiting_sleeps && status() > CL_COMPLETE)
                os::nap(std::chrono::duration<double>(waited.seconds() / 32));
            command.wait();
        } catch (const cl::Error& error) {
            clFinish(commands());  // the command may be using the caller's memory
            if (error.err() != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || status() >= 0) throw;
        }
        if (const cl_int outcome = status(); outcome < 0) throw cl::Error(outcome, queued_command.data());
    });
    if (const auto failure = std::exchange(deferred, std::nullopt)) fail(*failure);
}

bool Queue::has_succeeded(const cl::Event& command) {
    return checked([&] { return command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE; });
}

const cl::CommandQueue& Queue::copies(Direction direction) {
    cl::CommandQueue& queue = copies_.at(static_cast<std::size_t>(direction));
    if (queue() == nullptr) queue = cl::CommandQueue(context, device);
    return queue;
}

const cl::CommandQueue& Queue::pinning() {
    if (pinning_() == nullptr) pinning_ = cl::CommandQueue(context, device);
    return pinning_;
}

void Queue::place_marker() {
    if (next_marker.use_count() == 1) return;
    commands.enqueueMarkerWithWaitList(nullptr, next_marker.get());
    commands.flush();  // another queue may wait only for what has been flushed
    next_marker = std::make_shared<cl::Event>();
}

cl::Event Queue::end_of_work() {
    std::vector<cl::Event> others;
    for (const cl::Event& copy : last_copies) {
        if (copy() != nullptr) others.push_back(copy);
    }
    cl::Event marker;
    checked([&] { commands.enqueueMarkerWithWaitList(nullptr, &marker); });
    if (others.empty()) return marker;
    // Not on the main queue, whose next kernel would then wait for the copies.
    others.push_back(marker);
    checked([&] {
        commands.flush();
        copies(Direction::down).enqueueMarkerWithWaitList(&others, &marker);
        copies(Direction::down).flush();
    });
    return marker;
}

void Queue::finish() {
    // clFinish need not report a command that failed while it ran. A marker behind that command does.
    wait(end_of_work());
    last_copies = {};
}

}  // namespace lockstep::runtime
