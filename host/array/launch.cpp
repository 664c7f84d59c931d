#include "array/launch_plan.hpp"
#include "io/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace lockstep::array {
namespace {

std::uint64_t checked_count(const Sides& sides, std::uint64_t most, std::string_view what) {
    const std::uint64_t area = std::uint64_t{sides[0]} * sides[1];
    if (sides[2] != 0 && area > most / sides[2])
        throw input_error("{} {} are more than the limit of {}", fmt::join(sides, " x "), what, most);
    return area * sides[2];
}

formula::Formula compile_kernel(const LaunchRequest& request) {
    std::vector<formula::Variable> variables;
    for (const std::string_view place : {"thread", "group", "groups"})
        for (const char axis : {'x', 'y', 'z'}) variables.push_back({fmt::format("{}_{}", place, axis), Type::i64});
    for (const LaunchArgument& argument : request.arguments)
        variables.push_back({.name = argument.name, .type = argument.type, .is_array = !argument.number});
    for (std::size_t axis = 0; axis < 3; ++axis)
        variables.push_back({fmt::format("group_size_{}", "xyz"[axis]), Type::i64, Value{request.group.at(axis)}});
    for (const LaunchArgument& argument : request.arguments)
        if (std::ranges::count(variables, argument.name, &formula::Variable::name) > 1)
            throw input_error("the name '{}' is taken; rename that input", argument.name);
    return compile(request.kernel, variables, {.is_kernel = true, .checks_indices = request.checks_indices});
}

CompiledKernel& compiled(const LaunchRequest& request, const runtime::Progress& progress, LaunchCache& cache) {
    constexpr std::size_t most_kept = 1024;
    std::string key = fmt::format("{} {}", fmt::join(request.group, " "), request.checks_indices);
    for (const LaunchArgument& argument : request.arguments)
        key.append({argument.number ? '#' : '@', static_cast<char>(argument.type)}).append(argument.name);
    key.append(1, '\n').append(request.kernel);
    if (const auto known = cache.kernels.find(key); known != cache.kernels.end()) return *known->second;
    if (request.may_return_early) progress.report(0);
    auto kernel = std::make_shared<CompiledKernel>(compile_kernel(request));
    if (cache.kernels.size() == most_kept) cache.kernels.clear();
    return *(cache.kernels[key] = std::move(kernel));
}

}  // namespace

LaunchResult launch(const LaunchRequest& request, const runtime::Execution& execution, LaunchCache& cache) {
    const std::uint64_t groups = checked_count(request.groups, std::numeric_limits<std::uint32_t>::max(), "groups");
    const std::uint64_t threads = checked_count(request.group, LaunchRequest::max_threads, "threads in a group");
    CompiledKernel& kernel = compiled(request, execution.progress, cache);
    const LaunchPlan plan{request, kernel.formula, groups, threads};
    runtime::ComputeClock clock(execution);
    LaunchResult result{.report = {.warnings = plan.formula.warnings}, .uses_doubles = kernel.uses_doubles};
    if (plan.groups == 0 || plan.threads == 0) return result;
    const runtime::Target target = execution.target;
    if (request.only_builds) {
        if (!target.is_reference()) variant_for(plan, kernel, target.device(), execution.progress);
        return result;
    }
    const auto on_device = [&] {
        return launch_on_device(plan, kernel, target.device(),
                                request.verifies ? execution.progress.part(0.99, 1) : execution.progress, cache);
    };
    if (request.verifies && target.is_reference())
        launch_verified(plan, execution.progress, {}, result);
    else if (request.verifies)
        clock.excluding([&] {
            launch_verified(
                plan, execution.progress.part(0, 0.99), [&] { return clock.including(on_device); }, result);
        });
    else
        result.failure = target.is_reference() ? launch_reference(plan, execution.progress) : on_device();
    if (result.failure && result.failure->number == formula::too_many_terms_check)
        throw input_error(
            "one element got more than 2^30 atomic additions of reals in one launch; split the launch, or "
            "let each thread add up its own terms first");
    if (result.failure && result.failure->number == formula::mixed_atomics_check)
        throw input_error("an element that got an atomic addition of reals got another kind of atomic operation in the "
                          "same launch; use two arrays, or two launches");
    result.has_waited = cache.queued_seconds == 0;
    result.report.compute_seconds = clock.seconds();
    return result;
}

}  // namespace lockstep::array
