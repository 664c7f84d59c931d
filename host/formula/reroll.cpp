#include "formula/reroll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace lockstep::formula {
namespace {

using Op = Operation;

/// Up to a 7x7 stencil, straight code builds quickly and runs faster.
constexpr std::size_t max_straight_parameters = 49;
constexpr std::ptrdiff_t min_repeats = 4;
/// As much as 0.5 * float(m[1,1]) is computed anew by each link that needs it, and so does not set links apart.
constexpr std::size_t max_repeated_effort = 4;

std::span<const std::uint32_t> operands_of(const Node& node) {
    return {node.operands.data(), node.arity};
}

class Reroller {
public:
    Reroller(const Formula& formula, const std::vector<Read>& reads)
        : nodes_(formula.nodes), reads_(reads), uses_(nodes_.size()), examined_(nodes_.size()) {
        for (const Node& node : nodes_) {
            const bool is_slow = is_costly(node.operation) || is_reduction(node.operation);
            std::size_t effort = is_slow ? max_repeated_effort + 1 : 1;
            for (const std::uint32_t operand : operands_of(node)) {
                ++uses_[operand];
                effort += effort_[operand];
            }
            effort_.push_back(std::min(effort, max_repeated_effort + 1));
        }
    }

    Rerolled run() {
        const auto costly = static_cast<std::size_t>(std::ranges::count_if(nodes_, is_costly, &Node::operation));
        const bool is_long = reads_.size() > max_straight_parameters || costly > max_inlined;
        std::vector<bool> needed(nodes_.size());
        needed.back() = true;
        for (auto place = static_cast<std::uint32_t>(nodes_.size()); place-- > 0;) {
            if (!needed[place]) continue;
            if (is_long && !examined_[place]) find_chains(place);
            const auto chain = chains_.find(place);
            if (chain == chains_.end()) {
                for (const std::uint32_t operand : operands_of(nodes_[place])) needed[operand] = true;
                continue;
            }
            needed[nodes_[chain->second.front().nodes.back()].operands[0]] = true;
            for (const Link& link : chain->second)
                for (const std::uint32_t shared : link.shared) needed[shared] = true;
        }
        return {std::move(chains_), std::move(needed)};
    }

private:
    [[nodiscard]] bool can_link(std::uint32_t place) const {
        const Node& node = nodes_[place];
        return node.arity == 2 && node.length == 0 && has_trait(node.operation, trait::chains);
    }

    /// Follows first operands down from `last`. Each run of links whose forms recur becomes a chain.
    void find_chains(std::uint32_t last) {
        Chain links;
        for (std::uint32_t at = last; can_link(at) && (at == last || uses_[at] == 1); at = nodes_[at].operands[0]) {
            examined_[at] = true;
            links.push_back(link_at(at));
        }
        std::ranges::reverse(links);
        std::map<std::uint32_t, std::ptrdiff_t> repeats;
        for (const Link& link : links) ++repeats[link.form];
        const auto recurs = [&](const Link& link) { return repeats[link.form] >= min_repeats; };
        for (auto first = links.begin(); first != links.end();) {
            const auto end = std::find_if_not(first, links.end(), recurs);
            if (end - first >= min_repeats) chains_[std::prev(end)->nodes.back()] = Chain(first, end);
            first = std::find_if(end, links.end(), recurs);
        }
    }

    Link link_at(std::uint32_t place) {
        Link link;
        std::map<std::uint32_t, std::uint32_t, std::greater<>> uses_here{{nodes_[place].operands[1], 1}};
        for (const auto& [at, uses] : uses_here) {  // operands are earlier nodes, so they join behind this one
            const Node& node = nodes_[at];
            if (is_reduction(node.operation) || (uses != uses_[at] && effort_[at] > max_repeated_effort))
                link.shared.push_back(at);
            else
                for (const std::uint32_t operand : operands_of(node)) ++uses_here[operand];
        }
        std::map<std::uint32_t, std::string> names;
        for (const std::uint32_t shared : link.shared) names[shared] = fmt::format("v{}", shared);
        std::string form;
        describe(nodes_[place].operands[1], link, names, form);
        form += fmt::format("{} {} {}", static_cast<int>(nodes_[place].operation), opencl_type(nodes_[place].type),
                            names[nodes_[place].operands[1]]);
        link.nodes.push_back(place);
        link.form = forms_.try_emplace(form, static_cast<std::uint32_t>(forms_.size())).first->second;
        return link;
    }

    /// Adds a node to the link after its operands, and to `form` all about it but its words.
    void describe(std::uint32_t place, Link& link, std::map<std::uint32_t, std::string>& names, std::string& form) {
        if (names.contains(place)) return;
        const Node& node = nodes_[place];
        for (const std::uint32_t operand : operands_of(node)) describe(operand, link, names, form);
        form += fmt::format("{} {}", static_cast<int>(node.operation), to_string(node.type));
        for (const std::uint32_t operand : operands_of(node)) form += " " + names[operand];
        if (node.operation == Op::constant) {
            link.words.push_back(static_cast<std::uint32_t>(node.value.bits));
            if (held_as(node.type) != Type::f32)
                link.words.push_back(static_cast<std::uint32_t>(node.value.bits >> 32));
        } else if (node.operation == Op::parameter) {
            const Read& read = reads_[node.value.bits];
            form += read.pattern;
            link.words.insert(link.words.end(), read.coordinates.begin(), read.coordinates.end());
        } else {
            form += fmt::format(" {}", node.value.bits);
        }
        form += ';';
        names[place] = std::to_string(link.nodes.size());
        link.nodes.push_back(place);
    }

    const std::vector<Node>& nodes_;
    const std::vector<Read>& reads_;
    std::vector<std::uint32_t> uses_;
    std::vector<std::size_t> effort_;  ///< the nodes that it takes to compute each from nothing, up to one too many
    std::vector<bool> examined_;
    std::map<std::string, std::uint32_t> forms_;
    std::map<std::uint32_t, Chain> chains_;
};

}  // namespace

Rerolled reroll(const Formula& formula, const std::vector<Read>& reads) {
    if (std::ranges::any_of(formula.nodes, is_ordered, &Node::operation) || formula.has(Op::gather))
        return {{}, std::vector<bool>(formula.nodes.size(), true)};
    return Reroller(formula, reads).run();
}

}  // namespace lockstep::formula
