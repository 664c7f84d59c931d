#include "life/engines/engine.hpp"
#include "life/patterns.hpp"
#include "life/run_check.hpp"

#include <fmt/core.h>

#include <map>

using namespace lockstep;
using namespace lockstep::life;

namespace {

/// Runs in legs of the given lengths, and compares after each.
void check_equals_reference(const Pattern& pattern, std::initializer_list<std::uint64_t> legs) {
    const auto reference = make_engine(pattern, nullptr);
    const std::array engines{make_engine(pattern, &test::device(runtime::Shape::cpu)),
                             make_engine(pattern, &test::device(runtime::Shape::gpu))};
    for (const std::uint64_t leg : legs) {
        reference->advance_exactly(leg);
        const Cells expected = reference->cells();
        for (const auto& engine : engines) {
            INFO(pattern.automaton.name(), &engine == engines.data() ? ", cpu" : ", gpu", " shape, a leg of ", leg);
            engine->advance_exactly(leg);
            CHECK(engine->cells() == expected);
            CHECK(engine->count() == CellCount::of(expected));
        }
    }
}

}  // namespace

TEST_CASE("a glider moves one cell diagonally in four generations") {
    for (const char* rule : {"B3/S23", "B3/S23:T20,20", "B3/S23:P20,20"}) {
        const Pattern start = test::glider(rule);
        CHECK(run(start, {4}, {}).universe.pattern().cells == start.cells.moved({1, 1}));
        for (const auto shape : test::both_shapes)
            CHECK(run(start, {4}, {&test::device(shape)}).universe.pattern().cells == start.cells.moved({1, 1}));
    }
}

TEST_CASE("the R-pentomino has 116 cells at generation 1103") {
    for (const auto shape : test::both_shapes)
        CHECK(run(test::pattern_of("b2o$2o$bo!"), {1103}, {&test::device(shape)}).universe.count().population == 116);
}

TEST_CASE("grids of awkward sizes equal the reference") {
    test::Random random(3);
    const std::vector<std::pair<int, int>> sizes{{1, 1},   {2, 3},    {1, 70},  {70, 1},   {31, 33},
                                                 {32, 32}, {33, 31},  {63, 7},  {65, 113}, {193, 9},
                                                 {449, 5}, {897, 35}, {961, 4}, {37, 521}};
    for (const auto& [width, height] : sizes) {
        for (const char kind : {'T', 'P'})
            check_equals_reference(test::random_pattern(fmt::format("B3/S23:{}{},{}", kind, width, height), random),
                                   {1, 2, 37});
    }
}

TEST_CASE("every way of joining the edges equals the reference") {
    test::Random random(4);
    for (const char* grid :
         {"T70+5,37", "T70-69,3", "T37,70-5", "T2,5+1", "K70*,37", "K37,70*", "K70*+1,37", "K5,70*+1", "K1*,1",
          "C70,37", "C1,2", "S65", "S1", "T0,37", "T37,0", "P0,5", "P33,0", "T0,1"})
        check_equals_reference(test::random_pattern(std::string("B3/S23:") + grid, random), {1, 70});
}

TEST_CASE("a glider flies down a tube for longer than the room that it was given") {
    check_equals_reference(test::glider("B3/S23:T0,20"), {3000});
}

TEST_CASE("every family of rules equals the reference, on a grid and on the plane") {
    test::Random random(5);
    // Each rule costs a build for each shape, so each has several features, and most are used by other tests too.
    for (const char* rule : {"B0136/S1257:T70,41", "013/2/256V:P33,40", "345/2/6H:K40*,33", "345/2/3",
                             "B02-a3ik/S12c4-wz", "B0124/S3456H"})
        check_equals_reference(test::random_pattern(rule, random), {1, 1, 1, 2, 2, 64});
}

TEST_CASE("a rule that is not isotropic equals the reference on a twisted grid") {
    test::Random random(11);
    check_equals_reference(test::random_pattern("MAPF3b5kg:K40*,33", random), {1, 40});
}

TEST_CASE("a rule tree equals the reference on every kind of grid") {
    test::Random random(12);
    for (const char* grid : {"", ":T1,1", ":T3,70", ":T64,64", ":T129,65", ":P97,130", ":T70+5,37", ":K37,70*", ":C9,7",
                             ":S65", ":T0,37", ":P33,0"})
        check_equals_reference(test::random_pattern(std::string("LifeHistory") + grid, random), {1, 2, 16, 45});
    check_equals_reference(test::random_pattern("B013/S23History:P70,41", random), {1, 20});
    check_equals_reference(test::glider("LifeHistory"), {1000});
}

TEST_CASE("Larger than Life equals the reference in every neighbourhood") {
    test::Random random(13);
    for (const char* rule :
         {"R5,C2,S33-57,B34-45:T10,10", "R5,C2,S33-57,B34-45", "R9,C2,S50-80,B60-75,NN:T531,45",
          "R7,C2,S50-80,B60-75,NC:P45,531", "R7,C2,S20-50,B40-50,NB:T0,33", "R6,C2,S30-60,B40-50,NH:P70,0",
          "R8,C2,S9-30,B22-30,N#:T65,33", "R8,C2,S9-30,B22-30,N*:P65,33", "R3,C2,S20-33,B24-30,NL:T37,35",
          "R3,C2,S20-33,B24-30,NL", "R9,C2,S3000-4500,B3900-4400,NG:T40,41", "R2,C2,S2-9,B0,7:P33,9",
          "R2,C2,S0-9,B3,5,9-12,NW12f4567012349670123456701:T33,9"})
        check_equals_reference(test::random_pattern(rule, random), {1, 1, 25});
    check_equals_reference(test::random_pattern("R140,C3,S20000-32300,B32000-39000:T300,290", random), {1, 1});
}

TEST_CASE("on the plane, sleeping tiles wake when a glider arrives or the launches change their length") {
    test::Random random(6);
    check_equals_reference(test::random_pattern("B3/S23", random), {0, 3, 3, 640, 1, 95, 700});
    Pattern collision = test::glider();
    for (const Point cell : {Point{300, 300}, {301, 300}, {302, 300}}) collision.cells.set(cell, 1);
    check_equals_reference(collision, {1600});
}

TEST_CASE("a torus equals the reference at every width around a strip's") {
    test::Random random(7);
    for (const int width : {15, 17, 64, 416, 417, 447, 448, 464, 465, 479, 480, 481, 864, 895, 896, 944, 945})
        check_equals_reference(test::random_pattern(fmt::format("B3/S23:T{},34", width), random), {33});
}

TEST_CASE("a grid equals the reference where strips are joined, alone and beside single ones") {
    test::Random random(8);
    // Joined strips need a work-item for each core.
    const std::uint32_t height = 256 * (test::device().info().compute_units - 1) + 9;
    for (const char* grid : {"T1100", "T1983", "T1985", "P2100"})
        check_equals_reference(test::random_pattern(fmt::format("B3/S23:{},{}", grid, height), random), {33});
}

TEST_CASE("the plane equals a wide grid while it outgrows its pool and its table, and collects emptied tiles") {
    // Under B1/S every cell starts a square that grows at the speed of light, and is nearly empty at each power of two.
    Pattern plane{Overrides().apply("B1/S")};
    for (std::int64_t i = 0; i < 300; ++i) plane.cells.set({i % 20 * 576 - 5761, i / 20 * 576 - 4224}, 1);
    const Pattern grid{Overrides().apply("B1/S:P12000,9000"), plane.cells};
    const auto expected = make_engine(grid, &test::device(runtime::Shape::cpu));
    const std::array engines{make_engine(plane, &test::device(runtime::Shape::cpu)),
                             make_engine(plane, &test::device(runtime::Shape::gpu))};
    for (const std::uint64_t leg : {96, 33, 64}) {
        expected->advance_exactly(leg);
        for (const auto& engine : engines) {
            engine->advance_exactly(leg);
            CHECK(engine->cells() == expected->cells());
            CHECK(engine->count() == expected->count());
        }
    }
}

TEST_CASE("the plane tells tiles apart whose places differ only in their high bits") {
    Pattern far = test::glider();
    for (const int bit : {31, 32, 52}) {
        const std::int64_t distance = std::int64_t{192} << bit;
        for (const Point by : {Point{distance, 0}, {0, distance}, {-distance, -distance}})
            far.cells.add(test::glider().cells.moved(by));
    }
    check_equals_reference(far, {900});
}

TEST_CASE("populations that are counted on the way equal the reference's, at any step") {
    test::Random random(8);
    for (const char* rule :
         {"B3/S23", "B02-a3ik/S12c4-wz", "345/2/3", "B3/S23:T70,41", "B3/S23:K40*,33", "B3/S23:T0,20"}) {
        const Pattern start = test::random_pattern(rule, random);
        const std::uint64_t last = start.automaton.grid.height == 20 ? 301 : 141;  // past the tube's room
        const auto table = [&](std::uint64_t every, runtime::Device* device) {
            std::map<std::uint64_t, std::uint64_t> rows;
            const auto add = [&](std::uint64_t generation, const Population& population) {
                CHECK(rows.emplace(generation - start.generation, low_word(population)).second);
            };
            run(start, {.generations = last, .observers = {{130, [](Universe&) {}}}, .populations = {every, {add}}},
                {device});
            return rows;
        };
        const auto all = table(1, nullptr);
        for (const std::uint64_t every : {1, 7, 50, 64, 1000}) {
            auto expected = all;
            std::erase_if(expected, [&](const auto& row) { return row.first % every != 0 && row.first != last; });
            INFO(rule, ", every ", every);
            for (const auto shape : test::both_shapes) CHECK(table(every, &test::device(shape)) == expected);
        }
    }
}

TEST_CASE("the plane's time follows its activity, and not its extent or its generations") {
    Pattern far = test::glider();
    far.cells.set({-1'000'000'000'000, 0}, 1, 3);
    const auto box = run(far, {40'000}, {&test::device()}).universe.count().box;
    CHECK(box == Box{-1'000'000'000'000, 0, 10'002, 10'002});
    CHECK(run(test::pattern_of("3o!"), {1'000'000'000'000'001}, {&test::device()}).universe.count().box ==
          Box{1, -1, 1, 1});
}

TEST_CASE("a soup is the same from a kernel as from its definition") {
    for (const Soup& soup : {Soup{1, 1, 1}, Soup{67, 13, 0.37, ~0UL}, Soup{131, 70, 0}, Soup{4099, 4099, 0.01, 9}}) {
        const Pattern expected = make_soup(soup, {}, {});
        for (const auto shape : test::both_shapes) {
            CHECK(make_soup(soup, {}, {&test::device(shape)}).cells == expected.cells);
            CHECK(Universe({soup, {}}, {&test::device(shape)}).pattern().cells == expected.cells);
        }
    }
    for (const Soup& soup : {Soup{5, 3, 0.9}, Soup{131, 70}}) {
        const Overrides wider{"345/2/4:P203,99"};
        CHECK(Universe({soup, wider}, {&test::device()}).pattern().cells == make_soup(soup, wider, {}).cells);
    }
    CHECK(make_soup({9, 9, 1}, {}, {}).cells.population() == 81);
}

TEST_CASE("sampled verification notices one wrong cell at a joined corner, and a device that loses all cells") {
    const Pattern start = make_soup({1000, 1000, 0.37}, {"B3/S23:K1000*,1000"}, {&test::device()});
    const Pattern early = run(start, {32}, {&test::device()}).universe.pattern();
    const Pattern late = run(start, {968}, {&test::device()}).universe.pattern();
    Pattern end = run(late, {32}, {&test::device()}).universe.pattern();
    const auto right = check_run({start, early, late, end}, {});
    CHECK(right.passed());
    CHECK(right.share < 0.1);
    end.cells.tile(Cells::tile_of({499, 499}))[499 % 64] ^= std::uint64_t{1} << 499 % 64;
    test::check_contains(check_run({start, early, late, end}, {}).difference, "cell (499, 499)");

    const Pattern wiped_early{start.automaton, {}, 32}, wiped_late{start.automaton, {}, 968},
        wiped_end{start.automaton, {}, 1000};
    CHECK_FALSE(check_run({start, wiped_early, wiped_late, wiped_end}, {}).passed());
}

TEST_CASE("a run until stable stops at the first repeat, with its period and displacement") {
    const auto check = [](const Pattern& pattern, std::uint64_t first, std::uint64_t period, Point displacement) {
        const Result result = run(pattern, {1000, true}, {&test::device(), true});
        REQUIRE(result.cycle);
        CHECK(result.cycle->first_generation == first);
        CHECK(result.cycle->period == period);
        CHECK(result.cycle->displacement == displacement);
        CHECK(result.universe.generation() == first + period);
        CHECK(result.verification->passed());
    };
    check(test::pattern_of("3o!"), 0, 2, {});
    check(test::glider(), 0, 4, {1, 1});
    check(test::glider("B3/S23:T9,9"), 0, 36, {});
    check(test::glider("B3/S23:T0,9"), 0, 36, {9, 0});
    check(test::pattern_of("6bo$2o$bo3b3o!"), 130, 1, {});  // diehard
    CHECK_FALSE(run(test::pattern_of("b2o$2o$bo!"), {1200, true}, {&test::device()}).cycle);
}
