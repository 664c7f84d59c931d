#pragma once

#include "life/cells.hpp"
#include "life/grid.hpp"
#include "life/rule.hpp"

#include <memory>
#include <optional>
#include <string>

namespace lockstep::life {

/// A cellular automaton: a rule on a grid.
struct Automaton {
    Rule rule;
    Grid grid;

    /// The rule with its grid suffix.
    [[nodiscard]] std::string name() const { return rule.name + grid.suffix(); }
};

class Quadtree;

/// Cells at one generation, with the automaton that they follow.
struct Pattern {
    Automaton automaton;
    Cells cells;
    std::uint64_t generation = 0;
    /// A large macrocell, or a large result of HashLife, has its cells here and none in `cells`.
    std::shared_ptr<const Quadtree> tree;

    /// Takes the cells of a tree, which it keeps if they would take much memory.
    void assign(std::shared_ptr<const Quadtree> source);
    /// Moves the tree's cells to `cells`. Throws InputError if they are too many.
    void expand();
    [[nodiscard]] CellCount count() const;
    [[nodiscard]] std::optional<Box> box() const;

    /// Throws InputError if the cells do not fit the grid, or the rule cannot run on it.
    void validate() const;

    /// How many generations can be run, and the result still be written and read again.
    [[nodiscard]] std::uint64_t generations_left() const;
    /// Throws InputError if `generations` is more than that.
    void check_generations(std::uint64_t generations) const;
};

/// As `Pattern`'s functions of these names, for cells within a box. On a finite grid, give no box.
std::uint64_t generations_left(std::uint64_t generation, const std::optional<Box>& box, unsigned range);
void check_generations(std::uint64_t generations, std::uint64_t generation, const std::optional<Box>& box,
                       unsigned range);

/// What the user says in place of what a pattern's source says.
struct Overrides {
    struct Size {
        std::int64_t width = 0, height = 0;  ///< 0 is infinite
    };

    std::optional<std::string> rule;  ///< without a suffix, it keeps the source's grid
    std::optional<Size> size;
    std::optional<bool> wrap;  ///< edges wrap or are dead; a new size wraps unless this says otherwise
    RuleFolders rule_folders;  ///< where a rule file is sought before Golly's folders
    std::shared_ptr<const RuleFile> rule_at_hand;  ///< taken before any other rule file of its name

    /// The automaton for a source with its own rule (empty for Conway's), and its own grid if that has no suffix.
    [[nodiscard]] Automaton apply(std::string_view source_rule, const Grid& source_grid = {}) const;
};

/// Where Golly puts the top left cell of a pattern of that size which does not say where it is.
Point default_corner(const Grid& grid, std::int64_t width, std::int64_t height);

}  // namespace lockstep::life
