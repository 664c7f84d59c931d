#pragma once
// Kernels in the formula language: groups of threads that read and write arrays wherever they like.
//
//     i = group_x * group_size_x + thread_x;  if i < n { y[i] += a * x[i]; }

#include "array/job.hpp"
#include "runtime/buffer.hpp"

#include <array>
#include <unordered_map>

namespace lockstep::array {

/// A number, or a run of elements: in `buffer` for a device, and in `memory` for the reference.
struct LaunchArgument {
    std::string name;
    Type type = Type::f64;
    std::optional<Value> number;
    const runtime::Buffer<std::byte>* buffer = nullptr;
    std::byte* memory = nullptr;
    std::uint64_t offset = 0, length = 0;  ///< in elements
    bool is_unset = false;                 ///< nothing has stored into its elements yet
};

using Sides = std::array<std::uint32_t, 3>;

struct LaunchRequest {
    static constexpr std::uint64_t max_threads = 1024;  ///< in one group

    std::string kernel;
    std::vector<LaunchArgument> arguments;
    Sides groups{1, 1, 1}, group{1, 1, 1};
    bool checks_indices = true;
    /// Lets a launch that cannot fail return before a GPU has finished it. Such a launch reports no progress, nor does
    /// one that is known to be short.
    bool may_return_early = false;
    /// Runs the reference first, which looks for races and unset elements, and compares the device's arrays with its.
    bool verifies = false;
    bool only_builds = false;
};

/// A check whose failure ended the launch. If several threads failed checks, this is any one of them.
struct FailedCheck {
    std::uint32_t number = 0;
    std::array<std::int64_t, 2> values{};
};

/// One thread's use of an element.
struct ThreadAccess {
    enum class Kind { none, load, store, atomic };

    Kind kind = Kind::none;
    std::uint32_t line = 0;  ///< of the kernel's text
    Sides group{}, thread{};
};

/// What verifying a launch has found. Only `order` lets it pass.
struct LaunchFinding {
    enum class Kind {
        race = 1,
        unset,
        outside,     ///< an index that the kernel does not check is out of range
        difference,  ///< between the device and the reference; `accesses` are those of an `order`, if there was one
        order,       ///< two atomic operations whose outcome depends on which comes first
    };

    Kind kind = Kind::race;
    std::size_t array = 0;  ///< the number among the formula's arrays
    std::uint64_t index = 0;
    std::array<ThreadAccess, 2> accesses{};
    std::array<Number, 2> values{};  ///< of a difference: the device's, and the reference's
    std::size_t name_offset = 0;     ///< of the array's name in the kernel's text
};

struct LaunchResult {
    runtime::Report report;
    std::optional<LaunchFinding> finding;
    std::optional<FailedCheck> failure;
    bool has_waited = false;  ///< for all that the device was given
    bool uses_doubles = false;
};

struct CompiledKernel;

/// What launches on one device keep for the next. It must be emptied when the device is opened again.
struct LaunchCache {
    std::unordered_map<std::string, std::shared_ptr<CompiledKernel>> kernels;  ///< by their text and their types
    std::vector<runtime::Buffer<std::byte>> empty_sums;                        ///< for atomic additions of reals
    double queued_seconds = 0;  ///< an estimate for the launches since the last one that waited
};

LaunchResult launch(const LaunchRequest& request, const runtime::Execution& execution, LaunchCache& cache);

}  // namespace lockstep::array
