#include "life/formats/write.hpp"
#include "life/hashlife/forest.hpp"
#include "life/patterns.hpp"
#include "life/picture.hpp"
#include "life/run_check.hpp"
#include "support/property.hpp"

#include <fmt/core.h>

using namespace lockstep;
using namespace lockstep::life;

namespace {

constexpr Algorithm hashing{Algorithm::Kind::hashlife};

Pattern hashed(const Pattern& start, std::uint64_t generations, const Algorithm& algorithm = hashing) {
    return run({start, algorithm}, {generations}, {}).universe.copy();
}

/// Blocks on a lattice of 4 cells, 2^level cells a side.
Pattern field_of_blocks(int level) {
    std::string text = "[M2]\n**..**$**..**$$$**..**$**..**$\n";
    for (int i = 4; i <= level; ++i) text += fmt::format("{0} {1} {1} {1} {1}\n", i, i - 3);
    return test::pattern_of(text);
}

std::string macrocell_of(const Pattern& pattern) {
    const test::Scratch scratch;
    io::OutputFile file(scratch / "a.mc");
    write_macrocell(file, pattern);
    file.commit();
    return scratch.read("a.mc");
}

}  // namespace

TEST_CASE("HashLife equals the reference in every kind of rule, after steps of every length") {
    test::Random random(1);
    for (const char* rule :
         {"B3/S23", "B36/S23", "B2-a/S12", "B2/S34H", "B13/S012V", "345/2/4", "B013/S25", "B0123478/S01234678"}) {
        const Pattern start = test::random_pattern(rule, random);
        Universe universe({start, hashing}, {});
        const auto reference = make_reference_engine(start);
        for (const std::uint64_t generations : {1, 1, 2, 7, 16, 37}) {
            for (std::uint64_t left = generations; left > 0;) left -= universe.advance(left);
            reference->advance_exactly(generations);
            INFO(rule, ", generation ", universe.generation());
            REQUIRE(universe.pattern().cells == reference->cells());
            CHECK(universe.count() == reference->count());
        }
    }
}

TEST_CASE("a glider is 2^58 cells away after 2^60 generations") {
    CHECK(hashed(test::glider(), 1ULL << 60).cells == test::glider().cells.moved({1LL << 58, 1LL << 58}));
}

TEST_CASE("Gosper's gun adds five cells every thirty generations, for ever") {
    const Pattern end = hashed(test::pattern_of(test::gosper_gun), 30 * (1ULL << 50));
    CHECK(end.count().population == 36 + 5 * (1ULL << 50));
    test::check_contains(test::error_of([&] { Universe(end, {&test::device()}); }), "too large to expand");
}

TEST_CASE("collecting garbage changes no cell, and a pattern that cannot fit stops with its checkpoint") {
    constexpr Algorithm cramped{Algorithm::Kind::hashlife, Algorithm::min_memory};
    const Pattern soup = make_soup({1200, 1200, 0.37}, {.size = {{0, 0}}}, {});
    CHECK(hashed(soup, 2000, cramped).cells == run(soup, {2000}, {&test::device()}).universe.pattern().cells);

    std::uint64_t saved = 0;
    const Request request{.generations = 1 << 20,
                          .checkpoints = {1e9, [&](const Snapshot& now, auto /*earlier*/) { saved = now.generation; }}};
    const Pattern exploding = make_soup({1100, 1100, 0.3}, {.rule = "B1357/S1357/C3", .size = {{0, 0}}}, {});
    test::check_contains(test::error_of<OutOfNodes>([&] { run({exploding, cramped}, request, {}); }), "raise memory=");
    CHECK(saved > 0);
}

TEST_CASE("the automatic choice hashes a soup once it has settled") {
    const Pattern soup = make_soup({520, 520, 0.37}, {.size = {{0, 0}}}, {});
    auto result = run({soup, {Algorithm::Kind::automatic}}, {1ULL << 40}, {&test::device()});
    CHECK(result.universe.hashed_generations() > 1ULL << 39);
    CHECK(result.universe.hashed_generations() < 1ULL << 40);
    CHECK(result.universe.copy().cells == hashed(soup, 1ULL << 40).cells);
}

TEST_CASE("a field of 2^40 cells a side is counted, drawn, run and written without being expanded") {
    const Pattern field = field_of_blocks(40);
    constexpr std::int64_t half = 1LL << 39;
    CHECK(field.count() == CellCount{Population{1} << 78, Box{-half, 1 - half, half - 3, half - 2}});
    const Pattern end = hashed(field, 1ULL << 50);
    CHECK(end.count() == field.count());
    CHECK(macrocell_of({end.automaton, {}, 0, end.tree}) == macrocell_of(field));
    CHECK(end.tree->window_values({{-1, 7}, 2, 1, 10}) == std::vector<std::uint32_t>{1 << 18, 1 << 18});

    // A quarter of the cells are alive, which is half the range of shades.
    const Camera camera(Box{}.grown(half / 3, half / 3), Rule(), std::nullopt, 50);
    const auto pixels = camera.draw(*end.tree, 0, camera.height());
    CHECK(std::ranges::count(pixels, 80 + 175 / 2) >= 49 * 49);
}

TEST_CASE("a tree shows the windows and the pictures that its cells do") {
    test::Random random(2);
    for (const char* rule : {"B3/S23", "345/2/6"}) {
        Pattern pattern = test::random_pattern(rule, random);
        pattern.cells.add(pattern.cells.moved({300, -330}));
        const auto tree = hashlife::to_quadtree(pattern);
        for (const unsigned shift : {0U, 2U, 4U, 5U, 6U, 8U, 11U, Window::max_shift}) {
            const Window window{{-(70 >> std::min(shift, 7U)) - 1, -(300 >> std::min(shift, 9U)) - 1}, 380, 370, shift};
            CHECK(tree->window_values(window) == window.values_of(pattern.cells));
        }
        for (const Scale scale : {Scale{2, 1}, {1, 3}, {1, 100}}) {
            const Camera camera({-70, -300, 260, 70}, pattern.automaton.rule, scale, 0);
            CHECK(camera.draw(*tree, 0, camera.height()) == camera.draw(WholeCells(pattern.cells), 0, camera.height()));
        }
    }
}

TEST_CASE("a macrocell reads back as it was written, wherever its cells lie") {
    test::check_property(
        [] {
            const unsigned states = *rc::gen::element(2U, 5U);
            Pattern pattern{Overrides().apply(states == 2 ? "B36/S23" : "345/2/5"), Cells(states), 77};
            const std::int64_t reach = std::int64_t{1} << *rc::gen::resize(100, rc::gen::inRange(0, 62));
            const auto coordinate =
                rc::gen::resize(100, rc::gen::oneOf(rc::gen::inRange(-reach, reach), rc::gen::element(-reach, reach)));
            for (int cells = *rc::gen::inRange(0, 12); cells > 0; --cells) {
                const Point cell{*coordinate, *coordinate};
                if (pattern.cells.at(cell) == 0)
                    pattern.cells.set(cell, *rc::gen::resize(100, rc::gen::inRange(1U, states)));
            }
            const Pattern read = test::pattern_of(macrocell_of(pattern));
            RC_ASSERT(read.cells == pattern.cells);
            RC_ASSERT(read.generation == 77U && read.automaton.name() == pattern.automaton.name());
        },
        100);
}

TEST_CASE("verifying a hashed run finds a wrong cell in any stage") {
    const Pattern start = test::pattern_of(test::gosper_gun), early = hashed(start, 32), late = hashed(start, 19968);
    const Pattern end = hashed(late, 32);
    const auto check = [&](const Stages& stages) { return check_run(stages, {&test::device()}, hashing); };
    CHECK(check({start, early, late, end}).passed());
    CHECK(check({start, early, late, end}).share == 1);

    Pattern wrong = early;
    wrong.cells.set({20, 20}, 1);
    test::check_contains(check({start, wrong, late, end}).difference, "cell (20, 20)");
    // A block that is in both of the last stages is consistent, and only the cell engine knows better.
    std::array stray{late, end};
    for (Pattern& stage : stray) stage.cells.add(test::pattern_of("2o$2o!").cells.moved({-50, 0}));
    test::check_contains(check({start, early, stray[0], stray[1]}).difference, "the cell engine gives 0");
}
