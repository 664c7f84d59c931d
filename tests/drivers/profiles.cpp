// The part of the fault layer that answers as a vendor's GPU driver does, and refuses what that refuses. PoCL still
// computes. Where a driver's answer is not known, the profile gives the worse one.

#include "parts.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
#include <string_view>

namespace {

/// What becomes of a kernel whose reqd_work_group_size is above the limits that the driver reports.
enum class LargeGroups { run, fail_to_launch, fail_to_build };

struct Profile {
    std::string_view word;
    cl_uint compute_units;
    size_t device_group, kernel_group, side;  ///< the limits on a work-group that it reports
    LargeGroups large_groups;
    cl_ulong local_bytes, global_bytes;
    bool shares_memory = false, has_doubles = true;
    bool allocates_late = false;  ///< at a buffer's first use, and not in clCreateBuffer
};

constexpr cl_ulong kib = 1 << 10, gib = 1 << 30;
constexpr size_t largest_group = 1024, most_rows_of_groups = 65'535;
constexpr std::array profiles{
    // ROCm reports its preferred size as the largest (ROCm/clr, cl_device.cpp).
    Profile{"amd", 40, 256, 256, 1024, LargeGroups::run, 64 * kib, 8 * gib},
    // RTX cards report 256 for each kernel (Syncleus/aparapi#171), and may or may not run more.
    Profile{"nvidia", 68, 1024, 256, 1024, LargeGroups::fail_to_launch, 48 * kib, 8 * gib, false, true, true},
    Profile{"integrated", 24, 256, 256, 256, LargeGroups::fail_to_build, 64 * kib, 4 * gib, true},
    // Intel counts each EU as a compute unit.
    Profile{"arc", 512, 1024, 1024, 1024, LargeGroups::fail_to_build, 64 * kib, 8 * gib, false, false},
};

cl_icd_dispatch real;
Profile profile;

template <class T>
void answer(void* value, const T& given) {
    std::memcpy(value, &given, sizeof given);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_out) {
    const cl_int status = real.clGetDeviceInfo(device, name, size, value, size_out);
    if (status != CL_SUCCESS || value == nullptr) return status;
    const auto at_most = [&](cl_ulong most) { answer(value, std::min(most, *static_cast<cl_ulong*>(value))); };
    switch (name) {
    case CL_DEVICE_TYPE: answer<cl_device_type>(value, CL_DEVICE_TYPE_GPU); break;
    case CL_DEVICE_MAX_COMPUTE_UNITS: answer(value, profile.compute_units); break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: answer(value, profile.device_group); break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: answer(value, std::array{profile.side, profile.side, profile.side}); break;
    case CL_DEVICE_LOCAL_MEM_SIZE: answer(value, profile.local_bytes); break;
    case CL_DEVICE_GLOBAL_MEM_SIZE: at_most(profile.global_bytes); break;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: at_most(profile.global_bytes / 4); break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY: answer<cl_bool>(value, profile.shares_memory ? CL_TRUE : CL_FALSE); break;
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: answer<cl_uint>(value, 1); break;
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        if (!profile.has_doubles) answer<cl_device_fp_config>(value, 0);
        break;
    case CL_DEVICE_EXTENSIONS:
        if (char* const found = std::strstr(static_cast<char*>(value), "cl_khr_fp64"); found && !profile.has_doubles)
            std::fill_n(found, std::strlen("cl_khr_fp64"), ' ');
        break;
    default: break;
    }
    return status;
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size, void* value,
                  size_t* size_out) {
    const cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_out);
    if (status == CL_SUCCESS && value != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE)
        answer(value, profile.kernel_group);
    return status;
}

/// 0 for a kernel without the attribute.
size_t required_group(cl_kernel kernel) {
    std::array<size_t, 3> sides{};
    real.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sides, sides.data(),
                                  nullptr);
    return sides[0] * sides[1] * sides[2];
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* user) {
    cl_int status = real.clBuildProgram(program, count, devices, options, notify, user);
    std::array<cl_kernel, 64> kernels{};
    if (status != CL_SUCCESS || profile.large_groups != LargeGroups::fail_to_build) return status;
    real.clCreateKernelsInProgram(program, kernels.size(), kernels.data(), nullptr);
    for (cl_kernel kernel : kernels) {
        if (kernel == nullptr) break;
        if (required_group(kernel) > profile.device_group) status = CL_BUILD_PROGRAM_FAILURE;
        real.clReleaseKernel(kernel);
    }
    return status;
}

/// The buffers that exist, and which of them have their memory.
class Heap {
public:
    /// False if the buffer needs memory now, and there is none.
    bool add(cl_mem buffer, size_t bytes) {
        const std::scoped_lock lock(mutex_);
        buffers_[buffer] = {bytes};
        return profile.allocates_late || allocate(buffer);
    }

    /// Gives a buffer its memory, unless it has that already.
    bool allocate(cl_mem buffer) {
        const std::scoped_lock lock(mutex_);
        const auto found = buffers_.find(buffer);
        if (found == buffers_.end() || found->second.is_allocated) return true;
        if (found->second.bytes > free_) return false;
        free_ -= found->second.bytes;
        return found->second.is_allocated = true;
    }

    bool has(cl_mem buffer) {
        const std::scoped_lock lock(mutex_);
        return buffers_.contains(buffer);
    }

    void remove(cl_mem buffer) {
        const std::scoped_lock lock(mutex_);
        if (const Entry entry = buffers_[buffer]; entry.is_allocated) free_ += entry.bytes;
        buffers_.erase(buffer);
    }

    void note_argument(cl_kernel kernel, cl_uint place, cl_mem buffer) {
        const std::scoped_lock lock(mutex_);
        if (place == 0) arguments_[kernel].clear();
        arguments_[kernel][place] = buffer;
    }

    bool allocate_arguments(cl_kernel kernel) {
        const std::scoped_lock lock(mutex_);
        return std::ranges::all_of(arguments_[kernel], [&](const auto& each) { return allocate(each.second); });
    }

private:
    struct Entry {
        size_t bytes = 0;
        bool is_allocated = false;
    };

    std::recursive_mutex mutex_;
    size_t free_ = setting("FAULT_MEMORY").empty() ? profile.global_bytes : std::stoull(setting("FAULT_MEMORY"));
    std::map<cl_mem, Entry> buffers_;
    std::map<cl_kernel, std::map<cl_uint, cl_mem>> arguments_;  ///< a number is a buffer that does not exist
};

Heap& heap() {
    static auto* const one = new Heap;  // the driver is still called while the program exits
    return *one;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
    cl_mem buffer = real.clCreateBuffer(context, flags, bytes, host, status);
    const bool is_the_hosts = !profile.shares_memory && (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
    if (buffer == nullptr || is_the_hosts) return buffer;
    real.clSetMemObjectDestructorCallback(
        buffer, [](cl_mem freed, void* /*user*/) { heap().remove(freed); }, nullptr);
    if (heap().add(buffer, bytes)) return buffer;
    real.clReleaseMemObject(buffer);
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
}

cl_int set_argument(cl_kernel kernel, cl_uint place, size_t bytes, const void* value) {
    cl_mem buffer = nullptr;
    if (bytes == sizeof(void*) && value != nullptr) std::memcpy(&buffer, value, bytes);
    if (heap().has(buffer)) {
        cl_context own = nullptr, kernels = nullptr;
        real.clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(void*), &own, nullptr);
        real.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(void*), &kernels, nullptr);
        if (own != kernels) return CL_INVALID_MEM_OBJECT;
    }
    heap().note_argument(kernel, place, buffer);
    return real.clSetKernelArg(kernel, place, bytes, value);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset, const size_t* items,
              const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
    size_t together = 1;
    for (cl_uint axis = 0; axis < rank; ++axis) {
        together *= group[axis];
        if (axis > 0 && items[axis] / group[axis] > most_rows_of_groups) return CL_INVALID_GLOBAL_WORK_SIZE;
    }
    const bool may_be_large = profile.large_groups == LargeGroups::run && required_group(kernel) != 0;
    if (together > (may_be_large ? largest_group : profile.kernel_group)) return CL_INVALID_WORK_GROUP_SIZE;
    cl_ulong local_bytes = 0;
    real.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, nullptr);
    if (local_bytes > profile.local_bytes) return CL_OUT_OF_RESOURCES;
    if (!heap().allocate_arguments(kernel)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, waits, list, event);
}

// For a command whose first parameters are the queue and a buffer.
#define NEEDS_MEMORY(call)                                                                                             \
    table.call = [](cl_command_queue queue, cl_mem buffer, auto... rest) -> cl_int {                                   \
        return heap().allocate(buffer) ? real.call(queue, buffer, rest...) : CL_MEM_OBJECT_ALLOCATION_FAILURE;         \
    }

void allocate_at_first_use(cl_icd_dispatch& table) {
    NEEDS_MEMORY(clEnqueueReadBuffer);
    NEEDS_MEMORY(clEnqueueWriteBuffer);
    NEEDS_MEMORY(clEnqueueFillBuffer);
    table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, auto... rest) -> cl_int {
        const bool fits = heap().allocate(from) && heap().allocate(to);
        return fits ? real.clEnqueueCopyBuffer(queue, from, to, rest...) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    };
}

}  // namespace

void add_profile(cl_icd_dispatch& table) {
    std::istringstream words(setting("FAULT_DEVICE"));
    for (std::string word; words >> word;)
        if (const auto* const found = std::ranges::find(profiles, word, &Profile::word); found != profiles.end())
            profile = *found;
    if (profile.word.empty()) return;
    real = table;
    table.clGetDeviceInfo = device_info;
    table.clGetKernelWorkGroupInfo = group_info;
    table.clBuildProgram = build_program;
    table.clCreateBuffer = create_buffer;
    table.clSetKernelArg = set_argument;
    table.clEnqueueNDRangeKernel = launch;
    if (profile.allocates_late) allocate_at_first_use(table);
}
