// An OpenCL layer (OPENCL_LAYERS) that makes the driver under it fail, lie or tell. The environment steers it:
//
// FAULT_CALL, FAULT_NUMBER  that call of that function fails, counting from 1. "command" makes a queued one fail.
// FAULT_REPLACE, FAULT_WITH every kernel source has the first text replaced by the second
// FAULT_DEVICE              words from: gpu (with its own memory), no-doubles, small-buffers (256 KiB)
// FAULT_LOG                 a file that gets the name of each such call
// FAULT_SOURCES             a folder that gets each kernel source

#include <CL/cl_layer.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <tuple>

namespace {

cl_icd_dispatch real;
cl_icd_dispatch layer;

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool fails(const std::string& call) {
    static std::atomic<int> calls = 0;
    if (!setting("FAULT_LOG").empty()) std::ofstream(setting("FAULT_LOG"), std::ios::app) << call << '\n';
    return call == setting("FAULT_CALL") && std::to_string(++calls) == setting("FAULT_NUMBER");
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
    if (!setting("FAULT_SOURCES").empty())
        std::ofstream(setting("FAULT_SOURCES") + "/" + std::to_string(std::hash<std::string>()(source)) + ".cl")
            << source;
    if (fails("clCreateProgramWithSource")) return refuse<cl_program>(CL_OUT_OF_HOST_MEMORY, status);
    const char* text = source.c_str();
    return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_out) {
    const cl_int status = real.clGetDeviceInfo(device, name, size, value, size_out);
    if (status != CL_SUCCESS || value == nullptr) return status;
    const auto is = [](std::string_view word) { return setting("FAULT_DEVICE").find(word) != std::string::npos; };
    if (is("gpu") && name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (is("gpu") && name == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
    if (is("no-doubles") && name == CL_DEVICE_DOUBLE_FP_CONFIG) *static_cast<cl_device_fp_config*>(value) = 0;
    if (is("small-buffers") && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *static_cast<cl_ulong*>(value) = 256 << 10;
    return status;
}

/// Each launch counts as a command. Once the chosen one is queued, every later event reports its failure.
void fail_commands() {
    static bool failed = false;
    layer.clEnqueueNDRangeKernel = [](auto... arguments) -> cl_int {
        if (fails("clEnqueueNDRangeKernel")) return CL_OUT_OF_RESOURCES;
        failed = fails("command") || failed;
        return real.clEnqueueNDRangeKernel(arguments...);
    };
    layer.clGetEventInfo = [](cl_event event, cl_event_info name, size_t size, void* value, size_t* size_out) {
        const cl_int status = real.clGetEventInfo(event, name, size, value, size_out);
        if (failed && name == CL_EVENT_COMMAND_EXECUTION_STATUS) *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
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
    layer = real;
    FAIL_OBJECT(clCreateContext, CL_OUT_OF_HOST_MEMORY);
    FAIL_OBJECT(clCreateCommandQueue, CL_OUT_OF_HOST_MEMORY);
    FAIL_OBJECT(clCreateBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    FAIL_OBJECT(clCreateKernel, CL_OUT_OF_HOST_MEMORY);
    FAIL_OBJECT(clEnqueueMapBuffer, CL_MAP_FAILURE);
    FAIL_STATUS(clBuildProgram, CL_OUT_OF_HOST_MEMORY);
    FAIL_STATUS(clEnqueueReadBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueWriteBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueCopyBuffer, CL_OUT_OF_RESOURCES);
    FAIL_STATUS(clEnqueueFillBuffer, CL_OUT_OF_RESOURCES);
    fail_commands();
    layer.clCreateProgramWithSource = create_program;
    layer.clGetDeviceInfo = device_info;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
