#include "formula/kernel/opencl_access.hpp"

#include <fmt/format.h>

namespace lockstep::formula {
namespace {

using Op = Operation;

std::string atomic_suffix(const Node& node) {
    static constexpr std::array suffixes{"_add",  "_min",    "_max",    "_and", "_or",  "_xor",
                                         "_xchg", "_nanmin", "_nanmax", "_inc", "_dec", "_cmpxchg"};
    static_assert(suffixes.size() == static_cast<int>(Op::compare_and_swap) - static_cast<int>(Op::atomic_add) + 1);
    const std::string suffix = suffixes.at(static_cast<int>(node.operation) - static_cast<int>(Op::atomic_add));
    return is_real(node.type) && node.operation != Op::atomic_exchange ? suffix + "_" + tag_of(node.type) : suffix;
}

/// Whether OpenCL has a function for the atomic operation.
bool is_built_in(const Node& node) {
    return node.operation == Op::atomic_exchange ||
           (!is_real(node.type) && node.operation != Op::atomic_inc && node.operation != Op::atomic_dec);
}

std::string or_all(const std::string& mask) {
    return mask.empty() ? "SPLAT(int, 1)" : mask;
}

}  // namespace

std::string for_each_lane(const std::string& mask) {
    return mask.empty() ? "EVERY_LANE" : fmt::format("EACH_LANE_OF({})", mask);
}

Accesses::Accesses(const AnalysedKernel& kernel, Values& values) : kernel_(kernel), values_(values) {
    if (!kernel.mapping.loops_over_threads || !kernel.facts.distinct_arrays) return;
    std::set<std::size_t> seen_otherwise;
    for (std::uint32_t place = 0; place < kernel.formula.nodes.size(); ++place) {
        const Node& node = kernel.formula.nodes[place];
        if (!is_access(node.operation) || !kernel.guards.is_needed(place)) continue;
        const std::size_t array = node.value.bits;
        const Storage& storage = kernel.formula.arrays[array];
        const bool is_associative = is_real(node.type)
                                        ? node.operation == Op::atomic_add && storage.is_summed
                                        : is_atomic(node.operation) && node.operation < Op::atomic_exchange;
        const bool commutes =
            is_associative && !kernel.guards.is_read(place) && storage.scope == Storage::Scope::argument;
        const std::string suffix = commutes ? atomic_suffix(node) : "";
        if (!commutes || deferred_.try_emplace(array, suffix).first->second != suffix) seen_otherwise.insert(array);
    }
    for (const std::size_t array : seen_otherwise) deferred_.erase(array);
}

/// The lanes' own arrays are interleaved, so that one index finds a whole vector.
Accesses::Place Accesses::place_of(const Node& access) {
    const Storage& storage = kernel_.formula.arrays[access.value.bits];
    const std::uint32_t index = index_of(kernel_.formula, access);
    const std::string_view type = kernel_.facts.short_arrays ? "int" : "long";
    const bool is_given = storage.scope == Storage::Scope::argument;
    Place place{fmt::format("array{}", access.value.bits),
                is_given ? fmt::format("length{}", access.value.bits) : std::to_string(storage.length),
                kernel_.uniformity.step(index), "", values_.vector(index, type)};
    if (place.step) place.first = values_.scalar(index, kernel_.mapping.loops_over_threads ? "long" : type);
    if (storage.scope != Storage::Scope::thread || !kernel_.mapping.interleaves_threads()) return place;

    const unsigned lanes = kernel_.mapping.lanes;
    place.length = std::to_string(storage.length * lanes);
    place.array = fmt::format("({} + vector * {})", place.array, place.length);
    if (lanes == 1) return place;
    place.all = fmt::format("({} * LANES + LANE_NUMBERS(INDEX))", place.all);
    place.first = fmt::format("({} * LANES)", place.first);
    if (place.step) place.step = *place.step * lanes + 1;
    return place;
}

/// Which NaN a group's or a thread's array holds never shows.
std::string Accesses::encoded(const Node& access, std::size_t operand) {
    const std::string value = values_.vector(access.operands.at(operand), opencl_type(access.type));
    const bool is_own = kernel_.formula.arrays[access.value.bits].scope != Storage::Scope::argument;
    if (is_own && access.type >= Type::f32) return fmt::format("AS({}, {})", stored_type(access.type), value);
    return fmt::format("encode_{}({})", tag_of(access.type), value);
}

std::string Accesses::define(std::uint32_t place, const std::string& stored) {
    const std::string held = fmt::format("decode_{}({})", tag_of(kernel_.formula.nodes[place].type), stored);
    return values_.define(place, values_.from_held(place, held));
}

std::string Accesses::loaded(const Node& load, const std::string& mask) {
    const Place at = place_of(load);
    const std::size_t number = load.value.bits;
    if (at.step == 0) {
        const std::string element = fmt::format("{}[{}]", at.array, at.first);
        const bool is_masked = kernel_.mapping.lanes == 1 && !mask.empty();
        return fmt::format("SPLAT({}, {})", stored_type(load.type),
                           is_masked ? fmt::format("{} ? {} : 0", mask, element) : element);
    }
    if (at.step == 1 && mask.empty()) return fmt::format("LOAD({} + {})", at.array, at.first);
    if (at.step == 1) return fmt::format("read_run{}({}, {}, {}, {})", number, at.array, at.first, at.length, mask);
    if (at.step && mask.empty()) return fmt::format("read_steps{}({} + {}, {})", number, at.array, at.first, *at.step);
    return fmt::format("read{}({}, {}, {})", number, at.array, at.all, or_all(mask));
}

std::string Accesses::store(const Node& store, const std::string& mask) {
    const Place at = place_of(store);
    const std::size_t number = store.value.bits;
    const std::string value = encoded(store, 1);
    if (at.step == 0 && kernel_.uniformity.is_uniform(store.operands[1])) {
        const bool is_masked = kernel_.mapping.lanes == 1 && !mask.empty();
        return fmt::format("{}{}[{}] = FIRST_LANE({});\n", is_masked ? fmt::format("if ({}) ", mask) : "", at.array,
                           at.first, value);
    }
    if (at.step == 1 && mask.empty()) return fmt::format("STORE({}, {} + {});\n", value, at.array, at.first);
    if (at.step == 1)
        return fmt::format("write_run{}({}, {}, {}, {}, {});\n", number, value, at.array, at.first, at.length, mask);
    if (at.step && mask.empty())
        return fmt::format("write_steps{}({}, {} + {}, {});\n", number, value, at.array, at.first, *at.step);
    return fmt::format("write{}({}, {}, {}, {});\n", number, value, at.array, at.all, or_all(mask));
}

/// The statement for one lane, which may set `old[lane]`. A work-item that runs a whole group has the group's arrays to
/// itself.
std::string Accesses::for_one_lane(const Node& node, const std::string& array) const {
    const std::size_t number = node.value.bits;
    const Storage& storage = kernel_.formula.arrays[number];
    const std::string stored = stored_type(node.type), element = array + "[at[lane]]";
    if (node.operation == Op::load)
        return fmt::format("old[lane] = read_summed{0}(array{0}, sums{0}, at[lane]);", number);
    if (node.operation == Op::store)
        return fmt::format("{} = x[lane]; CLEAR_SUM(sums{} + SUM_WORDS * (long)at[lane]);", element, number);
    if (storage.is_summed && node.operation == Op::atomic_add)
        return fmt::format("add_sum{0}(sums{0}, count{0}, at[lane], term_of(&terms, lane), fault);", number);

    const std::string check =
        storage.is_summed ? fmt::format("check_empty{0}(sums{0}, at[lane], fault); ", number) : "";
    const std::string suffix = atomic_suffix(node), operands = node.arity == 3 ? "x[lane], y[lane]" : "x[lane]";
    const bool is_shared = storage.scope == Storage::Scope::group;
    if (is_shared && kernel_.mapping.loops_over_threads)
        return check + fmt::format("old[lane] = {0}; {0} = UPDATED{1}(old[lane], {2});", element, suffix, operands);
    if (is_built_in(node))
        return check + fmt::format("old[lane] = ATOMIC({}, {})(&{}, {});", stored, suffix, element, operands);
    return check + fmt::format("UPDATE_BY_SWAPS({}, {}, {}, &{}, old[lane], x[lane])", stored,
                               is_shared ? "SHARED_SPACE" : "global", suffix, element);
}

std::string Accesses::lane_by_lane(std::uint32_t place, const std::string& mask) {
    const Node& node = kernel_.formula.nodes[place];
    const Place at = place_of(node);
    const std::string stored = stored_type(node.type);
    std::string source = fmt::format("{{\n{} old[LANES] = {{0}};\nSPREAD(Index, at, {})\n", stored, at.all);
    for (std::size_t i = 1; i < node.arity; ++i)
        source += fmt::format("SPREAD({}, {}, {})\n", stored, i == 1 ? "x" : "y", encoded(node, i));
    const bool adds_to_sum = kernel_.formula.arrays[node.value.bits].is_summed && node.operation == Op::atomic_add;
    if (adds_to_sum)
        source += fmt::format("struct Terms terms;\ncut_terms(&terms, CAST(ulong, LOAD(x)), FORMAT_{});\n",
                              tag_of(node.type));
    const char* const term = adds_to_sum ? "term_of(&terms, lane)" : "x[lane]";
    // Adding to a sum takes too much code to repeat for each lane.
    const bool is_long = mask.empty() && kernel_.formula.arrays[node.value.bits].is_summed;
    const auto for_lanes = [&](const std::string& each) {
        return fmt::format("{} {{ {} }}\n", is_long ? "LANE_AFTER_LANE" : for_each_lane(mask), each);
    };
    const auto defer_by = [&](std::string_view function) {
        return for_lanes(fmt::format("{0}{1}(deferred{1}, at[lane], {2}, fault);", function, node.value.bits, term));
    };
    if (deferred_.contains(node.value.bits))
        source += fmt::format("if ({0} <= SLOTS) {{\n{1}}} else {{\n{2}make_room{3}(deferred{3}, fault);\n}}\n",
                              at.length, defer_by("add_to_slot"), defer_by("enqueue"), node.value.bits);
    else
        source += for_lanes(for_one_lane(node, at.array));
    return source + (kernel_.guards.is_read(place) ? define(place, "LOAD(old)") : "") + "}\n";
}

std::string Accesses::statements(std::uint32_t place, const std::string& mask) {
    const Node& node = kernel_.formula.nodes[place];
    if (is_atomic(node.operation) || kernel_.formula.arrays[node.value.bits].is_summed)
        return lane_by_lane(place, mask);
    return node.operation == Op::load ? define(place, loaded(node, mask)) : store(node, mask);
}

}  // namespace lockstep::formula
