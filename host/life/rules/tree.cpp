#include "life/rules/tree.hpp"

#include <algorithm>
#include <unordered_map>

namespace lockstep::life {

std::size_t TreeBuilder::ByEntries::operator()(Node node) const {
    std::uint64_t hash = 0;
    for (const Node child : builder->children(node)) hash = (hash + child + 1) * 0x9E3779B97F4A7C15;
    return static_cast<std::size_t>(hash ^ hash >> 32);
}

bool TreeBuilder::ByEntries::operator()(Node one, Node other) const {
    return std::ranges::equal(builder->children(one), builder->children(other));
}

TreeBuilder::TreeBuilder(unsigned states, std::vector<std::uint8_t> order)
    : tree_{states, std::move(order)}, nodes_(0, ByEntries{this}, ByEntries{this}) {}

TreeBuilder::Node TreeBuilder::add(std::span<const Node> children) {
    const auto fresh = static_cast<Node>(tree_.entries.size());
    tree_.entries.insert(tree_.entries.end(), children.begin(), children.end());
    const Node node = *nodes_.insert(fresh).first;
    if (node != fresh) tree_.entries.resize(fresh);
    return node;
}

TreeBuilder::Node TreeBuilder::keep_only(Node root) {
    tree_ = tree(root);
    nodes_.clear();
    for (Node node = 0; node < tree_.entries.size(); node += tree_.states) nodes_.insert(node);
    return 0;
}

RuleTree TreeBuilder::tree(Node root) const {
    RuleTree result{tree_.states, tree_.order};
    std::vector<Node> level{root};
    for (std::size_t depth = 1; depth <= tree_.order.size(); ++depth) {
        const std::size_t first_below = result.entries.size() + level.size() * tree_.states;
        std::vector<Node> below;
        std::unordered_map<Node, Node> moved;
        const auto new_number = [&](Node child) {
            const auto [entry, fresh] =
                moved.try_emplace(child, static_cast<Node>(first_below + below.size() * tree_.states));
            if (fresh) below.push_back(child);
            return entry->second;
        };
        for (const Node node : level) {
            for (const Node child : children(node))
                result.entries.push_back(depth == tree_.order.size() ? child : new_number(child));
        }
        level = std::move(below);
    }
    return result;
}

}  // namespace lockstep::life
