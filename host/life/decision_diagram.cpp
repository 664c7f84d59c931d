#include "life/decision_diagram.hpp"

#include <array>
#include <map>

namespace lockstep::life {
namespace {

/// The cells of the block in the order in which they are decided: round the ring, which keeps the diagram of an
/// isotropic rule small.
constexpr std::array<unsigned, 9> decision_order{0, 1, 2, 5, 8, 7, 6, 3, 4};

struct DiagramBuilder {
    DecisionDiagram diagram;
    std::map<std::string, DecisionDiagram::Signal> known{{"0", 0}, {"1", 1}};

    DecisionDiagram::Signal signal(const std::string& table, unsigned depth) {
        if (const auto found = known.find(table); found != known.end()) return found->second;
        const auto if_clear = signal(table.substr(0, table.size() / 2), depth + 1);
        const auto if_set = signal(table.substr(table.size() / 2), depth + 1);
        if (if_clear == if_set) return if_clear;
        diagram.gates.push_back({decision_order.at(depth), if_clear, if_set});
        return known[table] = DecisionDiagram::first_gate + static_cast<unsigned>(diagram.gates.size()) - 1;
    }
};

}  // namespace

DecisionDiagram DecisionDiagram::of(const std::bitset<block::count>& table) {
    std::string reordered;
    for (unsigned index = 0; index < block::count; ++index) {
        unsigned cells = 0;
        for (unsigned depth = 0; depth < decision_order.size(); ++depth)
            cells |= (index >> (8 - depth) & 1) << decision_order.at(depth);
        reordered += table[cells] ? '1' : '0';
    }
    DiagramBuilder builder;
    builder.diagram.output = builder.signal(reordered, 0);
    return builder.diagram;
}

}  // namespace lockstep::life
