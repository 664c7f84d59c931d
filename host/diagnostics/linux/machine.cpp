#include "diagnostics/machine.hpp"

#include "diagnostics/linux/folders.hpp"
#include "io/input_file.hpp"
#include "io/mapped_file.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "os/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lockstep::diagnostics {
namespace {

namespace fs = std::filesystem;
using Severity = Finding::Severity;

struct Vendor {
    std::string_view name, pci_id, in_device_vendor, library, icd_file, install, in_container;
};

constexpr std::array vendors{
    Vendor{"NVIDIA", "0x10de", "nvidia", "libnvidia-opencl.so.1", "nvidia.icd",
           "install NVIDIA's own driver with its OpenCL part (Debian: nvidia-driver and nvidia-opencl-icd), and reboot",
           "start the container with --gpus all and NVIDIA_DRIVER_CAPABILITIES=compute,utility"},
    Vendor{"AMD", "0x1002", "advanced micro", "libamdocl64.so", "amdocl64.icd",
           "install ROCm's OpenCL runtime (rocm-opencl-runtime), or Mesa 23.1 or later (mesa-opencl-icd) and set "
           "RUSTICL_ENABLE=radeonsi",
           "start the container with --device /dev/kfd --device /dev/dri, and install ROCm's OpenCL runtime in it"},
    Vendor{"Intel", "0x8086", "intel", "libigdrcl.so", "intel.icd",
           "install Intel's compute runtime (intel-opencl-icd)",
           "start the container with --device /dev/dri, and install intel-opencl-icd in it"},
};

constexpr std::array library_folders{"usr/lib/x86_64-linux-gnu",
                                     "usr/lib/aarch64-linux-gnu",
                                     "usr/lib64",
                                     "usr/lib",
                                     "usr/local/lib",
                                     "usr/local/nvidia/lib64",
                                     "opt/rocm/lib",
                                     "opt/rocm/opencl/lib"};

bool is_there(const fs::path& path) {
    std::error_code unknown;
    return fs::exists(path, unknown);
}

/// Not the opposite of `is_there`: a file in a folder that may not be searched is neither.
bool is_absent(const fs::path& path) {
    std::error_code unknown;
    return fs::status(path, unknown).type() == fs::file_type::not_found;
}

bool contains(std::string_view text, std::string_view part) {
    return io::lower_case(text).find(part) != std::string::npos;
}

std::string text_of(const fs::path& path) {
    try {
        return std::string(io::trim(io::read_file(path, std::size_t{1} << 20)));
    } catch (const Error&) {
        return {};
    }
}

class Examiner {
public:
    Examiner(fs::path root, const DriverSurvey& drivers, Findings& findings)
        : root_(std::move(root)), drivers_(drivers), findings_(findings),
          in_container_(is_there(root_ / ".dockerenv") || is_there(root_ / "run/.containerenv") ||
                        is_there(root_ / ".singularity.d")),
          in_wsl_(contains(text_of(root_ / "proc/version"), "microsoft")) {}

    void run() {
        cards_ = list("sys/bus/pci/devices");
        for (const Vendor& vendor : vendors) {
            if (offers_gpu(vendor) || find_unregistered_library(vendor)) continue;
            find_gpu_without_driver(vendor);
        }
        check_device_files();
        if (std::ranges::any_of(drivers_.devices, &ProbedDevice::gpu)) return;
        if (in_wsl_) {
            warn("this is WSL, where NVIDIA offers CUDA but no OpenCL, and no GPU was found",
                 "use native Linux for an NVIDIA GPU; for an Intel one install intel-opencl-icd; or run on the CPU "
                 "with pocl-opencl-icd");
        } else if (in_container_ && !explained_) {
            findings_.push_back({Severity::info, "this is a container, and no GPU is passed into it",
                                 "if the host has one, start it with --gpus all (NVIDIA) or --device /dev/dri (Intel; "
                                 "AMD also /dev/kfd)"});
        }
    }

private:
    void warn(std::string message, std::string_view fix) {
        findings_.push_back({Severity::warning, std::move(message), std::string(fix)});
        explained_ = true;
    }

    std::vector<fs::path> list(const char* folder) {
        const auto entries = entries_of(root_ / folder, Severity::warning, findings_);
        explained_ = explained_ || !entries;
        return entries.value_or(std::vector<fs::path>());
    }

    [[nodiscard]] bool offers_gpu(const Vendor& vendor) const {
        return std::ranges::any_of(drivers_.devices, [&](const ProbedDevice& device) {
            return device.gpu && (contains(device.vendor, vendor.in_device_vendor) ||
                                  contains(device.vendor, io::lower_case(vendor.name)));
        });
    }

    [[nodiscard]] bool registered(const Vendor& vendor) const {
        return std::ranges::any_of(drivers_.libraries, [&](std::string_view library) {
            return library.find(vendor.library.substr(0, vendor.library.find('.'))) != std::string_view::npos;
        });
    }

    bool find_unregistered_library(const Vendor& vendor) {
        if (registered(vendor)) return false;
        for (const char* folder : library_folders) {
            for (const fs::path& place :
                 {fs::path(folder) / vendor.library, fs::path(folder) / "intel-opencl" / vendor.library}) {
                if (!is_there(root_ / place)) continue;
                warn(fmt::format("{}'s driver /{} is installed, but no .icd file in use names it", vendor.name,
                                 place.string()),
                     fmt::format("as root: mkdir -p /etc/OpenCL/vendors && echo /{} > /etc/OpenCL/vendors/{}",
                                 place.string(), vendor.icd_file));
                return true;
            }
        }
        return false;
    }

    void find_gpu_without_driver(const Vendor& vendor) {
        for (const fs::path& card : cards_) {
            const std::string kind = text_of(card / "class");
            const bool computes = kind.starts_with("0x03") || (kind.starts_with("0x12") && vendor.name == "AMD");
            if (!computes || text_of(card / "vendor") != vendor.pci_id) continue;
            std::error_code ignored;
            const std::string module = fs::read_symlink(card / "driver", ignored).filename().string();
            warn(fmt::format("the {} GPU at {} has no working OpenCL driver{} (its kernel driver is {})", vendor.name,
                             card.filename().string(), in_container_ ? " in this container" : "",
                             module.empty() ? "not loaded" : module),
                 in_container_ ? vendor.in_container : vendor.install);
            if (vendor.name == "NVIDIA" && is_there(root_ / "dev/nvidiactl") && is_absent(root_ / "dev/nvidia-uvm"))
                warn("NVIDIA's OpenCL needs /dev/nvidia-uvm, which does not exist",
                     "run nvidia-modprobe -u -c=0 on the host");
            if (vendor.name == "AMD" && registered(vendor) && is_absent(root_ / "dev/kfd"))
                warn("ROCm's driver needs /dev/kfd, which does not exist",
                     in_container_ ? vendor.in_container : "load the amdgpu kernel module");
            return;
        }
    }

    void check_device_files() {
        std::vector<fs::path> files = list("dev/dri");
        std::erase_if(files, [](const fs::path& file) { return !file.filename().string().starts_with("renderD"); });
        files.insert(files.end(), {root_ / "dev/kfd", root_ / "dev/nvidiactl"});
        for (const fs::path& file : files) {
            if (is_absent(file) || !os::access_error(file, os::Access::read_and_write)) continue;
            warn(fmt::format("this user may not open /{}, so its GPU stays hidden",
                             file.lexically_relative(root_).string()),
                 "join the group that owns it (sudo usermod -aG render,video $USER), and log in again");
        }
    }

    fs::path root_;
    const DriverSurvey& drivers_;
    Findings& findings_;
    std::vector<fs::path> cards_;
    bool in_container_, in_wsl_;
    bool explained_ = false;
};

}  // namespace

const SystemHabits habits{
    .install_a_driver = "install your GPU's OpenCL driver or, to run on the CPU, pocl-opencl-icd",
    .choose_one_driver = "choose one driver with OCL_ICD_VENDORS=/etc/OpenCL/vendors/NAME.icd, or remove the others",
    .loader_hides_drivers = true};

std::optional<std::vector<fs::path>> entries_of(const fs::path& folder, Severity severity, Findings& findings) {
    std::vector<fs::path> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure))
        paths.push_back(entry->path());
    if (failure && !is_absent(folder)) {
        findings.push_back(
            {severity, fmt::format("cannot read the folder {}: {}", folder.string(), failure.message()),
             fmt::format("as root, let every user read it and the folders above it: chmod a+rx {}", folder.string())});
        return std::nullopt;
    }
    std::ranges::sort(paths);
    return paths;
}

void examine_machine(const fs::path& root, const DriverSurvey& drivers, Findings& findings) {
    Examiner(root, drivers, findings).run();
}

Loader find_loader() {
    constexpr std::string_view usual = "/etc/OpenCL/vendors", end = "/OpenCL/vendors";
    const std::filesystem::path library = os::Library::defining("clGetPlatformIDs");
    if (library.empty()) return {{}, usual};
    // No loader has a call that tells its folder, so this looks for the text in its file.
    const io::SharedBytes file = io::map_file(library);
    for (std::size_t at = 0; (at = file.bytes.find(end, at)) != std::string_view::npos; at += end.size()) {
        const std::size_t start = file.bytes.rfind('\0', at) + 1;
        if (file.bytes[start] == '/') return {library, file.bytes.substr(start, at + end.size() - start)};
    }
    return {library, usual};
}

}  // namespace lockstep::diagnostics
