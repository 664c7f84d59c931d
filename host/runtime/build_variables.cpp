#include "runtime/build_variables.hpp"

#include "os/process.hpp"

#include <algorithm>
#include <array>

namespace lockstep::runtime {
namespace {

/// Those of PoCL, AMD, Intel's two runtimes, Mesa, Oclgrind, clvk, NVIDIA and Intel's intercept layer.
constexpr std::array driver_prefixes{"POCL_",     "AMD_OCL_", "AMD_COMGR_", "AMD_DEBUG",          "ACO_",
                                     "IGC_",      "NEO",      "Inject",     "Override",           "CL_CONFIG_",
                                     "VOLCANO_",  "RUSTICL_", "CLOVER_",    "GALLIVM_",           "NIR_",
                                     "OCLGRIND_", "CLVK_",    "CLSPV_",     "CUDA_FORCE_PTX_JIT", "CLI_"};
/// These choose devices, threads or a folder.
constexpr std::array without_effect{"POCL_CACHE_DIR",    "POCL_DEVICES",           "POCL_AFFINITY",
                                    "POCL_MEMORY_LIMIT", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT",
                                    "RUSTICL_ENABLE"};

}  // namespace

std::vector<std::string> build_variables() {
    std::vector<std::string> names = os::environment_names();
    std::erase_if(names, [](const std::string& name) {
        const bool is_drivers =
            std::ranges::any_of(driver_prefixes, [&](const char* prefix) { return name.starts_with(prefix); }) &&
            std::ranges::count(without_effect, name) == 0;
        // A driver that is not known here gives itself away by OpenCL's own options.
        const std::string value = " " + os::environment(name.c_str());
        return !is_drivers && value.find(" -cl-") == std::string::npos;
    });
    std::ranges::sort(names);
    return names;
}

}  // namespace lockstep::runtime
