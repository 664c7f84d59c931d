// The part of the fault layer that is a display's watchdog for the kernel named FAULT_WATCHDOG. It counts work and not
// time, so a busy machine cannot trip it. Every loop adds its passes to a counter, which kernels on PoCL reach as the
// host does.
//
// A launch of more than FAULT_PASSES ends the process with status 70. Those passes stand for two seconds, and each
// launch is held up to that pace. After a quarter of them in all, the job has shown its own pace, and ends with 71.

#include "parts.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <thread>

namespace {

cl_icd_dispatch real;
std::uint64_t most_passes;

// The address is fixed so that PoCL's cache knows the sources again.
constexpr std::uintptr_t counter_address = 0x2000'0000'0000;
volatile std::uint64_t* counter;

cl_program create_program(cl_context context, cl_uint /*count*/, const char** texts, const size_t* sizes,
                          cl_int* status) {
    std::string source = sizes != nullptr ? std::string(texts[0], sizes[0]) : texts[0];
    if (source.find(setting("FAULT_WATCHDOG") + "(") != std::string::npos)
        source = "#define COUNT_PASS ++*(volatile global ulong*)" + std::to_string(counter_address) + "UL\n" +
                 "#define while(...) while (COUNT_PASS, (__VA_ARGS__))\n" +
                 "#define for(...) for (__VA_ARGS__) if (COUNT_PASS, 0) {} else\n" + source;
    const char* text = source.c_str();
    return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset, const size_t* items,
              const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
    std::array<char, 256> name{};
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    if (name.data() != setting("FAULT_WATCHDOG"))
        return real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, waits, list, event);
    static std::uint64_t all_passes = 0;
    real.clFinish(queue);
    const auto start = std::chrono::steady_clock::now();
    *counter = 0;
    cl_event done = nullptr;
    const cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, waits, list, &done);
    if (status != CL_SUCCESS) return status;
    real.clFlush(queue);
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE && *counter <= most_passes;) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        real.clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    }
    const std::uint64_t passes = *counter;
    if (passes > most_passes) _exit(70);
    if ((all_passes += passes) > most_passes / 4) _exit(71);
    const double share = static_cast<double>(passes) / static_cast<double>(most_passes);
    std::this_thread::sleep_until(start + std::chrono::duration<double>(2 * share));
    if (event != nullptr)
        *event = done;
    else
        real.clReleaseEvent(done);
    return status;
}

}  // namespace

void add_watchdog(cl_icd_dispatch& table) {
    most_passes = std::stoull(setting("FAULT_PASSES"));
    void* const wanted = reinterpret_cast<void*>(counter_address);  // NOLINT(*-int-to-ptr)
    if (mmap(wanted, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != wanted)
        std::abort();
    counter = static_cast<std::uint64_t*>(wanted);
    real = table;
    table.clCreateProgramWithSource = create_program;
    table.clEnqueueNDRangeKernel = launch;
}
