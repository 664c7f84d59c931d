#include "life/editing.hpp"
#include "life/patterns.hpp"
#include "life/universe.hpp"

using namespace lockstep;
using namespace lockstep::life;

namespace {

/// A window's definition, one cell at a time.
std::vector<std::uint32_t> defined_values(const Window& window, const Cells& cells) {
    std::vector<std::uint32_t> values(window.size());
    cells.for_each([&](Point cell, unsigned state) {
        const Point block{(cell.x >> window.shift) - window.corner.x, (cell.y >> window.shift) - window.corner.y};
        if (block.x >= 0 && block.x < window.columns && block.y >= 0 && block.y < window.rows)
            values[block.y * window.columns + block.x] += window.shift == 0 ? state : 1;
    });
    return values;
}

}  // namespace

TEST_CASE("a window shows states or populations at every scale, on every kind of grid") {
    test::Random random(5);
    for (const char* rule : {"B3/S23:T201,77", "345/2/6H:P113,33", "B3/S23", "B3/S23:T0,40"}) {
        for (const auto shape : test::both_shapes) {
            Universe universe(test::random_pattern(rule, random), {&test::device(shape)});
            universe.advance(2);
            for (const unsigned shift : {0U, 1U, 3U, 5U, 6U, 8U, 9U, Window::max_shift}) {
                const std::int64_t reach = (120 >> std::min(shift, 7U)) + 2;
                const Window window{
                    {random.between(-reach, std::int64_t{-1}), random.between(-reach, std::int64_t{-1})},
                    random.between(60U, 200U),
                    random.between(60U, 200U),
                    shift};
                INFO(rule, ", shift ", shift);
                CHECK(universe.window_values(window) == defined_values(window, universe.pattern().cells));
            }
            CHECK(universe.window_values({{1LL << 50, 0}, 2, 1}) == std::vector<std::uint32_t>{0, 0});
        }
    }
}

TEST_CASE("a window's blocks add up across slabs") {
    runtime::Device& device = test::device();
    Universe universe(make_soup({33, 300'007, 0.1}, {}, {&device}), {&device});
    const Window window{{-1, -600}, 2, 1200, 8};
    CHECK(universe.window_values(window) == defined_values(window, universe.pattern().cells));
}

TEST_CASE("a drawn glider flies, and an erased one is gone") {
    const std::vector<Point> glider{{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}};
    for (const char* rule : {"B3/S23", "B3/S23:T20,20"}) {
        Universe universe(Pattern{Overrides().apply(rule), Cells(2)}, {&test::device()});
        universe.edit(glider, 1);
        while (universe.generation() < 4) universe.advance(4 - universe.generation());
        CHECK(universe.pattern().cells == test::glider().cells.moved({1, 1}));
        universe.edit(std::vector<Point>{{2, 1}, {3, 2}, {1, 3}, {2, 3}, {3, 3}}, 0);
        CHECK(universe.count() == CellCount{});
    }
}

TEST_CASE("drawing replaces a cell's state, and leaves out what is off the grid") {
    Universe universe(Pattern{Overrides().apply("345/2/6H:P8,8"), Cells(6)}, {&test::device()});
    universe.edit(std::vector<Point>{{0, 0}, {4, 0}}, 5);
    universe.edit(std::vector<Point>{{0, 0}}, 1);
    CHECK(universe.pattern().cells.at({0, 0}) == 1);
    CHECK(universe.count().population == 1);
    test::check_contains(test::error_of([&] { universe.edit({}, 6); }), "has no state 6");
}

TEST_CASE("drawing what is there already changes nothing") {
    Universe universe(test::glider(), {&test::device()});
    CHECK(!universe.edit(std::vector<Point>{{1, 0}}, 1));
    CHECK(!universe.edit(std::vector<Point>{{0, 0}}, 0));
    CHECK(universe.edit(std::vector<Point>{{1, 0}, {0, 0}}, 1));
}

TEST_CASE("cells are centred on a new grid as a file's are, and those without a place or a state are counted") {
    const auto under = [](const Pattern& pattern, const char* rule) {
        return transferred(pattern, Overrides().apply(rule));
    };
    CHECK(under(test::glider(), "B3/S23:T3,3").pattern.cells == test::glider("B3/S23:T3,3").cells);
    CHECK(under(test::glider(), "B3/S23:T3,3").lost == 0);
    CHECK(under(test::glider(), "B3/S23:T2,20").lost == 2);
    const Pattern aside = test::pattern_of("#CXRLE Pos=5,5\nx = 2, y = 1, rule = 345/2/4:T20,20\nAB!");
    CHECK(under(aside, "345/2/4:P30,30").pattern.cells == aside.cells);
    CHECK(under(aside, "345/2/4:T4,4").pattern.cells.box() == Box{-1, 0, 0, 0});
    CHECK(under(aside, "B3/S23:T20,20").lost == 1);
}
