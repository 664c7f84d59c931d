#include "life/hashlife/node_store.hpp"

#include <algorithm>

namespace lockstep::life::hashlife {
namespace {

constexpr std::uint64_t first_slots = 1U << 14;

}  // namespace

NodeStore::NodeStore(std::uint64_t max_bytes)
    : max_bytes_(max_bytes),
      max_slots_(std::clamp(std::bit_floor(max_bytes / 4 / sizeof(Slot)), first_slots, std::uint64_t{bitmap_bit})) {
    for (Id id = 0; id < Quadtree::cell_ids; ++id) nodes_.push({.result = 0});
    bitmaps_.push({});
    make_table(first_slots);
}

double NodeStore::fullness() const {
    // Set aside are the table's largest size with the one that it grows from, and a page for each array to end in.
    const std::uint64_t room = max_bytes_ - max_slots_ * sizeof(Slot) * 3 / 2 - 2 * PagedArray<Node>::page_bytes;
    const std::uint64_t used = nodes_.size() * sizeof(Node) + bitmaps_.size() * sizeof(Bitmap);
    return std::max(static_cast<double>(used) / static_cast<double>(room),
                    entries_ / (0.75 * static_cast<double>(max_slots_)));
}

void NodeStore::make_table(std::uint64_t slots) {
    table_ = os::allocate_pages(slots * sizeof(Slot));
    slots_ = reinterpret_cast<Slot*>(table_.get());
    std::fill_n(slots_, slots, Slot{});
    mask_ = static_cast<std::uint32_t>(slots - 1);
    shift_ = std::countl_zero(mask_);
    grow_at_ = slots < max_slots_ ? mask_ / 2 : 0;
}

void NodeStore::insert(Slot slot) {
    std::uint32_t at = slot.hash >> shift_;
    while (slots_[at].id != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
}

void NodeStore::grow() {
    const auto old_table = table_;
    const std::span old(slots_, std::size_t{mask_} + 1);
    make_table(2 * old.size());
    for (const Slot slot : old) {
        if (slot.id != 0) insert(slot);
    }
}

void NodeStore::collect(std::span<Id> roots, Keep keep) {
    // The table is made anew, so until then its memory holds each node's mark, and then its new id.
    const std::span<Id> new_ids(reinterpret_cast<Id*>(slots_), std::size_t{nodes_.size()} + bitmaps_.size());
    const auto new_id = [&, nodes = nodes_.size()](Id id) -> Id& {
        return new_ids[is_bitmap(id) ? nodes + (id & ~bitmap_bit) : id];
    };
    std::ranges::fill(new_ids, unknown);
    for (Id id = 0; id < Quadtree::cell_ids; ++id) new_id(id) = id;

    const auto mark = [&](const auto& self, Id id) -> void {
        if (id == unknown || new_id(id) != unknown) return;
        new_id(id) = id;
        if (is_bitmap(id)) return;
        for (const Id quarter : nodes_[id].quarters) self(self, quarter);
        if (keep == Keep::roots_results) return;
        self(self, nodes_[id].result);
        self(self, nodes_[id].early_result);
    };
    for (const Id root : roots) {
        mark(mark, root);
        mark(mark, nodes_[root].result);
        mark(mark, nodes_[root].early_result);
    }

    Id nodes = Quadtree::cell_ids, bitmaps = 1;
    for (Id index = 1; index < bitmaps_.size(); ++index) {
        if (new_id(index | bitmap_bit) == unknown) continue;
        bitmaps_[bitmaps] = bitmaps_[index];
        new_id(index | bitmap_bit) = bitmaps++ | bitmap_bit;
    }
    for (Id id = Quadtree::cell_ids; id < nodes_.size(); ++id) {
        if (new_id(id) == unknown) continue;
        nodes_[nodes] = nodes_[id];
        new_id(id) = nodes++;
    }
    const auto renumbered = [&](Id id) { return id == unknown ? id : new_id(id); };
    for (Id id = Quadtree::cell_ids; id < nodes; ++id) {
        Node& node = nodes_[id];
        for (Id& quarter : node.quarters) quarter = new_id(quarter);
        node.result = renumbered(node.result);
        node.early_result = renumbered(node.early_result);
        if (node.early_result == unknown) node.early_step = 0;
    }
    for (Id& root : roots) root = new_id(root);

    nodes_.truncate(nodes);
    bitmaps_.truncate(bitmaps);
    std::fill_n(slots_, std::size_t{mask_} + 1, Slot{});
    entries_ = nodes - Quadtree::cell_ids + bitmaps - 1;
    for (Id id = Quadtree::cell_ids; id < nodes; ++id) insert({hash_of(nodes_[id].quarters), id});
    for (Id index = 1; index < bitmaps; ++index) insert({hash_of(bitmaps_[index]), index | bitmap_bit});
}

}  // namespace lockstep::life::hashlife
