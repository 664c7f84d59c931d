#pragma once
// A transition function of any states as an ordered, reduced decision diagram (Bryant, "Graph-based algorithms for
// Boolean function manipulation", 1986), which Golly calls a rule tree.

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_set>
#include <vector>

namespace lockstep::life {

/// Places in a block of 3 x 3 cells.
namespace compass {
enum : std::uint8_t { north_west, north, north_east, west, centre, east, south_west, south, south_east };
}

struct RuleTree {
    unsigned states = 2;
    std::vector<std::uint8_t> order;  ///< the cells that are looked at, level by level
    /// A node is `states` entries, and the root comes first. An entry is where the next node starts or, on the last
    /// level, the next state.
    std::vector<std::uint32_t> entries;

    [[nodiscard]] std::uint8_t next_state(const std::array<std::uint8_t, 9>& cells) const {
        std::uint32_t at = 0;
        for (const std::uint8_t place : order) at = entries[at + cells[place]];
        return static_cast<std::uint8_t>(at);
    }
};

/// Makes a tree from the leaves up, and keeps equal nodes once.
class TreeBuilder {
public:
    using Node = std::uint32_t;

    TreeBuilder(unsigned states, std::vector<std::uint8_t> order);
    TreeBuilder(const TreeBuilder&) = delete;
    TreeBuilder& operator=(const TreeBuilder&) = delete;

    Node add(std::span<const Node> children);
    /// A node's entries, which are valid until the next `add`.
    [[nodiscard]] std::span<const Node> children(Node node) const { return {&tree_.entries[node], tree_.states}; }
    [[nodiscard]] std::size_t entries() const { return tree_.entries.size(); }

    /// Drops the nodes that `root` does not lead to. Returns the root's new number.
    Node keep_only(Node root);
    [[nodiscard]] RuleTree tree(Node root) const;

    /// The root for a function that takes one cell at a time: `look(summary, place, state)` gives a new summary of the
    /// cells so far, and `decide(summary)` the next state. The work follows the number of different summaries.
    template <class Summary, class Look, class Decide>
    Node add_function(const Summary& start, const Look& look, const Decide& decide) {
        std::vector<std::map<Summary, Node>> known(tree_.order.size());
        const auto node_for = [&](const auto& self, std::size_t level, const Summary& summary) -> Node {
            if (level == known.size()) return decide(summary);
            if (const auto found = known[level].find(summary); found != known[level].end()) return found->second;
            std::vector<Node> below(tree_.states);
            for (unsigned state = 0; state < below.size(); ++state)
                below[state] = self(self, level + 1, look(summary, tree_.order[level], state));
            return known[level][summary] = add(below);
        };
        return node_for(node_for, 0, start);
    }

private:
    /// Hashes and compares nodes by their entries.
    struct ByEntries {
        const TreeBuilder* builder;

        std::size_t operator()(Node node) const;
        bool operator()(Node one, Node other) const;
    };

    RuleTree tree_;
    std::unordered_set<Node, ByEntries, ByEntries> nodes_;
};

}  // namespace lockstep::life
