// A stencil, one cell at a time. For a sample it follows only the cells that the sample depends on.

#include "array/stencil_plan.hpp"
#include "formula/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace lockstep::array {
namespace {

using Line = std::vector<std::int64_t>;  ///< some indices on one axis, in rising order
using Cell = std::array<std::int64_t, 3>;

/// Brings an index into the array by bouncing it off the ends. Nothing if the border is a value.
std::optional<std::int64_t> inside(std::int64_t i, std::int64_t side, Border border) {
    while (i < 0 || i >= side) {
        switch (border) {
        case Border::wrap: i += i < 0 ? side : -side; break;
        case Border::nearest: i += i < 0 ? 1 : -1; break;
        case Border::reflect: i = i < 0 ? -1 - i : 2 * side - 1 - i; break;
        case Border::mirror: i = side == 1 ? 0 : (i < 0 ? -i : 2 * side - 2 - i); break;
        default: return std::nullopt;
        }
    }
    return i;
}

/// The cells at all combinations of some indices on each axis, numbered in C order.
struct Lattice {
    std::vector<Line> lines;

    [[nodiscard]] std::uint64_t count() const {
        std::uint64_t count = 1;
        for (const Line& line : lines) count *= line.size();
        return count;
    }

    [[nodiscard]] Cell cell(std::uint64_t number) const {
        Cell cell{};
        for (std::size_t axis = lines.size(); axis-- > 0; number /= lines[axis].size())
            cell.at(axis) = lines[axis][number % lines[axis].size()];
        return cell;
    }

    /// For a cell that is missing, the number of another one.
    [[nodiscard]] std::uint64_t number(const Cell& cell) const {
        std::uint64_t number = 0;
        for (std::size_t axis = 0; const Line& line : lines) {
            const std::int64_t i = cell.at(axis++);
            const bool complete = i < std::ssize(line) && line[i] == i;
            number = number * line.size() +
                     (complete ? i : std::lower_bound(line.begin(), line.end() - 1, i) - line.begin());
        }
        return number;
    }
};

class Reference {
public:
    explicit Reference(const StencilPlan& plan) : plan_(plan), request_(plan.request) {}

    void run(Coverage coverage, const Visitor& visit, const runtime::Progress& progress) {
        const Lattice wanted = choose(coverage);
        for (std::size_t axis = 0; axis < rank(); ++axis) kept_.lines.push_back(sources(wanted.lines[axis], axis));
        for (std::uint64_t step = 0; step < request_.steps; ++step) {
            const formula::Formula& formula = plan_.formulas.at(type_);
            formula::Evaluator evaluate(formula, [&] { progress.step(step, request_.steps).report(0); });
            const bool last = step + 1 == request_.steps;
            const Lattice& cells = last ? wanted : kept_;
            std::vector<Value> next;
            const auto compute = [&](std::uint64_t number) {
                const Cell cell = cells.cell(number);
                const Value value = gather(formula, cell) ? evaluate(arguments_) : request_.value.as(formula.type());
                if (last) return visit(index(cell), value);
                next.push_back(convert(value, formula.type(), formula.type()));  // rounds a float16
            };
            for_each_covered(Coverage::all, cells.count(), formula.cost(), compute,
                             progress.step(step, request_.steps));
            previous_ = std::move(next);
            type_ = formula.type();
        }
    }

private:
    [[nodiscard]] std::size_t rank() const { return plan_.shape.size(); }
    [[nodiscard]] std::int64_t side(std::size_t axis) const { return static_cast<std::int64_t>(plan_.shape[axis]); }

    [[nodiscard]] std::uint64_t index(const Cell& cell) const {
        std::uint64_t index = 0;
        for (std::size_t axis = 0; axis < rank(); ++axis) index = index * plan_.shape[axis] + cell.at(axis);
        return index;
    }

    /// Every cell, or the start, the middle and the end of each axis.
    [[nodiscard]] Lattice choose(Coverage coverage) const {
        const std::uint64_t cells = sample_size(4 * plan_.first_formula().cost()) / request_.steps;
        const bool all = coverage == Coverage::all || count_of(plan_.shape) <= cells;
        const auto run = std::max<std::int64_t>(1, std::lround(std::pow(cells, 1.0 / static_cast<double>(rank())) / 3));
        Lattice lattice;
        for (std::size_t axis = 0; axis < rank(); ++axis) {
            const bool whole = all || side(axis) <= 3 * run;
            Line& line = lattice.lines.emplace_back(whole ? side(axis) : 3 * run);
            std::iota(line.begin(), line.end(), 0);
            if (whole) continue;
            for (std::int64_t& i : line) i += i / run * (side(axis) - 3 * run) / 2;
        }
        return lattice;
    }

    /// The indices on which those of `wanted` depend after the first step.
    [[nodiscard]] Line sources(const Line& wanted, std::size_t axis) const {
        if (request_.steps == 1 || std::ssize(wanted) == side(axis)) return wanted;
        std::set<std::int64_t> offsets, all(wanted.begin(), wanted.end());
        for (const auto& entry : plan_.formulas)
            for (const formula::Parameter& parameter : entry.second.parameters) offsets.insert(parameter.indices[axis]);
        Line newest = wanted;
        for (std::uint64_t step = 1; step < request_.steps && !newest.empty(); ++step) {
            for (const std::int64_t i : std::exchange(newest, {})) {
                for (const std::int64_t offset : offsets) {
                    const auto source = inside(i + offset, side(axis), request_.border);
                    if (source && all.insert(*source).second) newest.push_back(*source);
                }
            }
        }
        return {all.begin(), all.end()};
    }

    /// Sets the formula's arguments. False if the cell is to be filled instead.
    bool gather(const formula::Formula& formula, const Cell& cell) {
        arguments_.clear();
        for (const formula::Parameter& parameter : formula.parameters) {
            Cell neighbour{};
            bool exists = true;
            for (std::size_t axis = 0; axis < rank(); ++axis) {
                const auto i = inside(cell.at(axis) + parameter.indices[axis], side(axis), request_.border);
                exists = exists && i.has_value();
                neighbour.at(axis) = i.value_or(0);
            }
            if (!exists && request_.border == Border::fill) return false;
            if (!exists)
                arguments_.push_back(request_.value.as(parameter.type));
            else if (parameter.variable == 0 && !previous_.empty())
                arguments_.push_back(previous_[kept_.number(neighbour)]);
            else
                arguments_.push_back(plan_.arrays[parameter.variable].at(index(neighbour)).value);
        }
        return true;
    }

    const StencilPlan& plan_;
    const StencilRequest& request_;
    Type type_ = plan_.arrays.front().type();
    Lattice kept_;  ///< errors creep in from its gaps, but do not reach the sample
    std::vector<Value> previous_, arguments_;
};

}  // namespace

void stencil_reference(const StencilPlan& plan, Coverage coverage, const Visitor& visit,
                       const runtime::Progress& progress) {
    if (count_of(plan.shape) != 0) Reference(plan).run(coverage, visit, progress);
}

}  // namespace lockstep::array
