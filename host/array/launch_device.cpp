// The host's side of array/launch.cl.

#include "array/kernel_arguments.hpp"
#include "array/launch_plan.hpp"
#include "array/program.hpp"
#include "formula/opencl.hpp"
#include "io/error.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::array {
namespace {

/// Beyond the numbers that a kernel may give its own checks.
constexpr std::uint32_t cut_short_check = 1U << 31;

using formula::Operation;
using Scope = formula::Storage::Scope;

/// A CPU driver keeps the private arrays of a whole work-group on one stack.
constexpr std::uint64_t max_private_bytes = 1 << 19;
/// OpenCL promises 1,024 bytes of arguments.
constexpr std::size_t max_argument_words = 124;
/// NVIDIA's grids end there on the second axis.
constexpr std::uint64_t max_groups_at_once = 65'535;

std::uint64_t bytes_in(const formula::Formula& formula, Scope scope) {
    std::uint64_t bytes = 0;
    for (const formula::Storage& array : formula.arrays)
        if (array.scope == scope) bytes += array.length * bytes_of(array.type);
    return bytes;
}

bool cooperates(const formula::Formula& formula) {
    return formula.has(Operation::barrier) || bytes_in(formula, Scope::group) != 0;
}

bool has_wide_atomics(const formula::Formula& formula) {
    return std::ranges::any_of(formula.nodes, [](const formula::Node& node) {
        return node.operation > Operation::store && node.operation <= Operation::compare_and_swap &&
               bytes_of(node.type) == 8;
    });
}

formula::Read read_of(const formula::Parameter& parameter) {
    static constexpr std::array places{"THREAD_X", "THREAD_Y", "THREAD_Z", "GROUP_X", "GROUP_Y", "GROUP_Z"};
    if (parameter.variable < places.size()) return {places.at(parameter.variable)};
    return {fmt::format("as_{}({}scalar{})", formula::opencl_type(parameter.type),
                        held_as(parameter.type) == Type::f32 ? "(uint)" : "", parameter.variable)};
}

/// Builds the kernel, and adds the arguments that all its launches share.
runtime::Kernel build_launch(const LaunchPlan& plan, runtime::Device& device, KernelArguments& arguments) {
    Program program(device, "array/launch.cl", {{"", &plan.formula}}, Type::i64, 0, Program::Lanes::one);
    std::map<Scope, std::string> arrays;
    std::size_t words = 0;
    for (std::size_t i = 0; i < plan.formula.arrays.size(); ++i) {
        const formula::Storage& array = plan.formula.arrays[i];
        const bool given = array.scope == Scope::argument;
        arrays[array.scope] +=
            fmt::format(" X({}, {}{})", i, tag_of(array.type), given ? "" : fmt::format(", {}", array.length));
        if (!given) continue;
        arguments.add(*plan.argument(array.variable).buffer).add(plan.argument(array.variable).offset);
        words += 2;
    }
    std::string scalars;
    for (const formula::Parameter& parameter : plan.formula.parameters) {
        if (parameter.variable < LaunchPlan::place_variables) continue;
        scalars += fmt::format(" X({})", parameter.variable);
        arguments.add(plan.value(parameter.variable).bits);
        ++words;
    }
    if (words > max_argument_words)
        throw input_error("the kernel has more arguments than a device must take; put some of them into one array");
    program.define("ARGUMENTS(X)", arrays[Scope::argument]);
    program.define("SHARED(X)", arrays[Scope::group]);
    program.define("PRIVATE(X)", arrays[Scope::thread]);
    program.define("SCALARS(X)", scalars);
    for (std::size_t axis = 0; axis < 3; ++axis)
        program.define(fmt::format("SIZE_{}", "XYZ"[axis]), std::to_string(plan.request.group.at(axis)));
    if (runtime::cuts_loops_short(device.info())) program.define("CUT_SHORT", fmt::format("{}U", cut_short_check));
    program.define("COOPERATES", cooperates(plan.formula) ? "1" : "0");
    program.define("WIDE_ATOMICS", has_wide_atomics(plan.formula) ? "1" : "0");
    program.define("ACROSS_BARRIERS", runtime::mixes_up_work_items_variables(device.info()) ? "volatile" : "");
    program.append(function_source(plan.formula, "body", "BODY_PARAMETERS", read_of));
    return program.kernel("launch");
}

}  // namespace

std::optional<FailedCheck> launch_on_device(const LaunchPlan& plan, runtime::Device& device,
                                            const runtime::Progress& progress) {
    const runtime::DeviceInfo& info = device.info();
    if (const std::uint64_t bytes = bytes_in(plan.formula, Scope::group); bytes + 4 > info.local_memory_bytes)
        throw input_error("the shared arrays take {} bytes, and \"{}\" has room for {}; make them smaller", bytes,
                          info.name, info.local_memory_bytes - 4);
    const std::uint64_t room = max_private_bytes / std::max<std::uint64_t>(bytes_in(plan.formula, Scope::thread), 1);
    const std::uint64_t needed = cooperates(plan.formula) ? plan.threads : 1;
    if (room < needed)
        throw input_error("a group's local arrays may take {} bytes together; make them or the group smaller",
                          max_private_bytes);
    const auto check_size = [&](std::uint64_t most) {
        if (most < needed)
            throw input_error(
                "\"{}\" runs at most {} threads of this kernel as one group, and not {}; make the group smaller",
                info.name, most, needed);
    };
    check_size(info.max_group_size);
    KernelArguments common;
    const runtime::Kernel kernel = build_launch(plan, device, common);
    const runtime::Extent group = kernel.fit({std::min(plan.threads, room), 1});
    check_size(group.x);

    const Fault none{};
    const runtime::Buffer<Fault> fault = device.buffer_of(std::span(&none, 1));
    const std::uint64_t least =
        runtime::divide_up<std::uint64_t>(device.items_to_fill(), plan.threads) + info.compute_units;
    const std::uint64_t quick = (std::uint64_t{1} << 28) / (plan.formula.cost() * plan.threads);
    runtime::Pacer pacer(plan.formula.has(Operation::loop) ? least : quick, max_groups_at_once, least);
    for (std::uint64_t first = 0; first < plan.groups;) {
        progress.step(first, plan.groups).report(0);
        const std::uint64_t count = std::min(pacer.size(), plan.groups - first);
        const runtime::ComputeClock clock(&device);
        KernelArguments arguments = common;
        arguments.add(fault)
            .add(static_cast<std::uint32_t>(first))
            .add(plan.request.groups[0])
            .add(plan.request.groups[1]);
        arguments.launch(kernel, {{plan.threads, count}, group});
        const Fault found = fault.at(0);
        if (found.check == cut_short_check) throw loop_cut_short(device);
        if (found.check != 0)
            return FailedCheck{found.check,
                               {Value{found.first}.as<std::int64_t>(), Value{found.second}.as<std::int64_t>()}};
        pacer.record(count, clock.seconds());
        first += count;
    }
    return std::nullopt;
}

}  // namespace lockstep::array
