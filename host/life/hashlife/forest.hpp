#pragma once

#include "life/hashlife/node_store.hpp"

namespace lockstep::life::hashlife {

/// A whole pattern in a store, placed as a `Quadtree` is.
struct Root {
    Id id = 0;
    int level = 0;
};

/// Moves patterns into and out of a store. It throws SystemError for a pattern that does not fit.
class Forest {
public:
    /// The lowest level of a root. Lower roots would have leaves among their quarters' quarters.
    static constexpr int min_level = Bitmap::level + 3;

    Forest(const Rule& rule, std::uint64_t max_bytes);

    NodeStore store;

    [[nodiscard]] bool has_bitmaps() const { return has_bitmaps_; }

    Root add(const CellSource& cells);
    [[nodiscard]] std::shared_ptr<const Quadtree> tree(Root root) const;

    /// The same cells, with empty space around them.
    Root padded(Root root);
    /// The same cells in a root whose central half holds all that they can reach in 2^`step_log` generations.
    Root with_room(Root root, int step_log);
    /// The same cells in the lowest root.
    Root trimmed(Root root);
    /// The four nodes that meet at the centre of these four.
    [[nodiscard]] Quarters inner(const Quarters& quarters) const {
        return {store[quarters[0]].quarters[3], store[quarters[1]].quarters[2], store[quarters[2]].quarters[1],
                store[quarters[3]].quarters[0]};
    }

    /// Throws OutOfNodes if the store is full.
    void check_room() const {
        if (store.fullness() >= 1) fail_for_memory();
    }
    [[noreturn]] void fail_for_memory() const;

private:
    Root add_tree(const Quadtree& tree);
    Root add_cells(const CellSource& cells);
    template <class StateAt>
    Id add_states(int level, Point corner, const StateAt& state_at);
    Id add_tile(const Cells& cells, const Cells::Tile& tile);
    template <class Key>
    Id add_checked(const Key& key);

    unsigned states_;
    bool has_bitmaps_;
};

/// The cells as a tree in which no two nodes are alike, under the lowest root.
std::shared_ptr<const Quadtree> to_quadtree(const Snapshot& pattern);

}  // namespace lockstep::life::hashlife
