#include "life/analysis/cell_list.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

namespace lockstep::life::analysis {

std::size_t CellListHash::operator()(const CellList& cells) const noexcept {
    std::size_t hash = cells.size();
    for (const Point cell : cells) hash = std::rotl(hash, 23) * 0xD6E8FEB86659FD93 + PointHash()(cell);
    return hash;
}

CellList in_order(std::vector<Point> cells) {
    std::ranges::sort(cells, ReadingOrder());
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
}

CellList list_of(const Cells& cells) {
    std::vector<Point> list;
    cells.for_each([&](Point cell, unsigned /*state*/) { list.push_back(cell); });
    return in_order(std::move(list));
}

Cells cells_of(const CellList& list) {
    Cells cells;
    for (const Point cell : list) cells.set(cell, 1);
    return cells;
}

std::optional<std::size_t> place_in(const CellList& cells, Point cell) {
    const auto found = std::ranges::lower_bound(cells, cell, ReadingOrder());
    if (found == cells.end() || *found != cell) return std::nullopt;
    return found - cells.begin();
}

Box box_of(const CellList& cells) {
    const auto [west, east] = std::ranges::minmax(cells, {}, &Point::x);
    return {west.x, cells.front().y, east.x, cells.back().y};
}

CellList moved(CellList cells, Point by) {
    for (Point& cell : cells) cell = {cell.x + by.x, cell.y + by.y};
    return cells;
}

CellList at_origin(CellList cells) {
    const Box box = box_of(cells);
    return moved(std::move(cells), {-box.x0, -box.y0});
}

CellList turned(CellList cells, unsigned symmetry) {
    for (Point& cell : cells) {
        if ((symmetry & 1) != 0) cell.x = -cell.x;
        if ((symmetry & 2) != 0) cell.y = -cell.y;
        if ((symmetry & 4) != 0) std::swap(cell.x, cell.y);
    }
    return at_origin(in_order(std::move(cells)));
}

std::vector<std::size_t> connect(const CellList& cells, int distance, bool corners) {
    boost::disjoint_sets_with_storage<> sets(cells.size());
    for (int up = 0; up <= distance; ++up) {
        const int reach = up == distance && !corners ? distance - 1 : distance;
        std::size_t first = 0;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const Point from{cells[i].x - reach, cells[i].y - up}, to{cells[i].x + reach, from.y};
            while (ReadingOrder()(cells[first], from)) ++first;
            for (std::size_t j = first; j < i && !ReadingOrder()(to, cells[j]); ++j) sets.union_set(i, j);
        }
    }
    std::vector<std::size_t> labels(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) labels[i] = sets.find_set(i);
    return labels;
}

std::vector<CellList> parts_of(const CellList& cells, const CellList& envelope, int distance, bool corners) {
    const std::vector<std::size_t> labels = connect(envelope, distance, corners);
    std::unordered_map<std::size_t, std::size_t> numbers;
    std::vector<CellList> parts;
    std::size_t place = 0;
    for (const Point cell : cells) {
        while (envelope[place] != cell) ++place;
        const auto [entry, is_new] = numbers.try_emplace(labels[place], parts.size());
        if (is_new) parts.emplace_back();
        parts[entry->second].push_back(cell);
    }
    std::ranges::stable_sort(parts, std::greater(), &CellList::size);
    return parts;
}

void for_each_block(const CellList& cells, const std::function<void(Point, const Neighbours&)>& visit) {
    std::unordered_map<Point, Neighbours, PointHash> blocks;
    Neighbours none{};
    none.fill(-1);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        for (int bit = 0; bit < 9; ++bit) {
            const Point centre{cells[i].x + 1 - bit % 3, cells[i].y + 1 - bit / 3};
            blocks.try_emplace(centre, none).first->second.at(bit) = static_cast<int>(i);
        }
    }
    for (const auto& [centre, neighbours] : blocks) visit(centre, neighbours);
}

}  // namespace lockstep::life::analysis
