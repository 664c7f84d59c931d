#pragma once

#include "life/pattern.hpp"

#include <functional>
#include <memory>

namespace lockstep::life {

/// Cells that need not all be in one place.
class CellSource {
public:
    using Visit = std::function<void(const Cells&)>;

    virtual ~CellSource() = default;

    [[nodiscard]] virtual std::optional<Box> box() const = 0;
    /// Shows parts that have no row in common, from the top down. Together they hold at least the cells in `wanted`.
    virtual void for_each_part(const Box& wanted, const Visit& visit) const = 0;
    /// The cells as a tree. Null unless they are one, which may hold too many to go through.
    [[nodiscard]] virtual const Quadtree* tree() const { return nullptr; }
};

/// Cells that are in one place.
class WholeCells final : public CellSource {
public:
    /// `cells` must outlive this object.
    explicit WholeCells(const Cells& cells) : cells_(cells) {}

    [[nodiscard]] std::optional<Box> box() const override { return cells_.box(); }
    void for_each_part(const Box& /*wanted*/, const Visit& visit) const override { visit(cells_); }

private:
    const Cells& cells_;
};

/// A look at a pattern, for writing or drawing it. It lasts until the pattern changes.
struct Snapshot {
    const Automaton& automaton;
    std::uint64_t generation;
    std::shared_ptr<const CellSource> cells;

    Snapshot(const Pattern& pattern);
    /// A snapshot with the cells of `source` in place of the pattern's own.
    Snapshot(const Pattern& pattern, std::shared_ptr<const CellSource> source)
        : automaton(pattern.automaton), generation(pattern.generation), cells(std::move(source)) {}
};

}  // namespace lockstep::life
