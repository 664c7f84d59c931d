#include "os/system.hpp"

#include "os/process.hpp"
#include "os/windows/registry.hpp"
#include "os/windows/win32.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <xmmintrin.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <limits>

namespace lockstep::os {
namespace {

std::uint64_t find_limit() {
    MEMORYSTATUSEX machine{sizeof machine};
    std::uint64_t bytes =
        GlobalMemoryStatusEx(&machine) != 0 ? machine.ullTotalPageFile : std::numeric_limits<std::uint64_t>::max();
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
    QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr);
    const DWORD limits = job.BasicLimitInformation.LimitFlags;
    if ((limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) != 0) bytes = std::min<std::uint64_t>(bytes, job.ProcessMemoryLimit);
    if ((limits & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0) bytes = std::min<std::uint64_t>(bytes, job.JobMemoryLimit);
    return bytes;
}

}  // namespace

std::uint64_t memory_limit() {
    static const std::uint64_t bytes = find_limit();
    return bytes;
}

std::size_t usable_cores() {
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return std::max(1, std::popcount(allowed));
}

// Windows gives huge pages only to users with a special right.
std::shared_ptr<std::byte> allocate_pages(std::size_t bytes) {
    void* const memory = _aligned_malloc(std::max<std::size_t>(bytes, 1), 4096);
    if (memory == nullptr) throw std::bad_alloc();
    return {static_cast<std::byte*>(memory), _aligned_free};
}

void reset_floating_point() {
    std::fesetenv(FE_DFL_ENV);
    _mm_setcsr(_MM_MASK_MASK);  // MinGW's fesetenv resets only the x87 unit
}

std::vector<std::string> private_names() {
    const std::filesystem::path home = environment("USERPROFILE");
    return {environment("COMPUTERNAME"), environment("USERNAME"), home.filename().string()};
}

std::string describe_system() {
    RegistryKey version = read_registry(R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)");
    const auto wine = reinterpret_cast<const char* (*)()>(Library("ntdll.dll", false).symbol("wine_get_version"));
    return fmt::format("{}, build {}{}, x86_64", version["ProductName"].text(), version["CurrentBuildNumber"].text(),
                       wine != nullptr ? fmt::format(", under Wine {}", wine()) : "");
}

}  // namespace lockstep::os
