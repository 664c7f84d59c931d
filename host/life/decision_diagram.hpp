#pragma once

#include "life/rule.hpp"

#include <vector>

namespace lockstep::life {

/// A function of a block of 3 x 3 cells as a reduced binary decision diagram (Bryant, "Graph-based algorithms for
/// Boolean function manipulation", 1986): one multiplexer for each distinct sub-table.
struct DecisionDiagram {
    /// A wire: 0 and 1 are the constants, and `first_gate + i` is the output of gate i.
    using Signal = unsigned;
    static constexpr Signal first_gate = 2;

    struct Gate {
        unsigned cell;  ///< 3 * row + column
        Signal if_clear, if_set;
    };

    std::vector<Gate> gates;  ///< each gate comes after the gates that it reads
    Signal output = 0;

    static DecisionDiagram of(const std::bitset<block::count>& table);
};

}  // namespace lockstep::life
