#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::life {

/// A block of 3 x 3 cells as a number: bit 3 * row + column is set for a cell in state 1.
namespace block {
inline constexpr unsigned count = 512;
inline constexpr unsigned centre = 1U << 4;
inline constexpr unsigned all = count - 1;
}  // namespace block

/// A Life-like, Generations or isotropic non-totalistic rule.
struct Rule {
    /// Bit n stands for n live neighbours.
    struct Counts {
        unsigned birth = 0, survival = 0;
    };

    std::string name;                 ///< as Golly writes it
    std::bitset<block::count> lives;  ///< for each block, whether its centre is born or survives
    std::optional<Counts> counts;     ///< if `lives` depends only on the number of neighbours
    unsigned neighbours = 8;          ///< 8, 6 (hexagonal) or 4 (von Neumann)
    unsigned states = 2;              ///< with more, a cell that does not survive decays through the others
    unsigned range = 1;               ///< how far a cell sees

    /// Whether `lives` says everything about the rule.
    [[nodiscard]] bool is_two_state_table() const { return states == 2 && range == 1; }

    /// The next state of the centre of 3 x 3 cells, given row by row from the north-west. For a range of 1.
    [[nodiscard]] std::uint8_t next_state(const std::array<std::uint8_t, 9>& cells) const;

    /// B0: empty space comes alive.
    [[nodiscard]] bool fills_space() const { return lives[0]; }

    /// Under B0, an unbounded pattern is kept as its difference from the background, as in Golly.
    /// This says whether the background is alive in a generation.
    [[nodiscard]] bool background_alive(std::uint64_t generation) const {
        return fills_space() && (lives[block::all] || generation % 2 == 1);
    }
};

/// Reads any usual spelling, without a grid suffix. Throws InputError, naming the family of a rule that is not
/// supported.
Rule parse_rule(std::string_view text);

}  // namespace lockstep::life
