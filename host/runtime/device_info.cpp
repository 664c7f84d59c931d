#include "runtime/device_info.hpp"

#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/opencl.hpp"

#include <fmt/format.h>

namespace lockstep::runtime {
namespace {

/// Drivers pad their strings with spaces and NULs.
std::string cleaned(const std::string& text) {
    return std::string(io::trim(std::string_view(text).substr(0, text.find('\0'))));
}

DeviceType type_of(cl_device_type bits) {
    if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;  // first, because a simulator sets every bit
    if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
    return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::accelerator : DeviceType::other;
}

FloatSupport float_support(cl_device_fp_config bits) {
    return {.available = bits != 0,
            .denormals = (bits & CL_FP_DENORM) != 0,
            .fma = (bits & CL_FP_FMA) != 0,
            .exact_divide_sqrt = (bits & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0};
}

std::vector<std::string> identities_of(const cl::Device& device, const std::string& extensions) {
    const auto query = [&](const char* extension, cl_device_info name, auto& value) {
        return extensions.find(extension) != std::string::npos &&
               clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
    };
    std::vector<std::string> found;
    if (cl_device_pci_bus_info_khr pci{}; query("cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR, pci))
        found.push_back(
            fmt::format("PCI {:04x}:{:02x}:{:02x}.{}", pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function));
    if (std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{}; query("cl_khr_device_uuid", CL_DEVICE_UUID_KHR, uuid))
        found.push_back(fmt::format("UUID {:02x}", fmt::join(uuid, "")));
    return found;
}

std::string why_unusable(const cl::Device& device, const DeviceInfo& info) {
    if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "its driver reports it as unavailable";
    if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "its driver has no compiler";
    if (info.version.starts_with("OpenCL 1.0") || info.version.starts_with("OpenCL 1.1"))
        return "its driver is older than OpenCL 1.2";
    if (device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_FALSE) return "it is big-endian";
    return {};
}

DeviceInfo read_facts(const cl::Platform& platform, const cl::Device& device) {
    const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
    const auto sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    DeviceInfo info{
        .name = cleaned(device.getInfo<CL_DEVICE_NAME>()),
        .vendor = cleaned(device.getInfo<CL_DEVICE_VENDOR>()),
        .platform = cleaned(platform.getInfo<CL_PLATFORM_NAME>()),
        .platform_version = cleaned(platform.getInfo<CL_PLATFORM_VERSION>()),
        .driver = cleaned(device.getInfo<CL_DRIVER_VERSION>()),
        .version = cleaned(device.getInfo<CL_DEVICE_VERSION>()),
        .language_version = cleaned(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>()),
        .identities = identities_of(device, extensions),
        .type = type_of(device.getInfo<CL_DEVICE_TYPE>()),
        .compute_units = std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
        .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
        .vector_bytes = 4 * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(),
        .global_memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
        .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
        .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
        .max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
        .max_group_sides = {sides.empty() ? 1 : sides[0], sides.size() < 2 ? 1 : sides[1]},
        .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE,
        .has_wide_atomics = extensions.find("cl_khr_int64_base_atomics") != std::string::npos,
        .fp32 = float_support(device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>()),
        .id = device(),
    };
    if (extensions.find("cl_khr_fp64") != std::string::npos) {
        info.fp64 = float_support(device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>());
        info.fp64.exact_divide_sqrt = true;  // the standard demands it of doubles, and has no flag for it
    }
    info.unusable = why_unusable(device, info);
    return info;
}

void add_platform(Inventory& inventory, const cl::Platform& platform, std::size_t number) {
    std::string name = fmt::format("platform {}", number);
    std::vector<cl::Device> devices;
    try {
        inventory.platforms.push_back(cleaned(platform.getInfo<CL_PLATFORM_NAME>()));
        name = fmt::format("platform \"{}\"", inventory.platforms.back());
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    } catch (const cl::Error& error) {
        if (error.err() != CL_DEVICE_NOT_FOUND) inventory.problems.push_back(name + ": " + describe(error));
    }
    for (const cl::Device& device : devices) {
        try {
            inventory.devices.push_back(read_facts(platform, device));
            inventory.devices.back().index = inventory.devices.size() - 1;
            inventory.devices.back().platform_index = number;
        } catch (const cl::Error& error) {
            inventory.problems.push_back("a device of " + name + ": " + describe(error));
        }
    }
}

}  // namespace

std::string_view to_string(DeviceType type) {
    switch (type) {
    case DeviceType::cpu: return "cpu";
    case DeviceType::gpu: return "gpu";
    case DeviceType::accelerator: return "accelerator";
    case DeviceType::other: break;
    }
    return "other";
}

Inventory discover_devices() {
    Inventory inventory;
    if (!os::has_opencl_loader()) return inventory;
    std::vector<cl::Platform> platforms;
    try {
        cl::Platform::get(&platforms);
    } catch (const cl::Error& error) {
        if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) inventory.problems.push_back(describe(error));
    }
    for (std::size_t i = 0; i < platforms.size(); ++i) add_platform(inventory, platforms[i], i);
    return inventory;
}

}  // namespace lockstep::runtime
