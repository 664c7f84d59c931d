// The part of the fault layer that is a display's watchdog. It counts work and not time, so a busy machine cannot trip
// it. Every loop of every kernel adds its passes to a counter, which kernels on PoCL reach as the host does.
//
// A launch of more than FAULT_WATCHDOG passes ends the process with status 70. Those passes stand for two seconds, and
// each launch is held up to that pace. After a quarter of that in all, the job has shown its pace, and ends with 71.
// Either way the last line on stderr is "watchdog: KERNEL", for the kernel whose launch made the most passes.

#include "parts.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

namespace {

cl_icd_dispatch real;
std::uint64_t most_passes;

// The address is fixed so that PoCL's cache knows the sources again.
#define COUNTER 0x200000000000
#define TEXT(macro) TEXT_OF(macro)
#define TEXT_OF(words) #words
volatile std::uint64_t* counter;

cl_program create_program(cl_context context, cl_uint /*count*/, const char** texts, const size_t* sizes,
                          cl_int* status) {
    const std::string source = "#define COUNT_PASS ++*(volatile global ulong*)" TEXT(
                                   COUNTER) "UL\n"
                                            "#define while(...) while (COUNT_PASS, (__VA_ARGS__))\n"
                                            "#define for(...) for (__VA_ARGS__) if (COUNT_PASS, 0) {} else\n" +
                               (sizes != nullptr ? std::string(texts[0], sizes[0]) : texts[0]);
    const char* text = source.c_str();
    return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

[[noreturn]] void stop(const char* kernel, int status) {
    std::fprintf(stderr, "watchdog: %s\n", kernel);
    _exit(status);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset, const size_t* items,
              const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
    static std::uint64_t all_passes = 0, longest = 0;
    static std::array<char, 256> name{};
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
    if (passes > longest) real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    longest = std::max(longest, passes);
    if (passes > most_passes) stop(name.data(), 70);
    if ((all_passes += passes) > most_passes / 4) stop(name.data(), 71);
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
    most_passes = std::stoull(setting("FAULT_WATCHDOG"));
    void* const wanted = reinterpret_cast<void*>(COUNTER);  // NOLINT(*-int-to-ptr)
    if (mmap(wanted, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != wanted)
        stop("the counter's address is taken", 1);
    counter = static_cast<std::uint64_t*>(wanted);
    real = table;
    table.clCreateProgramWithSource = create_program;
    table.clEnqueueNDRangeKernel = launch;
}
