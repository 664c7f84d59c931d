// The statements of a formula's function in OpenCL C: straight code, loops over vectors, and rerolled chains.

#include "formula/listing.hpp"
#include "formula/opencl.hpp"
#include "formula/reroll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>

namespace lockstep::formula {
namespace {

using Op = Operation;
using Names = std::vector<std::string>;

Names operand_names(const Node& node) {
    Names names;
    for (std::size_t i = 0; i < node.arity; ++i) names.push_back(fmt::format("v{}", node.operands.at(i)));
    return names;
}

/// The expression for each word of a chain's links of one form: the word itself if it is the same in all, else a
/// place in the link's `row` of the table. Adds those words to the rows.
Names tabulate(const Chain& chain, const Link& model, std::vector<std::vector<std::uint32_t>>& rows) {
    Names words;
    std::size_t column = rows[&model - chain.data()].size();
    for (std::size_t word = 0; word < model.words.size(); ++word) {
        const bool varies = std::ranges::any_of(
            chain, [&](const Link& link) { return link.form == model.form && link.words[word] != model.words[word]; });
        words.push_back(varies ? fmt::format("row[{}]", column++) : fmt::format("{:#x}U", model.words[word]));
        for (std::size_t i = 0; varies && i < chain.size(); ++i)
            if (chain[i].form == model.form) rows[i].push_back(chain[i].words[word]);
    }
    return words;
}

/// For each node, whether all lanes have the same value there, as they have for the counter of a constant range.
std::vector<bool> same_in_all_lanes(const Formula& formula) {
    std::vector<bool> same(formula.nodes.size(), true);
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::uint32_t place = 0; place < formula.nodes.size(); ++place) {
            const Node& node = formula.nodes[place];
            const bool differs = node.operation == Op::parameter || node.operation == Op::latch ||
                                 std::ranges::any_of(std::span(node.operands).first(node.arity),
                                                     [&](std::uint32_t operand) { return !same[operand]; });
            const std::uint32_t target = node.operation == Op::assign ? node.operands[0] : place;
            if (!differs || !same[target]) continue;
            same[target] = false;
            changed = true;
        }
    }
    return same;
}

class FunctionWriter {
public:
    FunctionWriter(const Formula& formula, std::string_view name, std::vector<Read> reads)
        : formula_(formula), name_(name), reads_(std::move(reads)), rerolled_(reroll(formula, reads_)),
          same_(same_in_all_lanes(formula)), calls_(formula, name, rerolled_.needed), listing_(formula) {}

    /// The function, after the tables and the functions that it needs.
    std::string source(std::string_view qualifier, std::string_view parameters) {
        for (std::size_t i = 0; i < formula_.functions.size(); ++i) {
            const Formula& function = formula_.functions[i];
            before_ += FunctionWriter(function, fmt::format("{}_function{}", name_, i), {{"x"}})
                           .source("INLINE", fmt::format("VECTOR({}) x", opencl_type(function.type())));
        }
        std::string body;
        for (std::uint32_t place = 0; place < formula_.nodes.size(); ++place) {
            if (!rerolled_.needed[place] || formula_.nodes[place].length != 0) continue;
            body += listing_.mark(place);
            if (const auto chain = rerolled_.chains.find(place); chain != rerolled_.chains.end())
                body += chain_loop(place, chain->second);
            else if (is_ordered(formula_.nodes[place].operation))
                body += statement(place);
            else if (formula_.nodes[place].operation == Op::gather)
                body += gather(place);
            else
                body += is_reduction(formula_.nodes[place].operation) ? loop(place) : definition(place);
        }
        return before_ + calls_.definitions() +
               listing_.of(fmt::format("{} VECTOR({}) {}({}) {{\n{}    return v{};\n}}\n", qualifier,
                                       opencl_type(formula_.type()), name_, parameters, body,
                                       formula_.nodes.size() - 1));
    }

private:
    std::string value(const Node& node) {
        if (node.operation == Op::parameter) {
            const Read& read = reads_[node.value.bits];
            return fmt::format(fmt::runtime(read.pattern), fmt::join(read.coordinates, ", "));
        }
        if (node.operation == Op::gather) {
            const Node& vector = formula_.nodes[node.operands[0]];
            const Read& read = reads_[vector.value.bits];
            return fmt::format(fmt::runtime(read.lookup), fmt::join(read.coordinates, ", "), vector.length,
                               operand_names(node)[1]);
        }
        return calls_.expression(node, operand_names(node));
    }

    [[nodiscard]] std::string definition(std::uint32_t place, const std::string& value) const {
        return fmt::format("    const VECTOR({}) v{} = {};\n", opencl_type(formula_.nodes[place].type), place, value);
    }

    std::string definition(std::uint32_t place) { return definition(place, value(formula_.nodes[place])); }

    [[nodiscard]] std::string variable(std::uint32_t place, const std::string& value) const {
        return fmt::format("    VECTOR({}) v{} = {};\n", opencl_type(formula_.nodes[place].type), place, value);
    }

    /// If a loop has one way out, a lane takes it in its last pass. So the latch may follow the value for as long as
    /// the lane runs, which is known without any logic. With several ways, a latch of a constant says which was taken.
    [[nodiscard]] std::uint32_t latch_condition(std::uint32_t latch) const {
        const auto& nodes = formula_.nodes;
        std::uint32_t loop = latch;
        while (nodes[loop].operation != Op::loop || std::ranges::count(formula_.exits_of(loop), latch) == 0) --loop;
        const bool has_flag = std::ranges::any_of(formula_.exits_of(loop), [&](std::uint32_t exit) {
            return nodes[exit].operation == Op::latch && nodes[nodes[exit].operands[1]].operation == Op::constant;
        });
        for (std::uint32_t place = loop; !has_flag && place < latch; ++place)
            if (nodes[place].operation == Op::copy && nodes[place].operands[0] == nodes[loop].operands[0] &&
                rerolled_.needed[place])
                return place;
        return nodes[latch].operands[0];
    }

    /// For a part of a loop.
    [[nodiscard]] std::string statement(std::uint32_t place) const {
        const Node& node = formula_.nodes[place];
        const Names x = operand_names(node);
        switch (node.operation) {
        case Op::variable: return variable(place, x[0]);
        case Op::copy: return definition(place, x[0]);
        case Op::assign: return fmt::format("    {} = {};\n", x[0], x[1]);
        case Op::latch:
            return fmt::format(
                "    v{} = {};\n", place,
                opencl_expression(formula_, {Op::select, node.type},
                                  {fmt::format("v{}", latch_condition(place)), x[1], fmt::format("v{}", place)}));
        case Op::loop: {
            std::string latches;
            for (const std::uint32_t exit : formula_.exits_of(place))
                if (formula_.nodes[exit].operation == Op::latch) latches += variable(exit, "0");
            return fmt::format("{}    while (ANY_LANE({})) {{\n", latches, x[0]);
        }
        case Op::repeat: return "    }\n";
        default: throw std::logic_error("only a kernel has effects");
        }
    }

    /// The statements that apply a link to the node `total`, with `words` in place of its own.
    std::string link_statements(const Link& link, const Names& words, std::uint32_t total) {
        std::string source;
        auto word = words.begin();
        for (const std::uint32_t place : std::span(link.nodes).first(link.nodes.size() - 1)) {
            const Node& node = formula_.nodes[place];
            if (node.operation == Op::constant) {
                std::string bits = *word++;
                if (held_as(node.type) != Type::f32) bits = fmt::format("(ulong){} << 32 | {}", *word++, bits);
                source += definition(place, fmt::format("SPLAT({0}, as_{0}({1}))", opencl_type(node.type), bits));
            } else if (node.operation == Op::parameter) {
                const Read& read = reads_[node.value.bits];
                Names coordinates(read.coordinates.size());
                for (std::string& coordinate : coordinates) coordinate = fmt::format("as_int({})", *word++);
                source += definition(place, fmt::format(fmt::runtime(read.pattern), fmt::join(coordinates, ", ")));
            } else {
                source += definition(place);
            }
        }
        const Node& step = formula_.nodes[link.nodes.back()];
        const Names operands{fmt::format("v{}", total), fmt::format("v{}", step.operands[1])};
        return source + fmt::format("    v{} = {};\n", total, opencl_expression(formula_, step, operands));
    }

    /// A row of the table starts with its link's form, if the chain has several.
    std::string chain_loop(std::uint32_t place, const Chain& chain) {
        std::map<std::uint32_t, const Link*> models;
        for (const Link& link : chain) models.try_emplace(link.form, &link);
        std::vector<std::vector<std::uint32_t>> rows(chain.size());
        for (std::size_t i = 0; models.size() > 1 && i < chain.size(); ++i) rows[i].push_back(chain[i].form);
        Names cases;
        for (const auto& [form, model] : models)
            cases.push_back(fmt::format("{}{{\n{}    }}",
                                        models.size() > 1 ? fmt::format("if (row[0] == {}) ", form) : "",
                                        link_statements(*model, tabulate(chain, *model, rows), place)));
        std::size_t width = 1;
        for (const auto& row : rows) width = std::max(width, row.size());
        before_ += fmt::format("constant uint {}_table{}[] = {{\n", name_, place);
        for (auto& row : rows) {
            row.resize(width);
            before_ += fmt::format("    {}U,\n", fmt::join(row, "U, "));
        }
        before_ += "};\n";
        return fmt::format("    VECTOR({0}) v{1} = v{2};\n"
                           "    _Pragma(\"unroll 1\") for (uint link = 0; link < {3}; ++link) {{\n"
                           "    constant uint* const row = {4}_table{1} + link * {5};\n    {6}\n    }}\n",
                           opencl_type(formula_.nodes[place].type), place,
                           formula_.nodes[chain.front().nodes.back()].operands[0], chain.size(), name_, width,
                           fmt::join(cases, " else "));
    }

    [[nodiscard]] std::string accumulator(std::uint32_t place) const {
        const Node& node = formula_.nodes[place];
        return fmt::format("    VECTOR({0}) v{1} = SPLAT({0}, {2});\n", opencl_type(node.type), place,
                           opencl_literal({node.type, fold_of(node, place).start}));
    }

    [[nodiscard]] std::string update(std::uint32_t place) const {
        const Node& node = formula_.nodes[place];
        const Node step = fold_of(node, place).step;
        return fmt::format("    v{} = {};\n", place,
                           node.operation == Op::element ? fmt::format("v{}", node.operands[0])
                                                         : opencl_expression(formula_, step, operand_names(step)));
    }

    void collect_vectors(std::uint32_t place, std::set<std::uint32_t>& found) const {
        const Node& node = formula_.nodes[place];
        if (node.length == 0 || !found.insert(place).second) return;
        for (std::size_t i = node.operation == Op::gather ? 1 : 0; i < node.arity; ++i)
            collect_vectors(node.operands.at(i), found);
    }

    /// The statements that come before a loop over a vector, and those that compute its element `i`.
    std::pair<std::string, std::string> element_statements(std::uint32_t place) {
        std::set<std::uint32_t> vectors;
        collect_vectors(place, vectors);
        std::string carried;
        std::string pass;
        for (const std::uint32_t vector : vectors) {
            const bool runs_on = formula_.nodes[vector].operation == Op::cumsum;
            if (runs_on) carried += accumulator(vector);
            pass += listing_.mark(vector);
            pass += runs_on ? update(vector) : definition(vector);
        }
        return {carried, pass};
    }

    /// Where the lanes share their index, only that element is computed. Otherwise each lane waits for its own.
    std::string gather(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [from, index, unused] = node.operands;
        const Node& vector = formula_.nodes[from];
        if (!same_[index] && vector.operation == Op::parameter && !reads_[vector.value.bits].lookup.empty())
            return definition(place);
        const auto [carried, pass] = element_statements(from);
        const std::string start = variable(place, fmt::format("SPLAT({}, NAN)", opencl_type(node.type)));
        if (same_[index] && carried.empty())
            return fmt::format("{0}    if (-{2} <= FIRST_LANE(v{1}) && FIRST_LANE(v{1}) < {2}) {{\n"
                               "    const uint i = FIRST_LANE(v{1}) + (FIRST_LANE(v{1}) < 0 ? {2} : 0);\n"
                               "{3}    v{4} = v{5};\n    }}\n",
                               start, index, vector.length, pass, place, from);
        const std::string wanted =
            fmt::format("TRUTH((v{0} == (long)i) | (v{0} == (long)i - {1}L))", index, vector.length);
        return fmt::format(
            "{}    {{\n{}    _Pragma(\"unroll 1\") for (uint i = 0; i < {}; ++i) {{\n{}    v{} = {};\n    }}\n    }}\n",
            start, carried, vector.length, pass, place,
            opencl_expression(formula_, {Op::select, node.type},
                              {wanted, operand_names(node)[0], fmt::format("v{}", place)}));
    }

    std::string loop(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [carried, pass] = element_statements(node.operands[0]);
        const bool picks = node.operation == Op::element;
        const std::uint64_t last = picks ? node.value.bits : formula_.nodes[node.operands[0]].length - 1;
        return fmt::format(
            "{}    {{\n{}    _Pragma(\"unroll 1\") for (uint i = {}; i <= {}; ++i) {{\n{}{}    }}\n    }}\n",
            accumulator(place), carried, picks && carried.empty() ? last : 0, last, pass, update(place));
    }

    const Formula& formula_;
    std::string name_;
    std::vector<Read> reads_;
    Rerolled rerolled_;
    std::vector<bool> same_;
    Calls calls_;
    Listing listing_;
    std::string before_;
};

}  // namespace

std::string function_source(const Formula& formula, std::string_view name) {
    Names parameters;
    std::vector<Read> reads;
    for (const Parameter& parameter : formula.parameters) {
        reads.push_back({fmt::format("p{}", reads.size())});
        parameters.push_back(fmt::format("VECTOR({}) {}", opencl_type(parameter.type), reads.back().pattern));
    }
    if (parameters.empty()) parameters.emplace_back("void");
    return FunctionWriter(formula, name, reads).source("FUNCTION", fmt::format("{}", fmt::join(parameters, ", ")));
}

std::string function_source(const Formula& formula, std::string_view name, std::string_view parameters,
                            const std::function<Read(const Parameter&)>& read) {
    std::vector<Read> reads;
    std::ranges::transform(formula.parameters, std::back_inserter(reads), read);
    return FunctionWriter(formula, name, reads).source("INLINE", parameters);
}

}  // namespace lockstep::formula
