#include "life/hashlife/forest.hpp"

#include "io/error.hpp"
#include "life/algorithm.hpp"

#include <algorithm>

namespace lockstep::life::hashlife {

Forest::Forest(const Rule& rule, std::uint64_t max_bytes)
    : store(max_bytes), states_(rule.states), has_bitmaps_(rule.is_two_state_table()) {}

void Forest::fail_for_memory() const {
    throw make_error<OutOfNodes>(
        ErrorKind::system,
        "the pattern is too varied for HashLife to hold in {} MiB; raise [:memory:], or use [:algorithm=cells:]",
        store.max_bytes() >> 20);
}

template <class Key>
Id Forest::add_checked(const Key& key) {
    check_room();
    return store.find_or_add(key);
}

Root Forest::padded(Root root) {
    const auto [nw, ne, sw, se] = store[root.id].quarters;
    const auto join = [&](Id a, Id b, Id c, Id d) { return store.find_or_add(Quarters{a, b, c, d}); };
    return {join(join(0, 0, 0, nw), join(0, 0, ne, 0), join(0, sw, 0, 0), join(se, 0, 0, 0)), root.level + 1};
}

Root Forest::with_room(Root root, int step_log) {
    root = padded(padded(root));
    while (root.level < step_log + 3) root = padded(root);
    return root;
}

Root Forest::trimmed(Root root) {
    for (; root.level > min_level; --root.level) {
        const Quarters quarters = store[root.id].quarters;
        for (unsigned i = 0; i < 16; ++i) {
            if (i % 4 != 3 - i / 4 && store[quarters[i / 4]].quarters[i % 4] != 0) return root;
        }
        root.id = store.find_or_add(inner(quarters));
    }
    return root;
}

Root Forest::add(const CellSource& cells) {
    const Quadtree* const tree = cells.tree();
    return trimmed(tree != nullptr && (*tree)[tree->root()].level >= min_level ? add_tree(*tree) : add_cells(cells));
}

template <class StateAt>
Id Forest::add_states(int level, Point corner, const StateAt& state_at) {
    if (level == 0) return state_at(corner);
    Quarters quarters{};
    for (unsigned i = 0; i < 4; ++i)
        quarters[i] = add_states(level - 1, Quadtree::corner_of_quarter(corner, level, i), state_at);
    return quarters == Quarters{} ? 0 : add_checked(quarters);
}

Root Forest::add_tree(const Quadtree& tree) {
    std::vector<Id> ids(tree.size(), unknown);
    const auto convert = [&](const auto& self, Id id) -> Id {
        if (id < Quadtree::cell_ids) return id;
        if (ids[id] != unknown) return ids[id];
        const Quadtree::Node& node = tree[id];
        if (has_bitmaps_ && node.level == Bitmap::level) return ids[id] = add_checked(tree.bitmap(id));
        if (node.bitmap != 0) {
            return ids[id] = add_states(node.level, {}, [cells = tree.bitmap(id)](Point at) -> Id {
                       return cells.rows[at.y] >> at.x & 1;
                   });
        }
        Quarters quarters{};
        for (unsigned i = 0; i < 4; ++i) quarters[i] = self(self, node.quarters[i]);
        return ids[id] = add_checked(quarters);
    };
    return {convert(convert, tree.root()), tree[tree.root()].level};
}

Id Forest::add_tile(const Cells& cells, const Cells::Tile& tile) {
    constexpr int tile_level = Bitmap::level + 1;
    static_assert(1 << tile_level == Cells::tile_side);
    if (!has_bitmaps_) return add_states(tile_level, {}, [&](Point at) { return cells.state_in(tile, at.x, at.y); });
    Quarters quarters{};
    for (unsigned i = 0; i < 4; ++i) {
        const Point corner = Quadtree::corner_of_quarter({}, tile_level, i);
        Bitmap quarter;
        for (int y = 0; y < Bitmap::side; ++y)
            quarter.rows[y] = static_cast<Bitmap::Row>(tile[corner.y + y] >> corner.x);
        quarters[i] = add_checked(quarter);
    }
    return add_checked(quarters);
}

Root Forest::add_cells(const CellSource& source) {
    const auto box = source.box();
    if (!box) return {0, min_level};
    Cells cells(states_);  // a row higher, which puts the tiles in line with the nodes
    source.for_each_part(*box, [&](const Cells& part) { cells.add(part.moved({0, -1})); });

    std::unordered_map<Point, Id, PointHash> layer;
    for (const auto& [place, tile] : cells.tiles()) layer[place] = add_tile(cells, tile);
    const auto is_central = [](const auto& entry) { return Box{-1, -1, 0, 0}.contains(entry.first); };
    int level = Bitmap::level + 1;
    for (; level + 1 < min_level || !std::ranges::all_of(layer, is_central); ++level) {
        std::unordered_map<Point, Quarters, PointHash> parents;
        for (const auto& [place, id] : layer)
            parents[{place.x >> 1, place.y >> 1}][2 * (place.y & 1) + (place.x & 1)] = id;
        layer.clear();
        for (const auto& [place, quarters] : parents) layer[place] = add_checked(quarters);
    }
    return {add_checked(Quarters{layer[{-1, -1}], layer[{0, -1}], layer[{-1, 0}], layer[{0, 0}]}), level + 1};
}

std::shared_ptr<const Quadtree> Forest::tree(Root root) const {
    const auto tree = std::make_shared<Quadtree>(states_);
    std::unordered_map<Id, Id> ids;
    const auto convert = [&](const auto& self, Id id, int level) -> Id {
        if (id < Quadtree::cell_ids) return id;
        Id& converted = ids[id];
        if (converted != 0) return converted;
        if (NodeStore::is_bitmap(id)) return converted = tree->add(level, store.bitmap(id));
        Quarters quarters{};
        for (unsigned i = 0; i < 4; ++i) quarters[i] = self(self, store[id].quarters[i], level - 1);
        return converted = tree->add(level, quarters);
    };
    tree->set_root(convert(convert, root.id, root.level));
    return tree;
}

std::shared_ptr<const Quadtree> to_quadtree(const Snapshot& pattern) {
    Forest forest(pattern.automaton.rule, os::memory_limit());
    return forest.tree(forest.add(*pattern.cells));
}

}  // namespace lockstep::life::hashlife
