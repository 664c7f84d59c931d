// An OpenCL driver that can only be listed. The name that its file is copied to says how it behaves:
// crashing, hanging, failing, rusticl (no device), clover (OpenCL 1.1), or anything else for a GPU that cannot be
// opened.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>

namespace {

cl_icd_dispatch dispatch;

/// The loader finds the dispatch table at the start of every object.
struct Object {
    cl_icd_dispatch* table = &dispatch;
} platform, device;

bool named(const char* word) {
    Dl_info self{};
    dladdr(&dispatch, &self);
    return std::strstr(std::strrchr(self.dli_fname, '/'), word) != nullptr;
}

cl_int answer(const void* bytes, size_t length, size_t size, void* value, size_t* size_out) {
    if (value != nullptr && size < length) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, bytes, length);
    if (size_out != nullptr) *size_out = length;
    return CL_SUCCESS;
}

cl_int answer(const char* text, size_t size, void* value, size_t* size_out) {
    return answer(text, std::strlen(text) + 1, size, value, size_out);
}

const char* version() {
    return named("clover") ? "OpenCL 1.1 Mesa" : "OpenCL 1.2 Fake";
}

cl_int platform_info(cl_platform_id /*platform*/, cl_platform_info name, size_t size, void* value, size_t* size_out) {
    if (name == CL_PLATFORM_EXTENSIONS) return answer("cl_khr_icd", size, value, size_out);
    if (name == CL_PLATFORM_VERSION) return answer(version(), size, value, size_out);
    return answer(named("rusticl") ? "rusticl" : named("clover") ? "Clover" : "Fake", size, value, size_out);
}

/// As when two threads crash at once under LLVM's handler, which the first of them uses up.
void crash() {
    struct sigaction once {};
    once.sa_handler = [](int /*signal*/) {};
    once.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGSEGV, &once, nullptr);
    std::raise(SIGSEGV);
    std::raise(SIGSEGV);
}

cl_int device_ids(cl_platform_id /*platform*/, cl_device_type /*type*/, cl_uint /*room*/, cl_device_id* ids,
                  cl_uint* count) {
    if (named("crashing")) crash();
    while (named("hanging")) pause();
    if (named("failing")) return CL_OUT_OF_HOST_MEMORY;
    if (named("rusticl")) return CL_DEVICE_NOT_FOUND;
    if (ids != nullptr) ids[0] = reinterpret_cast<cl_device_id>(&device);
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
}

cl_int device_info(cl_device_id /*device*/, cl_device_info name, size_t size, void* value, size_t* size_out) {
    const auto constant = [&](auto number) { return answer(&number, sizeof number, size, value, size_out); };
    switch (name) {
    case CL_DEVICE_NAME: return answer("Paper GPU", size, value, size_out);
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
    case CL_DEVICE_VERSION: return answer(version(), size, value, size_out);
    case CL_DEVICE_EXTENSIONS: return answer("cl_khr_device_uuid", size, value, size_out);
    case CL_DEVICE_UUID_KHR: return answer("0123456789abcdef", CL_UUID_SIZE_KHR, size, value, size_out);
    case CL_DEVICE_TYPE: return constant(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_PLATFORM: return constant(reinterpret_cast<std::uintptr_t>(&platform));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return constant(size_t{1});
    default: break;
    }
    const cl_ulong one = 1;
    return answer(&one, std::min(size, sizeof one), size, value, size_out);
}

cl_int platform_ids(cl_uint /*room*/, cl_platform_id* ids, cl_uint* count) {
    dispatch.clGetPlatformInfo = platform_info;
    dispatch.clGetDeviceIDs = device_ids;
    dispatch.clGetDeviceInfo = device_info;
    dispatch.clRetainDevice = dispatch.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
    dispatch.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) -> cl_context {
        *status = CL_DEVICE_NOT_AVAILABLE;
        return nullptr;
    };
    if (ids != nullptr) ids[0] = reinterpret_cast<cl_platform_id>(&platform);
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* func_name) {
    if (std::strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(platform_ids);
    return std::strcmp(func_name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(platform_info) : nullptr;
}
