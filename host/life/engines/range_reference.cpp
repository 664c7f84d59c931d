// The serial definition of Larger than Life. A count is added up row by row, from each row's running totals.

#include "life/engines/engine.hpp"
#include "life/engines/reference.hpp"
#include "life/rules/larger_than_life.hpp"

#include "io/host_memory.hpp"

namespace lockstep::life {
namespace {

/// Cells of one weight, side by side.
struct WeightRun {
    int dy, first, last, weight;
};

std::vector<WeightRun> runs_of(const LargerThanLife& rule) {
    std::vector<WeightRun> runs;
    for (int dy = -rule.range; dy <= rule.range; ++dy) {
        for (int dx = -rule.range; dx <= rule.range; ++dx) {
            const int weight = rule.weight(dx, dy);
            if (weight == 0) continue;
            if (dx == -rule.range || rule.weight(dx - 1, dy) != weight) runs.push_back({dy, dx, dx, weight});
            runs.back().last = dx;
        }
    }
    return runs;
}

/// The states at the places of a box, which may reach over the grid's edges.
struct Region {
    Box box;
    std::vector<std::uint8_t> states;

    explicit Region(const Box& places) : box(places) {
        const double area = static_cast<double>(box.width()) * static_cast<double>(box.height());
        io::require_host_memory(static_cast<std::uint64_t>(std::min(6 * area, 0x1p62)), "the reference",
                                "use a smaller pattern");
        states.resize(box.width() * box.height());
    }

    [[nodiscard]] std::int64_t index(Point place) const { return (place.y - box.y0) * box.width() + place.x - box.x0; }

    void for_each_place(const auto& visit) const {
        for (std::int64_t y = box.y0; y <= box.y1; ++y) {
            for (std::int64_t x = box.x0; x <= box.x1; ++x) visit(Point{x, y});
        }
    }
};

/// It is smaller by the range on each side.
Region next_region(const Automaton& automaton, const Region& now) {
    const LargerThanLife& rule = *automaton.rule.larger_than_life;
    const std::vector<WeightRun> runs = runs_of(rule);
    std::vector<std::uint32_t> before{0};  // the live cells before each place
    for (const std::uint8_t state : now.states) before.push_back(before.back() + (state == 1 ? 1 : 0));

    Region next(now.box.grown(-rule.range, -rule.range));
    next.for_each_place([&](Point place) {
        const auto cell = cell_seen_at(automaton.grid, place);
        if (!cell) return;
        const int down =
            rule.is_triangular && (cell->x + automaton.grid.width / 2 + cell->y + automaton.grid.height / 2) % 2 != 0
                ? -1
                : 1;
        std::int32_t count = 0;
        for (const WeightRun& run : runs) {
            const std::int64_t middle = now.index({place.x, place.y + down * run.dy});
            count += run.weight * static_cast<std::int32_t>(before[middle + run.last + 1] - before[middle + run.first]);
        }
        const unsigned state = now.states[now.index(place)];
        next.states[next.index(place)] = automaton.rule.after(state, rule.lives(state == 1, count));
    });
    return next;
}

class RangeReference final : public Engine {
public:
    explicit RangeReference(Pattern pattern) : now_(std::move(pattern)) {}

    std::uint64_t advance(std::uint64_t /*most*/) override {
        const Grid& grid = now_.automaton.grid;
        const Box all = grid.box();
        const Box near = now_.cells.box().value_or(Box{}).grown(now_.automaton.rule.range, now_.automaton.rule.range);
        const Box &across = grid.width != 0 ? all : near, &down = grid.height != 0 ? all : near;
        now_.cells = evolve_patch(now_, {across.x0, down.y0, across.x1, down.y1}, 1);
        return 1;
    }

    [[nodiscard]] Cells cells() const override { return now_.cells; }

private:
    Pattern now_;
};

}  // namespace

Cells evolve_patch(const Pattern& pattern, const Box& patch, std::uint64_t generations) {
    const auto reach = static_cast<std::int64_t>(generations * pattern.automaton.rule.range);
    Region region(patch.grown(reach, reach));
    region.for_each_place([&](Point place) {
        if (const auto cell = cell_seen_at(pattern.automaton.grid, place))
            region.states[region.index(place)] = static_cast<std::uint8_t>(pattern.cells.at(*cell));
    });
    for (std::uint64_t i = 0; i < generations; ++i) region = next_region(pattern.automaton, region);
    Cells cells(pattern.automaton.rule.states);
    region.for_each_place([&](Point place) { cells.set(place, region.states[region.index(place)]); });
    return cells;
}

std::unique_ptr<Engine> make_range_reference(const Pattern& pattern) {
    return std::make_unique<RangeReference>(pattern);
}

}  // namespace lockstep::life
