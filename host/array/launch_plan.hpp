#pragma once
// A launch request with its kernel compiled, and the two ways to run it.

#include "array/launch.hpp"

namespace lockstep::array {

/// The formula's variables are thread_x to thread_z, group_x to group_z, and then the arguments.
struct LaunchPlan {
    static constexpr std::size_t place_variables = 6;

    const LaunchRequest& request;
    std::vector<LaunchArgument> arguments;  ///< the request's, and groups_x to groups_z
    formula::Formula formula;
    std::uint64_t groups = 0, threads = 0;

    [[nodiscard]] const LaunchArgument& argument(std::size_t variable) const {
        return arguments[variable - place_variables];
    }
    /// A number's value, or an array's length.
    [[nodiscard]] Value value(std::size_t variable) const {
        return argument(variable).number.value_or(Value{argument(variable).length});
    }
};

std::optional<FailedCheck> launch_reference(const LaunchPlan& plan, const runtime::Progress& progress);
std::optional<FailedCheck> launch_on_device(const LaunchPlan& plan, runtime::Device& device,
                                            const runtime::Progress& progress);

}  // namespace lockstep::array
