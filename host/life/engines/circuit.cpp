#include "life/engines/circuit.hpp"

#include "life/cells.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

namespace lockstep::life {
namespace {

/// Writes a truth table as a reduced binary decision diagram: one multiplexer for each distinct sub-table.
class CircuitWriter {
public:
    explicit CircuitWriter(const Rule& rule) {
        std::string table;
        for (unsigned index = 0; index < block::count; ++index) {
            unsigned cells = 0;
            for (unsigned level = 0; level < order.size(); ++level) cells |= (index >> (8 - level) & 1) << order[level];
            table += rule.lives[cells] ? '1' : '0';
        }
        const std::string result = signal(table, 0);
        code_ += fmt::format("return {};", result);
    }

    [[nodiscard]] const std::string& code() const { return code_; }

private:
    /// The cells of the block in the order in which they are decided: round the ring, which keeps the diagram of an
    /// isotropic rule small.
    static constexpr std::array<unsigned, 9> order{0, 1, 2, 5, 8, 7, 6, 3, 4};

    std::string signal(const std::string& table, unsigned level) {
        if (table.size() == 1) return table == "1" ? "ALL" : "NONE";
        if (const auto known = names_.find(table); known != names_.end()) return known->second;
        std::string if_clear = signal(table.substr(0, table.size() / 2), level + 1);
        const std::string if_set = signal(table.substr(table.size() / 2), level + 1);
        if (if_clear == if_set) return if_clear;

        constexpr std::array rows{"above", "here", "below"};
        constexpr std::array columns{"west", "centre", "east"};
        const std::string name = fmt::format("g{}", names_.size());
        code_ += fmt::format("const words {} = mux({}.{}, {}, {}); ", name, rows.at(order[level] / 3),
                             columns.at(order[level] % 3), if_clear, if_set);
        return names_[table] = name;
    }

    std::map<std::string, std::string> names_;
    std::string code_;
};

}  // namespace

runtime::Defines rule_defines(const Rule& rule) {
    runtime::Defines defines{{"PLANES", Cells(rule.states).planes()}, {"STATES", rule.states}};
    if (rule.counts) {
        defines.emplace_back("BIRTH", rule.counts->birth);
        defines.emplace_back("SURVIVAL", rule.counts->survival);
        defines.emplace_back("NEIGHBOURS", rule.neighbours);
    } else {
        defines.emplace_back("CIRCUIT", CircuitWriter(rule).code());
    }
    return defines;
}

}  // namespace lockstep::life
