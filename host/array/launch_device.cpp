// Runs a kernel's groups on a device, in launches that are short enough for a watchdog and for Ctrl-C.

#include "array/kernel_arguments.hpp"
#include "array/launch_sums.hpp"
#include "array/program.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device_error.hpp"

namespace lockstep::array {
namespace {

constexpr std::uint64_t max_threads_at_once = std::uint64_t{1} << 31;
/// Enough for the cores to finish at nearly the same time.
constexpr std::uint64_t strips_per_core = 32;
/// A GPU holds 16 times the threads that fill its lanes, so this is four rounds of all that it can hold.
constexpr std::uint64_t unproven_fills = 64;
/// The most global memory for the shared arrays of one launch's groups.
constexpr std::uint64_t max_spilled_bytes = std::uint64_t{64} << 20;
/// A wait that a user does not notice.
constexpr double short_seconds = 0.02;

KernelArguments arguments_for(const LaunchPlan& plan, const KernelVariant& variant, const LaunchSums& sums) {
    KernelArguments arguments;
    for (const formula::Storage& array : plan.formula.arrays) {
        if (array.scope != formula::Storage::Scope::argument) continue;
        const LaunchArgument& argument = plan.argument(array.variable);
        arguments.add(*argument.buffer).add(argument.offset);
        if (variant.loops_over_threads) arguments.add(argument.length);
    }
    for (const auto& [array, buffer] : sums.arrays()) arguments.add(buffer).add(array->length);
    for (const formula::Parameter& parameter : plan.formula.parameters)
        if (parameter.variable >= LaunchPlan::place_variables) arguments.add(plan.value(parameter.variable).bits);
    return arguments;
}

/// Starts with a cautious piece if the loops may now be longer: their counts have changed, or come from data.
void check_pace(const LaunchPlan& plan, CompiledKernel& kernel, const runtime::Device& device) {
    std::vector<std::uint64_t> numbers;
    for (std::size_t i = 0; i < plan.formula.parameters.size(); ++i)
        if (const std::size_t variable = plan.formula.parameters[i].variable; kernel.prover.counting()[i])
            numbers.push_back(variable >= LaunchPlan::place_variables ? plan.value(variable).bits : 0);
    if (kernel.pacer && numbers == kernel.counting_numbers && !kernel.prover.has_open_loops()) return;
    if (std::exchange(kernel.counting_numbers, numbers) != numbers) kernel.timed_groups = 0;
    const std::uint64_t least =
        runtime::divide_up<std::uint64_t>(device.items_to_fill(), plan.threads) + device.info().compute_units;
    std::uint64_t first = least;
    if (!kernel.formula.has(formula::Operation::loop))
        first = (std::uint64_t{1} << 28) / (kernel.cost * slowdown_of(kernel.formula, device.info()) * plan.threads);
    else if (kernel.pacer && device.info().type != runtime::DeviceType::cpu)
        first = std::min(kernel.pacer->size(), unproven_fills * least);
    kernel.pacer.emplace(first, max_threads_at_once / plan.threads, least);
}

/// The largest rectangle of at most `most` groups that starts with the group number `first`.
GroupRange range_from(const LaunchPlan& plan, const KernelVariant& variant, std::uint64_t first, std::uint64_t most,
                      std::uint64_t strips) {
    const std::uint64_t width = plan.request.groups.at(variant.axes[0]), column = first % width;
    const std::uint64_t columns = std::min(most, width - column);
    const std::uint64_t rows = columns < width ? 1 : std::min(most, plan.groups - first) / width;
    const std::uint64_t strip = runtime::divide_up(columns * rows, strips);
    const auto narrow = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
    return {narrow(column),
            narrow(columns),
            narrow(first / width),
            narrow(rows),
            plan.request.groups.at(variant.axes[1]),
            narrow(strip < columns ? runtime::divide_up(columns, runtime::divide_up(columns, strip)) : strip)};
}

runtime::Grid grid_for(const KernelVariant& variant, const GroupRange& range) {
    if (!variant.loops_over_threads)
        return {{variant.items_in_group * range.columns, range.rows}, {variant.work_group, 1}};
    const std::uint32_t strip_rows = std::max(range.strip / range.columns, 1U);
    return {{runtime::divide_up(range.columns, range.strip), runtime::divide_up(range.rows, strip_rows)}, {1, 1}};
}

/// Waits for the device.
std::optional<FailedCheck> failure_in(CompiledKernel& kernel, runtime::Device& device) {
    Fault found{};
    kernel.fault->read(std::as_writable_bytes(std::span(&found, 1)));
    if (found.check == 0) return std::nullopt;
    kernel.fault.reset();
    if (found.check == formula::cut_short_check) throw loop_cut_short(device);
    return FailedCheck{found.check, {Value{found.first}.as<std::int64_t>(), Value{found.second}.as<std::int64_t>()}};
}

/// Queues a piece at a time. If it `waits` for each, it learns the pace.
std::optional<FailedCheck> run_pieces(const LaunchPlan& plan, CompiledKernel& kernel, const LaunchSums& sums,
                                      runtime::Device& device, bool waits, const runtime::Progress& progress) {
    const KernelVariant& variant = *kernel.variant;
    runtime::Pacer& pacer = *kernel.pacer;
    std::uint64_t most_groups = plan.groups;
    std::optional<runtime::Buffer<std::uint64_t>> spill;
    if (variant.spilled_words != 0) {
        const std::uint64_t room = std::min(max_spilled_bytes, device.info().max_buffer_bytes) / sizeof(std::uint64_t);
        most_groups = std::clamp<std::uint64_t>(room / variant.spilled_words, 1, plan.groups);
        spill = device.buffer<std::uint64_t>(most_groups * variant.spilled_words);
    }
    const runtime::ComputeClock clock(&device);
    for (std::uint64_t first = 0; first < plan.groups;) {
        if (first != 0) progress.step(first, plan.groups).report(0);
        const GroupRange range = range_from(plan, variant, first, std::min(pacer.size(), most_groups),
                                            strips_per_core * device.info().compute_units);
        const std::uint64_t count = std::uint64_t{range.columns} * range.rows;
        const double before = clock.seconds();
        KernelArguments arguments = arguments_for(plan, variant, sums);
        arguments.add(*kernel.fault).add(range);
        if (spill) arguments.add(*spill);
        arguments.launch(variant.kernel, grid_for(variant, range));
        first += count;
        if (!waits) continue;
        if (!variant.may_fail)
            device.finish();
        else if (const auto failure = failure_in(kernel, device))
            return failure;
        // A piece that was cut to whole rows stands for one of the full size.
        const std::uint64_t size = 2 * count > pacer.size() ? pacer.size() : count;
        pacer.record(size, (clock.seconds() - before) * static_cast<double>(size) / static_cast<double>(count));
    }
    return std::nullopt;
}

/// Infinite if the caller wants to wait in any case, or nothing is known.
double expected_seconds(const LaunchPlan& plan, const CompiledKernel& kernel) {
    if (!plan.request.may_return_early || kernel.timed_groups == 0) return HUGE_VAL;
    return kernel.timed_seconds *
           std::max(1.0, static_cast<double>(plan.groups) / static_cast<double>(kernel.timed_groups));
}

std::optional<FailedCheck> launch_variant(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device,
                                          const runtime::Progress& progress, LaunchCache& cache) {
    const KernelVariant& variant = variant_for(plan, kernel, device, progress);
    check_pace(plan, kernel, device);
    const Fault none{};
    if (!kernel.fault) kernel.fault = device.buffer_of(std::as_bytes(std::span(&none, 1)));

    const bool may_be_long = kernel.prover.has_open_loops() && plan.groups > kernel.pacer->size();
    const double expected = may_be_long ? HUGE_VAL : cache.queued_seconds + expected_seconds(plan, kernel);
    const bool waits =
        variant.may_fail || device.info().type == runtime::DeviceType::cpu || expected > runtime::Pacer::target_seconds;
    const bool reports = waits && (expected > short_seconds || kernel.prover.has_open_loops());
    if (reports) progress.report(0);
    if (waits && cache.queued_seconds != 0) device.finish();
    cache.queued_seconds = waits ? 0 : expected;

    const runtime::ComputeClock clock(&device);
    LaunchSums sums(plan, device, cache);
    const bool has_sums = !sums.arrays().empty();
    const auto failure = run_pieces(plan, kernel, sums, device, waits, reports ? progress : runtime::Progress());
    sums.round();
    if (has_sums) device.finish();
    if (!waits) device.flush();
    if (waits && !failure) {
        kernel.timed_groups = plan.groups;
        kernel.timed_seconds = clock.seconds();
    }
    return failure;
}

}  // namespace

std::optional<FailedCheck> launch_on_device(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device,
                                            const runtime::Progress& progress, LaunchCache& cache) {
    for (;;) {
        try {
            return launch_variant(plan, kernel, device, progress, cache);
        } catch (const runtime::GroupRefused&) {  // at the variant's first launch, before any thread has run
            shrink_work_group(plan, kernel, device);
        }
    }
}

}  // namespace lockstep::array
