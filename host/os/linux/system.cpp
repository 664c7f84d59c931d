#include "os/system.hpp"

#include "os/process.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

namespace lockstep::os {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// The lowest `memory.max` of the process's control group (version 2) and of those above it.
std::uint64_t control_group_limit() {
    std::uint64_t least = unlimited;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/")) continue;
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            if (std::uint64_t bytes = 0; std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> bytes)
                least = std::min(least, bytes);
            if (!group.has_relative_path()) break;
        }
    }
    return least;
}

std::uint64_t find_limit() {
    struct sysinfo machine {};
    if (sysinfo(&machine) != 0) return unlimited;
    std::uint64_t bytes = std::min(std::uint64_t{machine.totalram} * machine.mem_unit, control_group_limit()) +
                          std::uint64_t{machine.totalswap} * machine.mem_unit;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
    }
    return bytes;
}

}  // namespace

std::uint64_t memory_limit() {
    static const std::uint64_t bytes = find_limit();
    return bytes;
}

std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;  // it fails past that
}

std::shared_ptr<std::byte> allocate_pages(std::size_t bytes) {
    constexpr std::size_t page = 4096, huge_page = std::size_t{2} << 20;
    const std::size_t alignment = bytes >= huge_page ? huge_page : page;
    void* const memory = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
    if (memory == nullptr) throw std::bad_alloc();
    if (alignment == huge_page) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(memory), std::free};
}

void reset_floating_point() {
    std::fesetenv(FE_DFL_ENV);
}

std::vector<std::string> private_names() {
    utsname system{};
    uname(&system);
    const std::string host = system.nodename;
    const passwd* const user = getpwuid(getuid());
    return {host, host.substr(0, host.find('.')), user != nullptr ? user->pw_name : "", environment("USER")};
}

std::string describe_system() {
    constexpr std::string_view key = "PRETTY_NAME=\"";
    std::string distribution = "an unknown distribution";
    std::ifstream release("/etc/os-release");
    for (std::string line; std::getline(release, line);) {
        if (line.starts_with(key)) distribution = line.substr(key.size(), line.rfind('"') - key.size());
    }
    utsname system{};
    uname(&system);
    return fmt::format("{}, {} {}, {}", distribution, system.sysname, system.release, system.machine);
}

}  // namespace lockstep::os
