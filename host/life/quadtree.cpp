#include "life/quadtree.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <limits>

namespace lockstep::life {
namespace {

constexpr int level_of_a_tile = 6;

Box moved_by(const Box& box, Point by) {
    return {box.x0 + by.x, box.y0 + by.y, box.x1 + by.x, box.y1 + by.y};
}

void include_cells(Quadtree::Node& node, const Box& box, const Population& population) {
    node.box = node.population == 0 ? box : node.box.joined(box);
    node.population += population;
}

/// The share of the cells from `first` to `last` that lie in the `side` cells from `start`, up to `end`.
double share_within(std::int64_t first, std::int64_t last, std::int64_t start, std::int64_t side, std::int64_t end) {
    const std::int64_t stop = start + std::min(side - 1, end - start);
    return static_cast<double>(std::min(last, stop) - std::max(first, start) + 1) /
           static_cast<double>(last - first + 1);
}

}  // namespace

Quadtree::Quadtree(unsigned states) : states_(states), nodes_(cell_ids, Node{.population = 1, .in_last_row = 1}) {
    nodes_[0] = {};
}

Point Quadtree::corner_of_root(int level) {
    const auto half = static_cast<std::int64_t>(std::uint64_t{1} << level >> 1);
    return {-half, 1 - half};
}

Point Quadtree::corner_of_quarter(Point corner, int level, unsigned quarter) {
    const std::int64_t half = std::int64_t{1} << (level - 1);
    return {corner.x + quarter % 2 * half, corner.y + quarter / 2 * half};
}

Quadtree::Id Quadtree::add(int level, const Quarters& quarters) {
    Node node{.quarters = quarters, .level = level};
    for (unsigned i = 0; i < 4; ++i) {
        if (quarters[i] == 0) continue;
        const Node& part = nodes_[quarters[i]];
        include_cells(node, moved_by(part.box, corner_of_quarter({}, level, i)), part.population);
        node.tiles += part.tiles;
        if (i >= 2) node.in_last_row += part.in_last_row;
    }
    if (node.population == 0) return 0;
    if (level <= level_of_a_tile) node.tiles = 1;
    nodes_.push_back(node);
    return static_cast<Id>(nodes_.size() - 1);
}

Quadtree::Id Quadtree::add(int level, const Bitmap& cells) {
    Node node{.tiles = 1, .level = level, .bitmap = static_cast<std::uint32_t>(bitmaps_.size())};
    for (std::int64_t y = 0; y < Bitmap::side; ++y) {
        if (const Bitmap::Row row = cells.rows[y])
            include_cells(node, {std::countr_zero(row), y, Bitmap::side - 1 - std::countl_zero(row), y},
                          std::popcount(row));
    }
    if (node.population == 0) return 0;
    node.in_last_row = std::popcount(cells.rows[(1U << level) - 1]);
    bitmaps_.push_back(cells);
    nodes_.push_back(node);
    return static_cast<Id>(nodes_.size() - 1);
}

Bitmap Quadtree::bitmap(Id id) const {
    Bitmap whole;
    walk({id, {}}, {0, 0, Bitmap::side - 1, Bitmap::side - 1}, 0, [&](Id part, Point corner) {
        const Node& node = nodes_[part];
        for (std::int64_t y = node.box.y0; y <= node.box.y1; ++y)
            whole.rows[corner.y + y] |=
                static_cast<Bitmap::Row>((node.bitmap == 0 ? 1U : bitmaps_[node.bitmap].rows[y]) << corner.x);
    });
    return whole;
}

Box Quadtree::box_of(const Placed& node) const {
    return moved_by(nodes_[node.id].box, node.corner);
}

bool Quadtree::meets(const Placed& node, const Box& wanted) const {
    if (node.id == 0) return false;
    const Box box = box_of(node);
    return box.x0 <= wanted.x1 && box.x1 >= wanted.x0 && box.y0 <= wanted.y1 && box.y1 >= wanted.y0;
}

std::optional<Box> Quadtree::box() const {
    if (root_ == 0) return std::nullopt;
    return box_of({root_, corner_of_root(nodes_[root_].level)});
}

bool Quadtree::can_expand() const {
    return tiles() * Cells(states_).planes() <= 0x1p20;
}

Cells Quadtree::cells() const {
    const Box all = box().value_or(Box{});
    if (can_expand()) return cells_meeting(all);
    throw input_error("the pattern is too large to expand: {:.4g} cells in {} x {}, which would take {:.3g} GiB. Only "
                      "HashLife runs it, on the unbounded plane, and only .mc holds it",
                      static_cast<double>(count().population), io::with_commas(all.width()),
                      io::with_commas(all.height()), tiles() * Cells(states_).planes() / (1 << 21));
}

void Quadtree::expand(const Placed& node, Cells& cells) const {
    walk(node, box_of(node), 0, [&](Id id, Point corner) {
        const Node& part = nodes_[id];
        if (part.bitmap == 0) return cells.set(corner, id);
        std::array<std::uint64_t, Bitmap::side> rows{};
        std::ranges::copy(bitmaps_[part.bitmap].rows, rows.begin());
        cells.from_bits(box_of({id, corner}), rows,
                        {static_cast<std::uint64_t>(64 * part.box.y0 + part.box.x0), 64, 0});
    });
}

Cells Quadtree::cells_meeting(const Box& box) const {
    Cells cells(states_);
    for_each_node(box, level_of_a_tile, [&](Id id, Point corner) { expand({id, corner}, cells); });
    return cells;
}

/// `row` holds the nodes of one level that lie side by side.
void Quadtree::visit_rows(const std::vector<Placed>& row, const Box& wanted, const Visit& visit) const {
    if (row.empty()) return;
    const int level = nodes_[row.front().id].level;
    if (level <= level_of_a_tile) {
        Cells cells(states_);
        for (const Placed& node : row) expand(node, cells);
        return visit(cells);
    }
    for (const unsigned west : {0U, 2U}) {
        std::vector<Placed> half;
        for (const auto& [id, corner] : row) {
            for (const unsigned i : {west, west + 1}) {
                const Placed quarter{nodes_[id].quarters[i], corner_of_quarter(corner, level, i)};
                if (meets(quarter, wanted)) half.push_back(quarter);
            }
        }
        visit_rows(half, wanted, visit);
    }
}

void Quadtree::for_each_part(const Box& wanted, const Visit& visit) const {
    if (root_ != 0) visit_rows({{root_, corner_of_root(nodes_[root_].level)}}, wanted, visit);
}

std::vector<std::uint32_t> Quadtree::window_values(const Window& window) const {
    const auto shift = static_cast<int>(window.shift);
    const auto blocks = root_ == 0 ? std::nullopt : window.blocks_meeting(*box());
    if (!blocks) return std::vector<std::uint32_t>(window.size());
    const Box seen = moved_by(*blocks, window.corner);
    const Box wanted{seen.x0 << shift, seen.y0 << shift, ((seen.x1 + 1) << shift) - 1, ((seen.y1 + 1) << shift) - 1};
    if (shift < Bitmap::level || nodes_[root_].level <= level_of_a_tile) return window.values_of(cells_meeting(wanted));

    std::vector<std::uint32_t> values(window.size());
    const auto add_to_block = [&](Point cell, const Population& population) {
        const Point place{(cell.x >> shift) - window.corner.x, (cell.y >> shift) - window.corner.y};
        if (!blocks->contains(place)) return;
        std::uint32_t& value = values[place.y * window.columns + place.x];
        value = static_cast<std::uint32_t>(
            std::min<Population>(value + population, std::numeric_limits<std::uint32_t>::max()));
    };
    // Below the root, a node lies in one block but for its last row.
    for_each_node(wanted, std::min(shift, nodes_[root_].level - 1), [&](Id id, Point corner) {
        const Node& node = nodes_[id];
        add_to_block(corner, node.population - node.in_last_row);
        add_to_block({corner.x, corner.y + (std::int64_t{1} << node.level) - 1}, node.in_last_row);
    });
    return values;
}

void Quadtree::estimate_populations(const Box& view, std::int64_t side, std::span<double> populations) const {
    const std::int64_t columns = runtime::divide_up(view.width(), side);
    const int level = std::max(62 - std::countl_zero(static_cast<std::uint64_t>(side)), 0);
    for_each_node(view, level, [&](Id id, Point corner) {
        const Box box = box_of({id, corner});
        const auto first = [&](std::int64_t from, std::int64_t origin) {
            return (std::max(from, origin) - origin) / side;
        };
        for (std::int64_t y = first(box.y0, view.y0); y <= (std::min(box.y1, view.y1) - view.y0) / side; ++y) {
            const double in_row = static_cast<double>(nodes_[id].population) *
                                  share_within(box.y0, box.y1, view.y0 + y * side, side, view.y1);
            for (std::int64_t x = first(box.x0, view.x0); x <= (std::min(box.x1, view.x1) - view.x0) / side; ++x)
                populations[y * columns + x] +=
                    in_row * share_within(box.x0, box.x1, view.x0 + x * side, side, view.x1);
        }
    });
}

}  // namespace lockstep::life
