#include "life/analysis/serial_plane.hpp"

#include "io/error.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::life::analysis {
namespace {

const char* objection_to(const Rule& rule) {
    if (rule.states != 2) return "has more than two states";
    if (!rule.is_two_state_table()) return "looks further than the nearest cells";
    if (rule.fills_space()) return "has B0";
    return rule.isotropic ? nullptr : "is not isotropic on the square grid";
}

}  // namespace

void check_rule(const Rule& rule, std::string_view what) {
    if (const char* const objection = objection_to(rule)) {
        throw input_error(
            "{} needs an isotropic rule with two states and without B0, such as B36/S23 or B2-a/S12, and {} {}", what,
            rule.name, objection);
    }
}

RuleTable::RuleTable(const Rule& rule) : lives_(rule.lives), fours_(1U << 18) {
    std::array<std::uint8_t, 4096> twos{};
    for (unsigned i = 0; i < twos.size(); ++i) {
        for (unsigned x = 0; x < 2; ++x) {
            if (lives((i >> x & 7) | (i >> (4 + x) & 7) << 3 | (i >> (8 + x) & 7) << 6))
                twos.at(i) |= static_cast<std::uint8_t>(1U << x);
        }
    }
    const auto two_of = [&](unsigned i) { return twos[(i & 15) | (i >> 6 & 15) << 4 | (i >> 12 & 15) << 8]; };
    for (unsigned i = 0; i < fours_.size(); ++i) fours_[i] = static_cast<std::uint8_t>(two_of(i) | two_of(i >> 2) << 2);
}

SerialPlane::SerialPlane(const RuleTable& rule, const CellList& cells) : rule_(&rule), populations_{cells.size(), 0} {
    if (cells.empty()) return;
    // A small pattern then lies within one tile.
    const Box box = box_of(cells);
    origin_ = {box.x0 + box.width() / 2 - 16, box.y0 + box.height() / 2 - 16};
    tiles_.reserve(9);
    for (const Point cell : moved(cells, {-origin_.x, -origin_.y})) {
        const std::uint32_t index = tile_at({cell.x >> 5, cell.y >> 5});
        link(index);
        Tile& tile = tiles_[index];
        const auto y = static_cast<int>(cell.y & 31);
        const std::uint32_t bit = 1U << (cell.x & 31);
        tile.envelope[y] = tile.cells[0][y] |= bit;
        // The generation before the start counts as empty, and did not lead to it.
        for (const unsigned side : {0U, 1U}) mark_around(tile, y, bit, side);
    }
}

std::uint32_t SerialPlane::tile_at(Point place) {
    const auto [entry, is_new] = indices_.try_emplace(place, static_cast<std::uint32_t>(tiles_.size()));
    if (is_new) tiles_.push_back({place});
    return entry->second;
}

void SerialPlane::link(std::uint32_t index) {
    if (std::exchange(tiles_[index].is_linked, true)) return;
    const Point place = tiles_[index].place;
    for (int i = 0; i < 9; ++i) {
        const std::uint32_t neighbour = tile_at({place.x + i % 3 - 1, place.y + i / 3 - 1});
        tiles_[index].around[i] = neighbour;
    }
}

void SerialPlane::mark_around(const Tile& tile, int y, std::uint32_t columns, unsigned side) {
    const auto mark = [&](int column_of_tiles, std::uint32_t bits) {
        for (int row = y - 1; row <= y + 1; ++row) {
            const std::uint32_t index = tile.around[3 * ((row >> 5) + 1) + column_of_tiles];
            Tile& target = tiles_[index];
            if (target.due_rows[side] == 0) due_tiles_[side].push_back(index);
            target.due_rows[side] |= 1U << (row & 31);
            target.due[side][row & 31] |= bits;
        }
    };
    mark(1, columns | columns << 1 | columns >> 1);
    if ((columns & 1) != 0) mark(0, 1U << 31);
    if (columns >> 31 != 0) mark(2, 1);
}

/// Bit 0 is the cell west of the tile. `y` may be one past either edge.
inline std::uint64_t SerialPlane::wide_row(const Tile& tile, int y) const {
    const auto word = [&](int column_of_tiles) -> std::uint64_t {
        return tiles_[tile.around[3 * ((y >> 5) + 1) + column_of_tiles]].cells[generation_ % 2][y & 31];
    };
    return word(0) >> 31 | word(1) << 1 | word(2) << 33;
}

void SerialPlane::step_tile(Tile& tile) {
    const unsigned now = generation_ % 2, next = 1 - now;
    for (std::uint32_t rows = std::exchange(tile.due_rows[now], 0); rows != 0; rows &= rows - 1) {
        const int y = std::countr_zero(rows);
        ++work_;
        const std::uint64_t above = wide_row(tile, y - 1), here = wide_row(tile, y), below = wide_row(tile, y + 1);
        const std::uint32_t before = tile.cells[next][y];
        std::uint32_t after = before;
        for (std::uint32_t due = std::exchange(tile.due[now][y], 0); due != 0;) {
            const int x = std::countr_zero(due);
            after = (after & ~(15U << x)) | rule_->next(above >> x, here >> x, below >> x) << x;
            due &= ~(15U << x);
        }
        if (after == before) continue;
        tile.cells[next][y] = after;
        tile.envelope[y] |= after;
        populations_[next] += std::popcount(after) - std::popcount(before);
        mark_around(tile, y, after ^ before, next);
    }
}

void SerialPlane::step() {
    std::vector<std::uint32_t>& due = due_tiles_[generation_ % 2];
    for (const std::uint32_t index : due) link(index);
    for (const std::uint32_t index : due) step_tile(tiles_[index]);
    due.clear();
    ++generation_;
}

bool SerialPlane::is_alive(Point cell) const {
    cell = {cell.x - origin_.x, cell.y - origin_.y};
    const auto entry = indices_.find({cell.x >> 5, cell.y >> 5});
    return entry != indices_.end() &&
           (tiles_[entry->second].cells[generation_ % 2][cell.y & 31] >> (cell.x & 31) & 1) != 0;
}

CellList SerialPlane::listed(const std::function<const Rows&(const Tile&)>& rows_of) const {
    std::vector<Point> all;
    for (const Tile& tile : tiles_) {
        if (!tile.is_linked) continue;
        const Rows& rows = rows_of(tile);
        for (int y = 0; y < 32; ++y) {
            for (std::uint32_t left = rows[y]; left != 0; left &= left - 1)
                all.push_back({32 * tile.place.x + std::countr_zero(left), 32 * tile.place.y + y});
        }
    }
    return moved(in_order(std::move(all)), origin_);
}

CellList SerialPlane::cells() const {
    return listed([&](const Tile& tile) -> const Rows& { return tile.cells[generation_ % 2]; });
}

void SerialPlane::restart_envelope() {
    for (Tile& tile : tiles_)
        std::ranges::transform(tile.cells[0], tile.cells[1], tile.envelope.begin(), std::bit_or());
}

CellList SerialPlane::envelope() const {
    return listed([](const Tile& tile) -> const Rows& { return tile.envelope; });
}

}  // namespace lockstep::life::analysis
