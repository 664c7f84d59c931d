#include "life/engines/reference.hpp"

#include "life/engines/engine.hpp"

namespace lockstep::life {
namespace {

std::int64_t wrapped(std::int64_t value, std::int64_t length) {
    return length == 0 ? value : (value % length + length) % length;
}

/// Where a step over the top or the bottom of a grid with joined edges leads. Coordinates count from its corner.
Point over_the_top(Point at, std::int64_t width, std::int64_t height, bool twisted, std::int64_t shift) {
    if (height == 0 || (at.y >= 0 && at.y < height)) return at;
    const std::int64_t x = twisted ? width - 1 - at.x - shift : at.y < 0 ? at.x - shift : at.x + shift;
    return {x, wrapped(at.y, height)};
}

Point transposed(Point point) {
    return {point.y, point.x};
}

Point on_sphere(Point at, std::int64_t side) {
    const std::int64_t last = side - 1;
    const bool off_x = at.x < 0 || at.x > last;
    const bool off_y = at.y < 0 || at.y > last;
    if (off_x && off_y) return {at.x < 0 ? 0 : last, at.y < 0 ? 0 : last};
    if (off_y) return {at.y < 0 ? 0 : last, at.x};
    return {at.y, at.x < 0 ? 0 : last};
}

/// A finite grid, one byte a cell, with a border that is copied from the joined edges.
class FiniteReference final : public Engine {
public:
    explicit FiniteReference(const Pattern& pattern)
        : automaton_(pattern.automaton), box_(automaton_.grid.box()), states_((box_.width() + 2) * (box_.height() + 2)),
          next_(states_.size()) {
        pattern.cells.for_each(
            [&](Point cell, unsigned state) { states_[index(cell)] = static_cast<std::uint8_t>(state); });
    }

    std::uint64_t advance(std::uint64_t /*most*/) override {
        for (std::int64_t x = box_.x0 - 1; x <= box_.x1 + 1; ++x) {
            copy_border({x, box_.y0 - 1});
            copy_border({x, box_.y1 + 1});
        }
        for (std::int64_t y = box_.y0; y <= box_.y1; ++y) {
            copy_border({box_.x0 - 1, y});
            copy_border({box_.x1 + 1, y});
        }
        for (std::int64_t y = box_.y0; y <= box_.y1; ++y) {
            for (std::int64_t x = box_.x0; x <= box_.x1; ++x) {
                std::array<std::uint8_t, 9> around{};
                for (int n = 0; n < 9; ++n) around[n] = states_[index({x + n % 3 - 1, y + n / 3 - 1})];
                next_[index({x, y})] = automaton_.rule.next_state(around);
            }
        }
        states_.swap(next_);
        return 1;
    }

    [[nodiscard]] Cells cells() const override {
        Cells result(automaton_.rule.states);
        for (std::int64_t y = box_.y0; y <= box_.y1; ++y) {
            for (std::int64_t x = box_.x0; x <= box_.x1; ++x) result.set({x, y}, states_[index({x, y})]);
        }
        return result;
    }

private:
    [[nodiscard]] std::size_t index(Point cell) const {
        return (cell.y - box_.y0 + 1) * (box_.width() + 2) + (cell.x - box_.x0 + 1);
    }

    void copy_border(Point place) {
        const auto source = cell_seen_at(automaton_.grid, place);
        states_[index(place)] = source ? states_[index(*source)] : 0;
    }

    Automaton automaton_;
    Box box_;
    std::vector<std::uint8_t> states_, next_;
};

/// A grid with an infinite side, as the list of its occupied cells. Its edges are never twisted, so a cell is seen
/// by exactly the cells that it sees.
class InfiniteReference final : public Engine {
public:
    explicit InfiniteReference(const Pattern& pattern)
        : automaton_(pattern.automaton), generation_(pattern.generation) {
        pattern.cells.for_each([&](Point cell, unsigned state) { occupied_.emplace_back(cell, state); });
    }

    std::uint64_t advance(std::uint64_t /*most*/) override {
        std::unordered_map<Point, std::array<std::uint8_t, 9>, PointHash> touched(4 * occupied_.size());
        for (const auto& [cell, state] : occupied_) {
            for (int n = 0; n < 9; ++n) {
                if (n != 4 && state != 1 && !automaton_.rule.tree) continue;  // nobody sees a dying cell
                if (const auto viewer = cell_seen_at(automaton_.grid, {cell.x + 1 - n % 3, cell.y + 1 - n / 3}))
                    touched[*viewer][n] = static_cast<std::uint8_t>(state);
            }
        }
        occupied_.clear();
        for (const auto& [cell, around] : touched) {
            if (const unsigned state = next_state(automaton_, generation_, around)) occupied_.emplace_back(cell, state);
        }
        ++generation_;
        return 1;
    }

    [[nodiscard]] Cells cells() const override {
        Cells result(automaton_.rule.states);
        for (const auto& [cell, state] : occupied_) result.set(cell, state);
        return result;
    }

private:
    Automaton automaton_;
    std::uint64_t generation_;
    std::vector<std::pair<Point, unsigned>> occupied_;
};

}  // namespace

std::optional<Point> cell_seen_at(const Grid& grid, Point place) {
    const Box box = grid.box();
    if (place.x >= box.x0 && place.x <= box.x1 && place.y >= box.y0 && place.y <= box.y1) return place;
    if (grid.edges == Grid::Edges::dead) return std::nullopt;

    Point at{place.x + grid.width / 2, place.y + grid.height / 2};
    if (grid.edges == Grid::Edges::sphere) {
        at = on_sphere(at, grid.width);
    } else {
        const auto vertically = [&] { at = over_the_top(at, grid.width, grid.height, grid.twist_x, grid.shift_x); };
        vertically();
        at = transposed(over_the_top(transposed(at), grid.height, grid.width, grid.twist_y, grid.shift_y));
        vertically();  // a shift along the sides can lead over the top again
    }
    return Point{at.x - grid.width / 2, at.y - grid.height / 2};
}

unsigned next_state(const Automaton& automaton, std::uint64_t generation, std::array<std::uint8_t, 9> cells) {
    const Rule& rule = automaton.rule;
    if (!automaton.grid.is_plane() || !rule.fills_space()) return rule.next_state(cells);
    if (rule.background_alive(generation)) {
        for (std::uint8_t& state : cells) state ^= 1;
    }
    return rule.next_state(cells) ^ (rule.background_alive(generation + 1) ? 1 : 0);
}

std::unique_ptr<Engine> make_reference_engine(const Pattern& pattern) {
    if (pattern.automaton.rule.larger_than_life) return make_range_reference(pattern);
    if (pattern.automaton.grid.is_finite()) return std::make_unique<FiniteReference>(pattern);
    return std::make_unique<InfiniteReference>(pattern);
}

}  // namespace lockstep::life
