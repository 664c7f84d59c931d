// Chooses how a device runs a kernel's threads, and builds array/launch.cl for that.

#include "array/launch_sums.hpp"
#include "array/program.hpp"
#include "formula/kernel/opencl_kernel.hpp"
#include "formula/kernel/opencl_values.hpp"
#include "io/error.hpp"
#include "runtime/build_error.hpp"
#include "runtime/quirks.hpp"

#include <bit>

namespace lockstep::array {
namespace {

using formula::Facts;
using formula::Formula;
using formula::Mapping;
using formula::Operation;
using formula::Storage;

/// A CPU driver keeps the private arrays of a whole work-group on one stack.
constexpr std::uint64_t max_private_bytes = 1 << 19;
/// OpenCL promises 1,024 bytes of arguments.
constexpr std::size_t max_argument_words = 124;
/// With this many variants, a kernel's next one relies only on the facts that have always held.
constexpr std::size_t max_variants = 6;
/// A launch with fewer instructions takes any variant that is right for it, as a better one could not repay its build.
constexpr std::uint64_t small_launch = std::uint64_t{1} << 24;

/// The shared arrays that every device takes: CUDA's 48 KiB, and room for those that stand in for warps.
constexpr std::uint64_t portable_shared_bytes = 64 << 10;
/// The local memory for a group's votes on whether a loop goes on.
constexpr std::uint64_t ballot_bytes = 8;

/// What a variant's code is written for.
struct Design {
    const Formula& kernel;
    const formula::Guards& guards;
    const Facts& facts;
    Mapping mapping;
    bool has_planes = false;
    bool is_one_group = false;  ///< whether a work-group is a group
};

std::uint64_t bytes_in(const Formula& formula, Storage::Scope scope) {
    std::uint64_t bytes = 0;
    for (const Storage& array : formula.arrays)
        if (array.scope == scope) bytes += array.length * bytes_of(array.type);
    return bytes;
}

/// The shared arrays with their atomic sums.
std::uint64_t local_bytes(const Formula& kernel, const runtime::DeviceInfo& info) {
    std::uint64_t bytes = bytes_in(kernel, Storage::Scope::group);
    for (const Storage& array : kernel.arrays)
        if (array.is_summed) bytes += array.length * bytes_of_sum(info);
    return bytes;
}

/// The 64-bit words of global memory that stand in for a group's local memory; 0 if that is large enough.
std::uint64_t spilled_words(const Formula& kernel, const runtime::DeviceInfo& info) {
    const std::uint64_t bytes = local_bytes(kernel, info);
    return bytes > info.local_memory_bytes ? bytes / 8 + kernel.arrays.size() : 0;  // each starts at a whole word
}

bool cooperates(const Formula& formula) {
    return formula.has(Operation::barrier) || bytes_in(formula, Storage::Scope::group) != 0;
}

/// The threads whose private arrays fit together.
std::uint64_t room_for_threads(const Formula& formula) {
    return max_private_bytes / std::max<std::uint64_t>(bytes_in(formula, Storage::Scope::thread), 1);
}

std::array<std::size_t, 3> axes_from(std::size_t first) {
    std::array<std::size_t, 3> axes{0, 1, 2};
    std::swap(axes[0], axes.at(first));
    return axes;
}

/// On a processor the lanes lie along the axis on which most accesses are to neighbouring elements, if lanes pay at
/// all.
Mapping mapping_for(const LaunchPlan& plan, const Formula& kernel, const formula::Guards& guards, const Facts& facts,
                    const runtime::Device& device) {
    const runtime::DeviceInfo& info = device.info();
    if (device.shape() == runtime::Shape::gpu || runtime::compiles_vectors_slowly(info) ||
        runtime::cuts_loops_short(info) || spilled_words(kernel, info) != 0)
        return {};
    const Mapping scalar{.loops_over_threads = true};
    if (may_spin(kernel, guards)) return scalar;
    Mapping best = scalar;
    double least = HUGE_VAL;
    bool has_grid_stride = false;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const unsigned side = plan.request.group.at(axis);
        const auto room = static_cast<unsigned>(std::bit_floor(room_for_threads(kernel)));
        // Vectors of several registers hide latency, and a short kernel has the registers for them.
        const bool doubles_up = kernel.nodes.size() < 500 && side % device.lanes(2) == 0;
        const unsigned lanes = std::min({device.lanes(doubles_up ? 2 : 4), std::bit_ceil(side), room});
        if (lanes == 1) continue;
        const Mapping mapping{true, lanes, axis, side % lanes != 0};
        const formula::Uniformity uniformity(kernel, guards, facts, mapping);
        const double cycles =
            cycles_per_thread(kernel, guards, uniformity, lanes) * runtime::round_up(side, lanes) / side;
        if (cycles < least) least = cycles, best = mapping, has_grid_stride = uniformity.has_grid_stride();
    }
    if (has_grid_stride || least <= cycles_per_thread(kernel, guards, {kernel, guards, facts, scalar}, 1)) return best;
    return {.loops_over_threads = true, .axis = best.axis};
}

void define_arrays(Program& program, const Formula& kernel, const formula::KernelSource& source) {
    std::map<Storage::Scope, std::string> lists, summed;
    std::string deferred;
    for (std::size_t i = 0; i < kernel.arrays.size(); ++i) {
        const Storage& array = kernel.arrays[i];
        const std::string stored = formula::stored_type(array.type), tag = tag_of(array.type);
        lists[array.scope] += array.scope == Storage::Scope::argument
                                  ? fmt::format(" X({}, {})", i, stored)
                                  : fmt::format(" X({}, {}, {})", i, stored, array.length);
        if (array.is_summed) summed[array.scope] += fmt::format(" X({}, {}, {}, {})", i, stored, tag, array.length);
        if (source.deferred.contains(i))
            deferred += array.is_summed ? fmt::format(" X({}, {}, SUM, {})", i, stored, tag)
                                        : fmt::format(" X({}, {}, INTEGER, {})", i, stored, source.deferred.at(i));
    }
    program.define("SUMMED_ARGUMENTS(X)", summed[Storage::Scope::argument]);
    program.define("SUMMED_SHARED(X)", summed[Storage::Scope::group]);
    program.define("ARGUMENTS(X)", lists[Storage::Scope::argument]);
    program.define("SHARED(X)", lists[Storage::Scope::group]);
    program.define("PRIVATE(X)", lists[Storage::Scope::thread]);
    program.define("DEFERRED(X)", deferred);
}

void define_scalars(Program& program, const Formula& kernel) {
    std::string scalars;
    for (const formula::Parameter& parameter : kernel.parameters)
        if (parameter.variable >= LaunchPlan::place_variables) scalars += fmt::format(" X({})", parameter.variable);
    program.define("SCALARS(X)", scalars);
}

/// Whether one thread may see another's stores through more than the order of the work-item's own statements.
bool signals_between_work_items(const Design& design) {
    const Formula& kernel = design.kernel;
    for (std::uint32_t place = 0; place < kernel.nodes.size(); ++place)
        if (is_atomic(kernel.nodes[place].operation) && design.guards.is_read(place)) return true;
    return kernel.has(Operation::fence) || (!design.mapping.loops_over_threads && kernel.has(Operation::barrier));
}

runtime::Kernel build_kernel(const LaunchPlan& plan, const Design& design, runtime::Device& device) {
    const auto& [kernel, guards, facts, mapping, has_planes, is_one_group] = design;
    const runtime::DeviceInfo& info = device.info();
    const auto axes = axes_from(mapping.axis);
    const formula::KernelSource source =
        kernel_source(kernel, facts, mapping, [&](const formula::Parameter& parameter) {
            if (parameter.variable < LaunchPlan::place_variables)
                return fmt::format("((long){}{})", parameter.variable < 3 ? "THREAD_" : "group",
                                   axes.at(parameter.variable % 3));
            return fmt::format("as_{}({}scalar{})", formula::opencl_type(parameter.type),
                               held_as(parameter.type) == Type::f32 ? "(uint)" : "", parameter.variable);
        });
    Program program(device, "array/launch.cl", {{"", &kernel}}, Type::i64, facts.short_arrays ? 0 : ~std::uint64_t{0},
                    mapping.lanes);
    define_arrays(program, kernel, source);
    define_scalars(program, kernel);
    for (std::size_t axis = 0; axis < 3; ++axis)
        program.define(fmt::format("SIDE_{}", axis), std::to_string(plan.request.group.at(axes.at(axis))));
    const auto define_flag = [&](const char* macro, bool holds) { program.define(macro, holds ? "1" : "0"); };
    define_flag("LOOPS_OVER_THREADS", mapping.loops_over_threads);
    define_flag("COOPERATES", source.has_phases || cooperates(kernel));
    define_flag("HAS_PLANES", has_planes);
    define_flag("HAS_OFFSETS", !facts.whole_buffers);
    define_flag("HAS_BARRIERS", !mapping.loops_over_threads && kernel.has(Operation::barrier));
    define_flag("IS_ONE_GROUP", is_one_group);
    program.define("TURNS", std::to_string(mapping.turns));
    define_flag("VOTES", source.votes);
    const std::uint64_t spilled = spilled_words(kernel, info);
    program.define("SHARED_SPACE", spilled != 0 ? "global" : "local");
    if (spilled != 0) program.define("SPILLED_WORDS", std::to_string(spilled));
    if (source.votes && spilled == 0 && local_bytes(kernel, info) + ballot_bytes > info.local_memory_bytes) {
        const auto lender = std::ranges::find(kernel.arrays, Storage::Scope::group, &Storage::scope);
        program.define("LENDER", fmt::format("array{}", lender - kernel.arrays.begin()));
    }
    for (const auto& [macro, text] : defines_for_sums(info)) program.define(macro, text);
    define_flag("UNROLLS", std::ranges::count_if(kernel.nodes, formula::is_access, &formula::Node::operation) <= 40);
    define_flag("WIDE_ATOMICS", std::ranges::any_of(kernel.nodes, [](const formula::Node& node) {
                    return is_atomic(node.operation) && bytes_of(node.type) == 8;
                }));
    if (runtime::cuts_loops_short(info)) program.define("CUT_SHORT", fmt::format("{}U", formula::cut_short_check));
    program.define("RESTRICT", facts.distinct_arrays && !signals_between_work_items(design) ? "restrict" : "");
    program.append(source.text);
    return program.kernel("launch");
}

void check_room(const Formula& kernel, std::uint64_t threads_together, const runtime::DeviceInfo& info) {
    std::uint64_t words = spilled_words(kernel, info) != 0 ? 1 : 0;
    for (const Storage& array : kernel.arrays) {
        if (array.scope == Storage::Scope::argument) words += array.is_summed ? 4 : 2;
        if (array.is_summed && array.type == Type::f64 && !info.has_wide_atomics)
            throw input_error("\"{}\" has no 64-bit atomic operations; add to an array of float32", info.name);
    }
    const std::uint64_t bytes = bytes_in(kernel, Storage::Scope::group);
    if (const std::uint64_t room = std::max(info.local_memory_bytes, portable_shared_bytes); bytes > room)
        throw input_error("the shared arrays take {} bytes, and \"{}\" has room for {}; make them smaller", bytes,
                          info.name, room);
    if (room_for_threads(kernel) < (info.type == runtime::DeviceType::cpu ? threads_together : 1))
        throw input_error("a group's local arrays may take {} bytes together; make them or the group smaller",
                          max_private_bytes);
    const auto is_scalar = [](const formula::Parameter& each) { return each.variable >= LaunchPlan::place_variables; };
    if (words + std::ranges::count_if(kernel.parameters, is_scalar) > max_argument_words)
        throw input_error("the kernel has more arguments than a device must take; put some of them into one array");
}

/// A group whose threads cooperate gets at most `most_items` work-items. What a driver reports as its limit does not
/// say whether it runs a kernel that was built for more, so only its refusal lowers that number.
KernelVariant build_variant(const LaunchPlan& plan, const Facts& facts, bool has_planes, std::uint64_t most_items,
                            runtime::Device& device) {
    const runtime::DeviceInfo& info = device.info();
    const Formula kernel = simplified(plan.formula, facts);
    const formula::Guards guards(kernel);
    check_room(kernel, cooperates(kernel) ? plan.threads : 1, info);
    Design design{kernel, guards, facts, mapping_for(plan, kernel, guards, facts, device)};
    Mapping& mapping = design.mapping;
    design.has_planes = has_planes || mapping.loops_over_threads;
    const bool is_bound = cooperates(kernel) && !mapping.loops_over_threads;
    if (is_bound) mapping.turns = static_cast<unsigned>(runtime::divide_up(plan.threads, most_items));
    const std::uint64_t items =
        mapping.loops_over_threads ? 1 : runtime::divide_up<std::uint64_t>(plan.threads, mapping.turns);

    // A thread finds its place sooner if a work-group is a group. Any kernel is likely to fit one of up to 256.
    const std::uint64_t usual = std::min<std::uint64_t>(256, info.max_group_size);
    const std::uint64_t wanted = is_bound ? items : std::min(items, room_for_threads(kernel));
    design.is_one_group = is_bound || (wanted == items && wanted <= usual);
    try {
        runtime::Kernel built = build_kernel(plan, design, device);
        if (design.is_one_group && !is_bound && built.fit({wanted, 1}).x < wanted) {
            design.is_one_group = false;
            built = build_kernel(plan, design, device);
        }
        return {facts,
                design.has_planes,
                built,
                axes_from(mapping.axis),
                mapping.loops_over_threads,
                kernel.has(Operation::fault) || std::ranges::any_of(kernel.arrays, &Storage::is_summed) ||
                    runtime::cuts_loops_short(info),
                is_bound ? items : built.fit({wanted, 1}).x,
                items,
                spilled_words(kernel, info)};
    } catch (const runtime::BuildError&) {  // which is how Intel's compiler refuses a size
        if (!is_bound || items <= usual) throw;
        return build_variant(plan, facts, has_planes, usual, device);
    }
}

/// The facts about the arrays alone.
Facts facts_of_arrays(const LaunchPlan& plan) {
    Facts facts{.short_arrays = true, .whole_buffers = true, .distinct_arrays = true};
    const std::vector<Storage>& arrays = plan.formula.arrays;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (arrays[i].scope != Storage::Scope::argument) continue;
        const LaunchArgument& argument = plan.argument(arrays[i].variable);
        facts.short_arrays = facts.short_arrays && argument.length < (1U << 31) - LaunchRequest::max_threads;
        facts.whole_buffers = facts.whole_buffers && argument.offset == 0;
        for (const Storage& other : std::span(arrays).first(i))
            if (other.scope == Storage::Scope::argument && plan.argument(other.variable).buffer == argument.buffer)
                facts.distinct_arrays = false;
    }
    return facts;
}

/// A number's value, or how many places there are along an axis.
std::uint64_t number_for(const LaunchPlan& plan, std::size_t variable) {
    if (variable >= LaunchPlan::place_variables) return plan.value(variable).bits;
    return (variable < 3 ? plan.request.group : plan.request.groups).at(variable % 3);
}

Facts proven(const LaunchPlan& plan, const formula::Prover& prover, Facts of_arrays) {
    std::vector<formula::Bounds> bounds;
    for (const formula::Parameter& parameter : plan.formula.parameters) {
        const double number = formula::Number{parameter.type, {number_for(plan, parameter.variable)}}.real();
        bounds.push_back(parameter.variable < LaunchPlan::place_variables ? formula::Bounds{0, number - 1}
                                                                          : formula::Bounds{number, number});
    }
    Facts of_nodes = prover.prove(bounds);
    of_arrays.settled = std::move(of_nodes.settled);
    of_arrays.fits = std::move(of_nodes.fits);
    return of_arrays;
}

}  // namespace

const KernelVariant& variant_for(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device,
                                 const runtime::Progress& progress) {
    const Facts of_arrays = facts_of_arrays(plan);
    const bool has_planes = plan.request.groups[2] > 1;
    const bool is_small = plan.groups * plan.threads < small_launch / kernel.cost;
    std::vector<std::uint64_t> numbers{of_arrays.short_arrays, of_arrays.whole_buffers, of_arrays.distinct_arrays,
                                       has_planes, is_small};
    for (std::size_t i = 0; i < plan.formula.parameters.size(); ++i)
        if (kernel.prover.decisive()[i]) numbers.push_back(number_for(plan, plan.formula.parameters[i].variable));
    if (kernel.variant != nullptr && numbers == kernel.decisive_numbers) return *kernel.variant;

    Facts facts = proven(plan, kernel.prover, of_arrays);
    const bool has_enough = kernel.variants.size() >= max_variants;
    const auto first_that = [&](const auto& suits) {
        return std::ranges::find_if(kernel.variants, [&](const KernelVariant& each) {
            return (each.has_planes || !has_planes) && suits(each.facts);
        });
    };
    auto found = first_that([&](const Facts& each) { return each == facts; });
    if (found == kernel.variants.end() && (is_small || has_enough))
        found = first_that([&](const Facts& each) { return facts.imply(each); });
    if (found == kernel.variants.end()) {
        progress.report(0);
        if (has_enough)
            for (const KernelVariant& each : kernel.variants) facts = facts.shared_with(each.facts);
        found = kernel.variants.insert(found, build_variant(plan, facts, has_planes, plan.threads, device));
    }
    kernel.decisive_numbers = std::move(numbers);
    return *(kernel.variant = &*found);
}

void shrink_work_group(const LaunchPlan& plan, CompiledKernel& kernel, runtime::Device& device) {
    KernelVariant& refused =
        *std::ranges::find(kernel.variants, kernel.variant, [](const auto& each) { return &each; });
    const std::size_t reported = refused.kernel.fit({std::bit_ceil(refused.work_group), 1}).x;
    refused = build_variant(plan, refused.facts, refused.has_planes, reported, device);
}

}  // namespace lockstep::array
