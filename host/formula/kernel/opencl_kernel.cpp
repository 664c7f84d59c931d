// A kernel's control flow in OpenCL C. A branch on a uniform condition is a plain one. A branch on any other narrows a
// mask of lanes, as in ISPC (Pharr and Mark, InPar 2012).

#include "formula/kernel/opencl_kernel.hpp"

#include "formula/kernel/opencl_access.hpp"
#include "formula/kernel/regions.hpp"
#include "formula/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::formula {
namespace {

using Kind = Region::Kind;
using Regions = std::span<const Region>;
using Scope = Values::Scope;

/// The lanes for which a region is written.
struct Lanes {
    std::string mask;       ///< empty for all
    bool may_split = true;  ///< whether a branch may be written twice: for all lanes, and for some
};

class KernelWriter {
public:
    KernelWriter(const AnalysedKernel& kernel, const std::function<std::string(const Parameter&)>& read)
        : kernel_(kernel), nodes_(kernel.formula.nodes), uniformity_(kernel.uniformity), values_(kernel, read),
          accesses_(kernel, values_), listing_(kernel.formula),
          failed_threads_stay_(uniformity_.failed_threads_stay(0, nodes_.size())) {}

    KernelSource write() {
        const std::vector<Region> regions = regions_of(kernel_.formula, kernel_.guards, uniformity_);
        for_group(regions);  // only to show values_ where each value is read
        const std::string statements = for_group(regions);
        std::string flags = failed_threads_stay_ ? "ACROSS_BARRIERS int alive = 1;\n" : "";
        for (const auto& [start, loop] : kernel_.guards.loops())
            flags += fmt::format("{}int go{};\n", uniformity_.is_collective(loop) ? "ACROSS_BARRIERS " : "", start);
        for (const std::uint32_t loop : voting_loops_) flags += fmt::format("ACROSS_BARRIERS int vote{} = 0;\n", loop);
        name_arguments();
        return {values_.functions() +
                    listing_.of(fmt::format("INLINE bool body(BODY_PARAMETERS) {{\nPROLOGUE\n{}{}{}return true;\n}}\n",
                                            flags, values_.declarations(), statements)),
                std::ranges::any_of(regions, [&](const Region& region) { return is_for_group(region); }),
                !voting_loops_.empty(), accesses_.deferred()};
    }

private:
    /// Beyond this, a second copy of a branch costs more to build than its masks cost to run.
    static constexpr unsigned max_split_instructions = 400;

    /// Tells the listing the user's names for those that array/launch.cl makes of numbers.
    void name_arguments() {
        const Formula& formula = kernel_.formula;
        for (std::size_t i = 0; i < formula.arrays.size(); ++i)
            listing_.alias(fmt::format("array{}", i), formula.arrays[i].name);
        for (const Node& node : nodes_) {
            if (node.operation != Operation::parameter || node.name == 0 || !formula.script) continue;
            const std::string& name = formula.script->names[node.name - 1];
            if (!name.starts_with("thread_") && !name.starts_with("group_"))
                listing_.alias(fmt::format("scalar{}", formula.parameters[node.value.bits].variable), name);
        }
    }

    [[nodiscard]] const Loop& loop_of(const Region& region) const { return kernel_.guards.loops().at(region.place); }

    [[nodiscard]] bool is_for_group(const Region& region) const {
        if (region.kind == Kind::node) return nodes_[region.place].operation == Operation::barrier;
        if (region.kind == Kind::loop || region.kind == Kind::repeat) return uniformity_.is_collective(loop_of(region));
        return std::ranges::any_of(region.body, [&](const Region& inner) { return is_for_group(inner); });
    }

    /// The literals for which `holds` is true of the node, and the others.
    [[nodiscard]] std::pair<Guard, Guard> divided(const Guard& guard,
                                                  bool (Uniformity::*holds)(std::uint32_t) const) const {
        std::pair<Guard, Guard> parts;
        for (const Literal literal : guard)
            ((uniformity_.*holds)(literal.node) ? parts.first : parts.second).push_back(literal);
        return parts;
    }

    // What a group does as a whole.

    /// `within` has the literals of the branches around the regions, for a driver that must meet every barrier in them.
    std::string for_group(Regions regions, const Guard& within = {}) {
        const auto only_if = [&] {
            return within.empty() ? "" : fmt::format("ONLY_IF({}) ", values_.condition(within));
        };
        std::string source;
        while (!regions.empty()) {
            const auto end = std::ranges::find_if(regions, [&](const Region& region) { return is_for_group(region); });
            if (end != regions.begin()) source += only_if() + phase({regions.begin(), end});
            if (end == regions.end()) break;
            if (end->kind == Kind::node) source += listing_.mark(end->place) + "BARRIER;\n";
            if (end->kind == Kind::loop) source += collective_loop(*end, only_if());
            if (end->kind == Kind::repeat) source += only_if() + "{\n" + repeat_collectively(loop_of(*end)) + "}\n";
            if (end->kind == Kind::branch) {
                Guard inner = within;
                inner.push_back(end->literal);
                source += fmt::format("GROUP_IF({}) {{\n", values_.condition({end->literal}));
                source += for_group(end->body, inner) + "}\n";
            }
            regions = {end + 1, regions.end()};
        }
        return source;
    }

    std::string phase(Regions regions) {
        const bool is_the_same_for_all = std::ranges::all_of(regions, [&](const Region& region) {
            return region.kind == Kind::node && uniformity_.is_group_wide(region.place);
        });
        const std::string statements = values_.within(Scope::phase, [&] {
            if (is_the_same_for_all || !kernel_.mapping.is_ragged) return for_threads(regions, {});
            return masked("LANES_IN_ROW", true, regions, {});
        });
        return fmt::format("{}{{\n{}}}\n", is_the_same_for_all ? "" : "EACH_VECTOR ", statements);
    }

    /// A uniform loop may never end if no thread has entered it. Any other makes one idle pass then.
    [[nodiscard]] bool votes_to_enter(const Loop& loop) const {
        return uniformity_.is_uniform(loop) && (!divided(loop.enters, &Uniformity::is_group_wide).second.empty() ||
                                                uniformity_.failed_threads_stay(0, loop.start));
    }

    std::string vote(const Loop& loop, const std::string& mask) {
        voting_loops_.insert(loop.start);
        return fmt::format("vote{} |= ANY_OF({}){};\n", loop.start, mask, failed_threads_stay_ ? " & alive" : "");
    }

    static std::string count_votes(const Loop& loop) {
        return fmt::format("go{0} &= ANY_IN_GROUP(vote{0});\nvote{0} = 0;\n", loop.start);
    }

    std::string collective_loop(const Region& region, const std::string& only_if) {
        const Loop& loop = loop_of(region);
        const std::string enters = values_.condition(divided(loop.enters, &Uniformity::is_group_wide).first);
        return fmt::format(
            "go{0} = 0;\n{4}go{0} = {1};\n{2}BEGIN_PASSES(go{0}) {{\n{3}LEAVE(go{0});\n}} END_PASSES(go{0});\n"
            "AFTER_LOOP(go{0});\n",
            loop.start, enters, votes_to_enter(loop) ? count_votes(loop) : "", for_group(region.body), only_if);
    }

    std::string repeat_collectively(const Loop& loop) {
        return assignments(loop, true) + (uniformity_.is_uniform(loop) ? "" : count_votes(loop)) + "continue;\n";
    }

    // What each thread does by itself.

    std::string for_threads(Regions regions, const Lanes& lanes) {
        std::string source;
        for (const Region& region : regions) {
            switch (region.kind) {
            case Kind::node: source += listing_.mark(region.place) + statements_for(region.place, lanes.mask); break;
            case Kind::branch: source += branch(region, lanes); break;
            case Kind::entry: source += listing_.mark(region.place) + entry(loop_of(region), lanes.mask); break;
            case Kind::loop: source += own_loop(region, lanes); break;
            case Kind::repeat: source += "continue;\n"; break;
            case Kind::end_of_pass: source += end_of_pass(loop_of(region), lanes.mask); break;
            }
        }
        return source;
    }

    std::string statements_for(std::uint32_t place, const std::string& lanes) {
        const Operation operation = nodes_[place].operation;
        const std::string mask = failed_threads_stay_ ? "alive" : lanes;
        if (is_access(operation)) return accesses_.statements(place, mask);
        if (operation == Operation::fault) return fault(nodes_[place], mask);
        if (operation == Operation::fence) return "FENCE;\n";
        if (operation != Operation::latch) return values_.define(place, values_.expression(place));

        const Guard varying = divided(uniformity_.condition_of(place), &Uniformity::is_uniform).second;
        const std::string latch = values_.name(place), value = values_.as_for(nodes_[place].operands[1], place);
        if (varying.empty()) return fmt::format("{} = {};\n", latch, value);
        const bool is_narrow = values_.type_of(place) == "int" || values_.type_of(place) == "float";
        return fmt::format("{0} = CONDITION({1}, {2}) ? {3} : {0};\n", latch, is_narrow ? "int" : "long",
                           values_.mask(varying), value);
    }

    /// All work-items of a group must meet each barrier, so there a thread that has failed goes on, and does nothing.
    std::string fault(const Node& node, const std::string& mask) {
        return fmt::format("{{\nSPREAD(long, a, {})\nSPREAD(long, b, {})\n{} {{ record_fault(fault, {}, a[lane], "
                           "b[lane]); {} }}\n}}\n",
                           values_.vector(node.operands[1], "long"), values_.vector(node.operands[2], "long"),
                           for_each_lane(mask), node.value.bits, failed_threads_stay_ ? "alive = 0;" : "return false;");
    }

    /// Whether the literal compares places in the grid, which most vectors are wholly on one side of.
    [[nodiscard]] bool is_geometric(Literal literal) const {
        const Node& node = nodes_[literal.node];
        return (node.operation == Operation::less || node.operation == Operation::less_equal) &&
               uniformity_.step(node.operands[0]) && uniformity_.step(node.operands[1]);
    }

    struct Size {
        unsigned instructions = 0, accesses = 0;
    };

    void measure(Regions regions, Size& size) const {
        for (const Region& region : regions) {
            measure(region.body, size);
            if (region.kind != Kind::node) continue;
            size.instructions += instructions_for(nodes_[region.place]);
            if (is_access(nodes_[region.place].operation)) ++size.accesses;
        }
    }

    std::string braced(Regions regions, const Lanes& lanes) {
        return "{\n" + values_.within(Scope::branch, [&] { return for_threads(regions, lanes); }) + "}\n";
    }

    /// Runs the regions for the lanes of `mask`, which lie within `lanes`.
    std::string masked(const std::string& mask, bool is_mostly_full, Regions regions, const Lanes& lanes) {
        const std::string name = fmt::format("mask{}", ++masks_);
        Size size;
        measure(regions, size);
        const bool splits =
            lanes.may_split && is_mostly_full && size.accesses != 0 && size.instructions <= max_split_instructions;
        std::string source = fmt::format("const VECTOR(int) {} = {};\n", name, mask);
        source += fmt::format("if (ANY_OF({})) ", name);
        if (!splits) return source + braced(regions, {name, lanes.may_split});
        source += fmt::format("{{\nif (ALL_OF({})) ", name) + braced(regions, {});
        return source + "else " + braced(regions, {name, false}) + "}\n";
    }

    std::string branch(const Region& outermost, const Lanes& lanes) {
        const Region* region = &outermost;
        Guard guard{region->literal};
        while (region->body.size() == 1 && region->body[0].kind == Kind::branch)
            guard.push_back((region = region->body.data())->literal);
        const auto [uniform, varying] = divided(guard, &Uniformity::is_uniform);
        const std::string test = uniform.empty() ? "" : fmt::format("if ({}) ", values_.condition(uniform));
        if (varying.empty()) return test + braced(region->body, lanes);
        const bool is_mostly_full = std::ranges::any_of(varying, [&](Literal each) { return is_geometric(each); });
        return test + "{\n" + masked(values_.mask(varying, lanes.mask), is_mostly_full, region->body, lanes) + "}\n";
    }

    /// The loop's variable that says which lanes take part in a pass, if not all that have entered do.
    [[nodiscard]] std::optional<std::uint32_t> running_in(const Loop& loop) const {
        return uniformity_.is_uniform(loop) ? std::nullopt : loop.running;
    }

    std::string entry(const Loop& loop, const std::string& mask) {
        std::string source;
        for (const Loop::Carried& carried : loop.carried)
            source += values_.define(carried.variable,
                                     values_.as_for(nodes_[carried.variable].operands[0], carried.variable));
        for (const std::uint32_t latch : loop.latches) source += values_.define(latch, "0");
        const bool is_collective = uniformity_.is_collective(loop);
        if (const auto running = running_in(loop))
            source += values_.define(*running, values_.mask(is_collective ? loop.enters : Guard(), mask));
        if (is_collective && votes_to_enter(loop)) source += vote(loop, values_.mask(loop.enters, mask));
        return source;
    }

    /// All at once, since one variable may be another's next value.
    std::string assignments(const Loop& loop, bool group_wide) {
        std::string copies, source;
        for (const auto& [variable, next] : loop.carried) {
            if (!next || uniformity_.is_group_wide(variable) != group_wide) continue;
            copies += fmt::format("const {} next{} = {};\n", values_.declared_type(variable), variable,
                                  values_.as_for(*next, variable));
            source += fmt::format("{} = next{};\n", values_.name(variable), variable);
        }
        return copies.empty() ? "" : fmt::format("{{\n{}{}}}\n", copies, source);
    }

    std::string end_of_pass(const Loop& loop, const std::string& mask) {
        const auto running = running_in(loop);
        std::string source, goes_on = "1";
        if (!uniformity_.is_uniform(loop)) {
            // A loop whose running threads nothing asks for has no effect, and no second pass.
            const std::string lanes = running ? values_.name(*running) : "";
            if (running) source = fmt::format("{} = {};\n", lanes, values_.mask(loop.goes_on, lanes));
            goes_on = running ? lanes : values_.mask(loop.goes_on, mask);
            if (uniformity_.is_collective(loop)) source += vote(loop, goes_on);
            goes_on = fmt::format("ANY_OF({})", goes_on);
        }
        if (!uniformity_.is_collective(loop))
            source += fmt::format("go{} = {};\n", loop.start, failed_threads_stay_ ? "alive" : goes_on);
        return source + assignments(loop, false);
    }

    std::string own_loop(const Region& region, const Lanes& lanes) {
        const auto running = running_in(loop_of(region));
        const std::string pass = values_.within(Scope::pass, [&] {
            return for_threads(region.body, {running ? values_.name(*running) : lanes.mask, lanes.may_split});
        });
        return fmt::format("do {{\n{1}LEAVE(go{0});\n}} while (go{0});\nAFTER_LOOP(go{0});\n", region.place, pass);
    }

    const AnalysedKernel& kernel_;
    const std::vector<Node>& nodes_;
    const Uniformity& uniformity_;
    Values values_;
    Accesses accesses_;
    Listing listing_;
    bool failed_threads_stay_;
    std::set<std::uint32_t> voting_loops_;
    std::size_t masks_ = 0;
};

}  // namespace

KernelSource kernel_source(const Formula& kernel, const Facts& facts, const Mapping& mapping,
                           const std::function<std::string(const Parameter&)>& read) {
    const AnalysedKernel analysed(kernel, facts, mapping);
    return KernelWriter(analysed, read).write();
}

}  // namespace lockstep::formula
