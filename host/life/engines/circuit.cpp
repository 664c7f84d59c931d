#include "life/engines/circuit.hpp"

#include "life/cells.hpp"
#include "life/decision_diagram.hpp"

#include <fmt/core.h>

#include <array>

namespace lockstep::life {
namespace {

/// The body of a function in OpenCL C, with a multiplexer for each gate.
std::string circuit_source(const DecisionDiagram& diagram) {
    const auto name = [](DecisionDiagram::Signal signal) -> std::string {
        if (signal >= DecisionDiagram::first_gate) return fmt::format("g{}", signal - DecisionDiagram::first_gate);
        return signal == 1 ? "ALL" : "NONE";
    };
    constexpr std::array rows{"above", "here", "below"};
    constexpr std::array columns{"west", "centre", "east"};
    std::string code;
    DecisionDiagram::Signal next = DecisionDiagram::first_gate;
    for (const auto& [cell, if_clear, if_set] : diagram.gates) {
        code += fmt::format("const words {} = mux({}.{}, {}, {}); ", name(next++), rows.at(cell / 3),
                            columns.at(cell % 3), name(if_clear), name(if_set));
    }
    return code + fmt::format("return {};", name(diagram.output));
}

}  // namespace

runtime::Defines rule_defines(const Rule& rule) {
    runtime::Defines defines{{"PLANES", Cells(rule.states).planes()}, {"STATES", rule.states}};
    if (rule.counts) {
        defines.emplace_back("BIRTH", rule.counts->birth);
        defines.emplace_back("SURVIVAL", rule.counts->survival);
        defines.emplace_back("NEIGHBOURS", rule.neighbours);
    } else {
        defines.emplace_back("CIRCUIT", circuit_source(DecisionDiagram::of(rule.lives)));
    }
    return defines;
}

}  // namespace lockstep::life
