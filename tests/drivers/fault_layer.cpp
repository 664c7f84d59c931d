// An OpenCL layer (OPENCL_LAYERS) that makes the driver under it fail, lie or tell. The environment steers it:
//
// FAULT_CALL, FAULT_NUMBER  that call of that function fails, counting from 1; with a "+" behind the number, so do all
//                           later ones. "command" makes a queued one fail, and kills its context. "hang" and "crash"
//                           do that in place of a launch.
// FAULT_REPLACE, FAULT_WITH every kernel source has the first text replaced by the second
// FAULT_DEVICE              words from: gpu (with its own memory), no-doubles, small-buffers (256 KiB), 132-units,
//                           small-memory (64 MiB), approximate-divide, first-only (the other devices stay as they are)
//                           and amd, nvidia, integrated or arc, for the answers of such a driver: see profiles.cpp
// FAULT_MEMORY              the bytes that such a GPU has free, whatever it reports
// FAULT_WATCHDOG            a kernel of which no launch may make more than FAULT_PASSES: see watchdog.cpp
// FAULT_LOG                 a file that gets the name of each such call
// FAULT_TRACE               a file that gets each launch, copy and wait: see trace.cpp
// FAULT_SOURCES             a folder that gets each kernel source, with its build options in a comment on top

#include "parts.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <tuple>

namespace {

cl_icd_dispatch real;
cl_icd_dispatch layer;

bool fails(const std::string& call) {
    static std::atomic<int> calls = 0;
    if (!setting("FAULT_LOG").empty()) std::ofstream(setting("FAULT_LOG"), std::ios::app) << call << '\n';
    if (call != setting("FAULT_CALL")) return false;
    const std::string chosen = setting("FAULT_NUMBER");
    const int number = ++calls;
    return chosen.ends_with('+') ? number >= std::stoi(chosen) : std::to_string(number) == chosen;
}

// For a function that returns a status, and for one that returns an object and has the status as its last parameter.
#define FAIL_STATUS(call, status)                                                                                      \
    layer.call = [](auto... arguments) -> cl_int { return fails(#call) ? (status) : real.call(arguments...); }
#define FAIL_OBJECT(call, status)                                                                                      \
    layer.call = [](auto... arguments) {                                                                               \
        return fails(#call) ? refuse<decltype(real.call(arguments...))>(status, arguments...)                          \
                            : real.call(arguments...);                                                                 \
    }

template <class Object, class... Arguments>
Object refuse(cl_int status, Arguments... arguments) {
    if (cl_int* const last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...))) *last = status;
    return nullptr;
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** texts, const size_t* sizes,
                          cl_int* status) {
    std::string source(texts[0], sizes[0]);
    const std::string from = setting("FAULT_REPLACE");
    const std::string to = setting("FAULT_WITH");
    for (std::size_t at = 0; !from.empty() && (at = source.find(from, at)) != std::string::npos; at += to.size())
        source.replace(at, from.size(), to);
    if (fails("clCreateProgramWithSource")) return refuse<cl_program>(CL_OUT_OF_HOST_MEMORY, status);
    const char* text = source.c_str();
    return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* user) {
    if (const std::string folder = setting("FAULT_SOURCES"); !folder.empty()) {
        std::size_t size = 0;
        real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
        std::string source(size, '\0');
        real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
        std::ofstream(folder + "/" + std::to_string(std::hash<std::string>()(source)) + ".cl")
            << "// " << options << '\n'
            << source.c_str();
    }
    if (fails("clBuildProgram")) return CL_OUT_OF_HOST_MEMORY;
    return real.clBuildProgram(program, count, devices, options, notify, user);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_out) {
    const cl_int status = real.clGetDeviceInfo(device, name, size, value, size_out);
    if (status != CL_SUCCESS || value == nullptr) return status;
    const auto is = [](std::string_view word) { return setting("FAULT_DEVICE").find(word) != std::string::npos; };
    static const cl_device_id first = device;
    if (is("first-only") && device != first) return status;
    if (is("approximate-divide") && name == CL_DEVICE_SINGLE_FP_CONFIG)
        *static_cast<cl_device_fp_config*>(value) &= ~cl_device_fp_config{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT};
    if (is("132-units") && name == CL_DEVICE_MAX_COMPUTE_UNITS) *static_cast<cl_uint*>(value) = 132;
    if (is("gpu") && name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (is("gpu") && name == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
    if (is("no-doubles") && name == CL_DEVICE_DOUBLE_FP_CONFIG) *static_cast<cl_device_fp_config*>(value) = 0;
    if (is("small-buffers") && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *static_cast<cl_ulong*>(value) = 256 << 10;
    if (is("small-memory") && (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE || name == CL_DEVICE_GLOBAL_MEM_SIZE))
        *static_cast<cl_ulong*>(value) = 64 << 20;
    return status;
}

using ContextCallback = void (*)(const char*, const void*, size_t, void*);

/// Of the newest context.
struct {
    std::atomic<ContextCallback> function;
    std::atomic<void*> user;
} callback;
std::atomic<cl_context> dead_context;

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ContextCallback notify, void* user, cl_int* status) {
    if (fails("clCreateContext")) return refuse<cl_context>(CL_OUT_OF_HOST_MEMORY, status);
    callback.function = notify;
    callback.user = user;
    cl_context context = real.clCreateContext(properties, count, devices, notify, user, status);
    if (context == dead_context) dead_context = nullptr;  // a new one at the old address
    return context;
}

/// Each launch counts as a command. Once the chosen one is queued, every later event of its context reports the
/// failure.
void fail_commands() {
    layer.clEnqueueNDRangeKernel = [](cl_command_queue queue, auto... arguments) -> cl_int {
        if (fails("clEnqueueNDRangeKernel")) return CL_OUT_OF_RESOURCES;
        if (setting("FAULT_CALL") == "crash" && fails("crash")) std::raise(SIGKILL);
        if (setting("FAULT_CALL") == "hang" && fails("hang")) pause();
        if (fails("command")) {
            cl_context context = nullptr;
            real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), &context, nullptr);
            dead_context = context;
            if (const ContextCallback notify = callback.function)
                notify("the card fell off the bus", nullptr, 0, callback.user);
        }
        return real.clEnqueueNDRangeKernel(queue, arguments...);
    };
    layer.clGetEventInfo = [](cl_event event, cl_event_info name, size_t size, void* value, size_t* size_out) {
        const cl_int status = real.clGetEventInfo(event, name, size, value, size_out);
        cl_context context = nullptr;
        real.clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(void*), &context, nullptr);
        if (context == dead_context && name == CL_EVENT_COMMAND_EXECUTION_STATUS)
            *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
        return status;
    };
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*size*/, void* param_value, size_t* param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (param_value != nullptr) *static_cast<cl_layer_api_version*>(param_value) = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof real / sizeof(void*));
    std::memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void*));
    add_profile(real);
    if (!setting("FAULT_WATCHDOG").empty()) add_watchdog(real);
    layer = real;
    FAIL_OBJECT(clCreateCommandQueue, CL_OUT_OF_HOST_MEMORY);
    FAIL_OBJECT(clCreateBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    FAIL_OBJECT(clCreateKernel, CL_OUT_OF_HOST_MEMORY);
    FAIL_OBJECT(clEnqueueMapBuffer, CL_MAP_FAILURE);
    FAIL_STATUS(clEnqueueReadBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueWriteBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueCopyBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueFillBuffer, CL_OUT_OF_RESOURCES);
    fail_commands();
    layer.clCreateContext = create_context;
    layer.clBuildProgram = build_program;
    layer.clCreateProgramWithSource = create_program;
    layer.clGetDeviceInfo = device_info;
    if (!setting("FAULT_TRACE").empty()) add_tracing(layer);
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
