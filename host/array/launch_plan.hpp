#pragma once
// A launch request with its kernel compiled, and the two ways to run it.

#include "array/launch.hpp"
#include "formula/kernel/facts.hpp"
#include "runtime/kernel.hpp"
#include "runtime/pacer.hpp"

#include <list>

namespace lockstep::array {

/// The formula's variables are thread_x to thread_z, group_x to group_z, groups_x to groups_z, and then the arguments.
struct LaunchPlan {
    static constexpr std::size_t place_variables = 6, first_argument = 9;

    const LaunchRequest& request;
    const formula::Formula& formula;
    std::uint64_t groups = 0, threads = 0;

    [[nodiscard]] const LaunchArgument& argument(std::size_t variable) const {
        return request.arguments[variable - first_argument];
    }
    /// A number's value, or an array's length.
    [[nodiscard]] Value value(std::size_t variable) const {
        if (variable < first_argument) return {request.groups.at(variable - place_variables)};
        return argument(variable).number.value_or(Value{argument(variable).length});
    }
};

/// A device's code for the launches of a kernel that have the same facts.
struct KernelVariant {
    formula::Facts facts;
    bool has_planes = false;  ///< whether it serves several groups along its third axis
    runtime::Kernel kernel;
    std::array<std::size_t, 3> axes{};  ///< the user's axis for each of the code's
    bool loops_over_threads = false, may_fail = false;
    std::size_t work_group = 1;
    std::size_t items_in_group = 1;   ///< the work-items for a group's threads, unless one loops over them all
    std::uint64_t spilled_words = 0;  ///< of global memory for each group, if local memory cannot hold its arrays
};

/// A kernel's text, compiled for the types of its arguments and the sides of a group, and what its launches have shown.
struct CompiledKernel {
    explicit CompiledKernel(formula::Formula compiled) : formula(std::move(compiled)), prover(formula) {}
    CompiledKernel(const CompiledKernel&) = delete;
    CompiledKernel& operator=(const CompiledKernel&) = delete;
    ~CompiledKernel() = default;

    formula::Formula formula;
    formula::Prover prover;
    std::uint64_t cost = formula.cost();
    bool uses_doubles = formula.uses(Type::f64);
    std::list<KernelVariant> variants;

    /// The last launch's variant, which serves again while the numbers that chose it stay the same.
    const KernelVariant* variant = nullptr;
    std::vector<std::uint64_t> decisive_numbers;

    /// The pace, which holds while the numbers that count the loops' passes stay the same.
    std::optional<runtime::Pacer> pacer;
    std::vector<std::uint64_t> counting_numbers;
    std::uint64_t timed_groups = 0;  ///< of the last launch that was waited for; 0 for none
    double timed_seconds = 0;

    std::optional<runtime::Buffer<std::byte>> fault;  ///< all zeros between launches
};

class RaceDetector;

std::optional<FailedCheck> launch_reference(const LaunchPlan& plan, const runtime::Progress& progress,
                                            RaceDetector* detector = nullptr);
/// Fills in the result's failure, finding and verification. `on_device` runs the launch there, and is empty if the
/// arguments are the reference's own.
void launch_verified(const LaunchPlan& plan, const runtime::Progress& progress,
                     const std::function<std::optional<FailedCheck>()>& on_device, LaunchResult& result);
std::optional<FailedCheck> launch_on_device(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device,
                                            const runtime::Progress& progress, LaunchCache& cache);

/// Finds or builds the variant for a launch. Reports progress before it builds.
const KernelVariant& variant_for(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device,
                                 const runtime::Progress& progress);
/// Replaces the current variant, whose work-group the driver has refused, by one whose work-items have more threads.
void shrink_work_group(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device);

}  // namespace lockstep::array
