#pragma once

#include "io/rgb.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::life {

/// A block of 3 x 3 cells as a number: bit 3 * row + column is set for a cell in state 1.
namespace block {
inline constexpr unsigned count = 512;
inline constexpr unsigned centre = 1U << 4;
inline constexpr unsigned all = count - 1;

/// The cells of a neighbourhood of 8, 6 or 4.
constexpr unsigned neighbours(unsigned size) {
    return size == 8 ? 0b111'101'111 : size == 6 ? 0b110'101'011 : 0b010'101'010;
}
}  // namespace block

struct LargerThanLife;
struct RuleFile;
struct RuleTree;

using Colours = std::map<unsigned, io::Rgb>;
using RuleFolders = std::vector<std::filesystem::path>;

/// A transition function, in one of three forms: the table `lives`, a `tree`, or `larger_than_life`. With the latter
/// two, only `lives[0]` has a meaning.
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
    bool isotropic = true;            ///< known to commute with all rotations and reflections of the square

    std::shared_ptr<const RuleTree> tree;                    ///< for states that do more than decay
    std::shared_ptr<const LargerThanLife> larger_than_life;  ///< for a range above 1
    std::shared_ptr<const RuleFile> file;                    ///< the file that the rule was read from
    std::shared_ptr<const Rule> base;  ///< of a History or Super form: what its odd states follow, away from state 6
    Colours colours;                   ///< for the states that have a colour of their own

    /// Whether `lives` says everything about the rule.
    [[nodiscard]] bool is_two_state_table() const { return states == 2 && range == 1; }

    /// The next state of the centre of 3 x 3 cells, given row by row from the north-west. For a range of 1.
    [[nodiscard]] std::uint8_t next_state(const std::array<std::uint8_t, 9>& cells) const;

    /// Without a tree: the next state of a cell, given whether its neighbours would let it be born or survive.
    [[nodiscard]] std::uint8_t after(unsigned state, bool favoured) const {
        if (state <= 1 && favoured) return 1;
        return static_cast<std::uint8_t>(state == 0 || state + 1 == states ? 0 : state + 1);
    }

    /// B0: empty space comes alive.
    [[nodiscard]] bool fills_space() const { return lives[0]; }

    /// Under B0, an unbounded pattern is kept as its difference from the background, as in Golly.
    /// This says whether the background is alive in a generation.
    [[nodiscard]] bool background_alive(std::uint64_t generation) const {
        return fills_space() && !tree && range == 1 && (lives[block::all] || generation % 2 == 1);
    }
};

/// Reads any usual spelling, without a grid suffix. Another name is that of a rule file: `at_hand`, or one that is
/// sought in `folders` and then in Golly's. Throws InputError.
Rule parse_rule(std::string_view text, const RuleFolders& folders = {}, const RuleFile* at_hand = nullptr);

}  // namespace lockstep::life
