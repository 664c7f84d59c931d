// The part of the fault layer that writes what the host asks of the device to the file FAULT_TRACE, a line each:
//
// launch KERNEL ITEMS GROUPS
// up BYTES, down BYTES        with "pinned" behind it if the host's side is a mapped CL_MEM_ALLOC_HOST_PTR buffer
// fill BYTES, copy BYTES, buffer BYTES, pin BYTES, borrow BYTES
// wait LAUNCHES               the host waits for a command, behind which it has queued that many launches

#include "parts.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace {

cl_icd_dispatch real;
cl_icd_dispatch layer;

struct Trace {
    std::recursive_mutex mutex;
    std::ofstream file{std::getenv("FAULT_TRACE")};
    std::size_t launches = 0;
    std::map<cl_event, std::size_t> launches_before;
    std::map<const char*, std::size_t> pinned;
    std::set<cl_command_queue> copying;
};

Trace& trace() {
    static auto* const one = new Trace;  // the driver is still called while the program exits
    return *one;
}

void note(const std::string& what, std::size_t number, const std::string& more = "") {
    const std::scoped_lock lock(trace().mutex);
    trace().file << what << ' ' << number << more << std::endl;
}

cl_int queued(cl_int status, cl_bool blocking, const cl_event* event) {
    const std::scoped_lock lock(trace().mutex);
    if (status == CL_SUCCESS && event != nullptr) trace().launches_before[*event] = trace().launches;
    if (blocking == CL_TRUE) note("wait", 0);
    return status;
}

void note_copy(cl_command_queue queue, const char* direction, const void* host, std::size_t bytes) {
    const std::scoped_lock lock(trace().mutex);
    trace().copying.insert(queue);
    const auto holds = [&](const auto& block) { return host >= block.first && host < block.first + block.second; };
    note(direction, bytes, std::ranges::any_of(trace().pinned, holds) ? " pinned" : "");
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset, const size_t* items,
              const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
    std::array<char, 256> name{};
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    std::size_t count = 1, groups = 1;
    for (cl_uint axis = 0; axis < rank; ++axis) {
        count *= items[axis];
        groups *= items[axis] / group[axis];
    }
    const std::scoped_lock lock(trace().mutex);
    note(std::string("launch ") + name.data(), count, " " + std::to_string(groups));
    ++trace().launches;
    return queued(real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, waits, list, event), CL_FALSE,
                  event);
}

void* map(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t at, size_t bytes,
          cl_uint waits, const cl_event* list, cl_event* event, cl_int* status) {
    void* const address =
        real.clEnqueueMapBuffer(queue, buffer, blocking, flags, at, bytes, waits, list, event, status);
    cl_mem_flags kind = 0;
    real.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof kind, &kind, nullptr);
    const std::scoped_lock lock(trace().mutex);
    if ((kind & CL_MEM_ALLOC_HOST_PTR) != 0) {
        trace().pinned[static_cast<const char*>(address)] = bytes;
        if (trace().copying.contains(queue)) queued(CL_SUCCESS, blocking, event);  // it waits behind the copies
        return address;
    }
    if ((kind & CL_MEM_USE_HOST_PTR) == 0) note(flags == CL_MAP_READ ? "down" : "up", bytes);
    queued(CL_SUCCESS, blocking, event);
    return address;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
    const bool pins = (flags & CL_MEM_ALLOC_HOST_PTR) != 0, borrows = (flags & CL_MEM_USE_HOST_PTR) != 0;
    note(pins ? "pin" : borrows ? "borrow" : "buffer", bytes);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) note("up", bytes);
    return real.clCreateBuffer(context, flags, bytes, host, status);
}

void trace_commands() {
    layer.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t at, size_t bytes,
                                   void* host, cl_uint waits, const cl_event* list, cl_event* event) {
        note_copy(queue, "down", host, bytes);
        return queued(real.clEnqueueReadBuffer(queue, buffer, blocking, at, bytes, host, waits, list, event), blocking,
                      event);
    };
    layer.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t at, size_t bytes,
                                    const void* host, cl_uint waits, const cl_event* list, cl_event* event) {
        note_copy(queue, "up", host, bytes);
        return queued(real.clEnqueueWriteBuffer(queue, buffer, blocking, at, bytes, host, waits, list, event), blocking,
                      event);
    };
    layer.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at,
                                   size_t bytes, auto... rest) {
        note("copy", bytes);
        return real.clEnqueueCopyBuffer(queue, from, to, from_at, to_at, bytes, rest...);
    };
    layer.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                                   size_t at, size_t bytes, auto... rest) {
        note("fill", bytes);
        return real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, at, bytes, rest...);
    };
    layer.clEnqueueMarkerWithWaitList = [](cl_command_queue queue, cl_uint waits, const cl_event* list,
                                           cl_event* event) {
        return queued(real.clEnqueueMarkerWithWaitList(queue, waits, list, event), CL_FALSE, event);
    };
    layer.clFinish = [](cl_command_queue queue) { return queued(real.clFinish(queue), CL_TRUE, nullptr); };
    layer.clWaitForEvents = [](cl_uint count, const cl_event* events) {
        {
            const std::scoped_lock lock(trace().mutex);
            note("wait", trace().launches - trace().launches_before[events[count - 1]]);
        }
        return real.clWaitForEvents(count, events);
    };
}

}  // namespace

void add_tracing(cl_icd_dispatch& table) {
    real = layer = table;
    trace_commands();
    layer.clEnqueueNDRangeKernel = launch;
    layer.clEnqueueMapBuffer = map;
    layer.clCreateBuffer = create_buffer;
    table = layer;
}
