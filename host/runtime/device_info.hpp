#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime {

enum class DeviceType { cpu, gpu, accelerator, other };

std::string_view to_string(DeviceType type);

/// What a device says of one floating-point type.
struct FloatSupport {
    bool available = false;
    bool denormals = false;
    bool fma = false;                ///< in hardware, so that it is also fast
    bool exact_divide_sqrt = false;  ///< correctly rounded
    unsigned slowdown = 1;           ///< times slower than float, if 4 or more; known once the device is open
    bool is_sound = true;            ///< unless opening the device has shown wrong results, denormals apart

    /// Whether the driver's own arithmetic gives the promised bits. If not, the type is emulated.
    [[nodiscard]] bool is_exact() const { return available && is_sound && denormals; }
};

/// About how many times as long an operation on emulated reals takes as one on floats.
constexpr unsigned emulation_slowdown = 64;

/// The facts about a device, read once.
struct DeviceInfo {
    std::size_t index = 0;  ///< the place in the list of all platforms' devices
    std::size_t platform_index = 0;
    std::string name, vendor, platform, platform_version, driver, version, language_version;
    std::vector<std::string> identities;  ///< PCI address and UUID, if known: equal for one GPU under two drivers
    DeviceType type = DeviceType::other;
    std::uint32_t compute_units = 0;
    std::uint32_t clock_mhz = 0;
    std::uint32_t vector_bytes = 0;  ///< the size of a native vector register
    std::uint64_t global_memory_bytes = 0;
    std::uint64_t max_buffer_bytes = 0;
    std::uint64_t local_memory_bytes = 0;
    std::size_t max_group_size = 0;
    std::array<std::size_t, 2> max_group_sides{};
    bool shares_host_memory = false;
    bool has_wide_atomics = false;  ///< on 64-bit integers
    FloatSupport fp32, fp64;
    std::string unusable;  ///< why kernels cannot run here; empty if they can
    void* id = nullptr;    ///< the cl_device_id

    /// By how much emulation slows work that has floats, or doubles.
    [[nodiscard]] unsigned slowdown(bool floats, bool doubles) const {
        return (floats && !fp32.is_exact()) || (doubles && !fp64.is_exact()) ? emulation_slowdown : 1;
    }
};

/// Every device of every platform, and what went wrong with the platforms that gave an error.
struct Inventory {
    std::vector<DeviceInfo> devices;
    std::vector<std::string> platforms;  ///< their names, also of platforms that have no device
    std::vector<std::string> problems;
};

Inventory discover_devices();

}  // namespace lockstep::runtime
