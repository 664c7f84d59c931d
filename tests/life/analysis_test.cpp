#include "life/analysis/analysis.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/patterns.hpp"
#include "support/property.hpp"

#include <fmt/core.h>

using namespace lockstep;
using namespace lockstep::life;

namespace {

using analysis::Analysis;
using analysis::Kind;

Analysis analysis_of(const Pattern& pattern, std::uint64_t generations = Analysis::standard_generations) {
    return analysis::analyze(pattern, generations, {});
}

Analysis analysis_of(std::string_view text, const std::string& rule = "B3/S23") {
    return analysis_of(test::pattern_of(text, {rule}));
}

std::string listed(const std::vector<analysis::ObjectCount>& objects) {
    std::string text;
    for (const auto& object : objects) text += fmt::format("{} {}; ", object.count, object.apgcode);
    return text;
}

}  // namespace

TEST_CASE("the R-pentomino settles at generation 1103 into 25 objects") {
    const Analysis found = analysis_of("b2o$2o$bo!");
    CHECK(found.kind == Kind::settles);
    CHECK(found.lifespan == 1103U);
    CHECK(found.period == 2U);
    CHECK(listed(found.census) == "8 xs4_33; 6 xq4_153; 4 xp2_7; 4 xs6_696; 1 xs5_253; 1 xs6_356; 1 xs7_2596; ");
    CHECK(found.ash.value().width() < 120);  // its gliders span 500 cells
}

TEST_CASE("the acorn settles at 5206, and diehard dies at 130") {
    CHECK(analysis_of("bo$3bo$2o2b3o!").lifespan == 5206U);
    CHECK(analysis_of("6bo$2o$bo3b3o!").summary() == "dies at generation 130");
    CHECK(analysis_of(test::pattern_of("bo$3bo$2o2b3o!"), 5000).kind == Kind::unresolved);
}

TEST_CASE("Gosper's gun is a gun of period 30, and an oscillator once an eater takes its gliders") {
    Pattern gun = test::pattern_of(test::gosper_gun);
    const Analysis found = analysis_of(gun);
    CHECK(found.kind == Kind::gun);
    CHECK(found.period == 30U);
    CHECK(listed(found.emits) == "1 xq4_153; ");

    gun.cells.add(test::pattern_of("2o$obo$2bo$2b2o!").cells.moved({39, 25}));
    const Analysis eaten = analysis_of(gun);
    CHECK(eaten.kind == Kind::settles);
    CHECK(eaten.period == 30U);
}

TEST_CASE("a gun is none while a distant glider is yet to cross its stream") {
    Pattern gun = test::pattern_of(test::gosper_gun);
    gun.cells.add(test::pattern_of("3o$2bo$bo!").cells.moved({-798, 1187}));
    CHECK(analysis_of(gun, 2000).kind == Kind::unresolved);
}

TEST_CASE("two guns whose streams destroy each other are no gun") {
    Pattern pair = test::pattern_of(test::gosper_gun);
    const Cells one = pair.cells;
    one.for_each([&](Point cell, unsigned /*state*/) { pair.cells.set({206 - cell.x, cell.y}, 1); });
    const Analysis found = analysis_of(pair);
    CHECK(found.kind == Kind::settles);
    CHECK(found.lifespan.value() > 300);
}

TEST_CASE("a puffer and a rake have their period, their speed and what they leave") {
    const Analysis engine = analysis_of("6bo$4bob2o$4bobo$4bo$2bo$obo!");
    CHECK(engine.summary().starts_with("a puffer of period 288"));
    CHECK(engine.summary().ends_with("at c/12 diagonal, and gains 32 cells a period"));
    CHECK(listed(engine.emits) == "8 xs4_33; ");

    const Analysis rake = analysis_of("11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$"
                                      "8b4o3b2ob2o$11bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!");
    CHECK(rake.summary() ==
          "a rake of period 20, which moves by (10, 0), at c/2 orthogonal, and gains 5 cells a period");
}

TEST_CASE("a puffer is none while a block lies in its way, and two that part are said to grow") {
    const Pattern one = test::pattern_of("6bo$4bob2o$4bobo$4bo$2bo$obo!");
    const Analysis alone = analysis_of(one);
    const Point step = alone.displacement.value();
    Pattern blocked = one;
    blocked.cells.add(test::pattern_of("2o$2o!").cells.moved({1000 * step.x, 1000 * step.y}));
    CHECK(analysis_of(blocked, alone.generation + 1000).kind == Kind::grows);

    Pattern pair = one;
    one.cells.for_each([&](Point cell, unsigned /*state*/) { pair.cells.set({-40 * step.x - cell.x, cell.y}, 1); });
    CHECK(analysis_of(pair, 5000).summary() == "grows by 32 cells every 144 generations");
}

TEST_CASE("an oscillator has LifeWiki's heat and volatility") {
    const Analysis pulsar = analysis_of("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401");
    CHECK(pulsar.summary() == "an oscillator of period 3, with heat 42.67 and volatility 0.73");
    const Analysis beacon = analysis_of("xp2_318c");
    CHECK((beacon.heat == 2 && beacon.volatility == 0.25));
}

TEST_CASE("an object is named as in Catagolue, from any phase and side") {
    const auto check = [](std::string_view cells, Kind kind, std::uint64_t period, const std::string& objects) {
        const Analysis found = analysis_of(cells);
        INFO(cells);
        CHECK(found.kind == kind);
        CHECK(found.period == period);
        CHECK(listed(found.census) == objects);
    };
    check("bo$2bo$3o!", Kind::spaceship, 4, "1 xq4_153; ");
    check("o$b2o$2o!", Kind::spaceship, 4, "1 xq4_153; ");
    check("bo2bo$o$o3bo$4o!", Kind::spaceship, 4, "1 xq4_6frc; ");
    check("2bo4bo$2ob4ob2o$2bo4bo!", Kind::oscillator, 15, "1 xp15_4r4z4r4; ");
    check("2o$o$3bo$2b2o!", Kind::oscillator, 2, "1 xp2_318c; ");
    check("2o$o2bo$2b2o!", Kind::still_life, 1, "1 xs6_39c; ");  // two islands that need each other
    check("2ob2o$2ob2o!", Kind::still_life, 1, "2 xs4_33; ");    // and two that do not
    check("2b3o2$o5bo$o5bo$o5bo2$2b3o!", Kind::oscillator, 2, "4 xp2_7; ");
    CHECK(analysis_of("bo$2bo$3o!").displacement == Point{1, 1});
    CHECK(listed(analysis_of("o$o$o!", "B3/S023").census) == "1 xp2_7; ");
}

TEST_CASE("a glider that is on course for a far block has not settled") {
    Pattern pattern = test::glider();
    pattern.generation = 7;
    pattern.cells.add(test::pattern_of("2o$2o!").cells.moved({2000, 2000}));
    CHECK(analysis_of(pattern).lifespan.value() > 7990);
    pattern.cells = test::glider().cells;
    pattern.cells.add(test::pattern_of("2o$2o!").cells.moved({2000, 2020}));
    CHECK(analysis_of(pattern).summary() == "had settled by generation 7 into 2 objects");
}

TEST_CASE("a History pattern is analysed by its live cells, unless it has a boundary") {
    const Analysis found = analysis_of("BAD$2.C$AEA!", "LifeHistory");
    CHECK(found.kind == Kind::spaceship);
    CHECK(found.census.at(0).name == "glider");
    test::check_contains(test::error_of([] { return analysis_of("x = 7, y = 1\n3A3.F!", "LifeHistory"); }),
                         "(state 6) at (6, 0)");
}

TEST_CASE("an analysis that cannot be made is refused with the reason") {
    for (const auto& [rule, cause] : std::map<std::string, std::string>{{"345/2/4", "more than two states"},
                                                                        {"B03/S23", "has B0"},
                                                                        {"B2/S34H", "not isotropic"},
                                                                        {"R2,C2,S3,B4", "looks further"},
                                                                        {"B3/S23:T9,9", "unbounded plane"}})
        test::check_contains(test::error_of([text = rule] { return analysis_of("3o!", text); }), cause);
}

TEST_CASE("an apgcode is read as a pattern, and a wrong one gets its column") {
    CHECK(test::pattern_of("xq4_153").cells == test::pattern_of("3o$2bo$bo!").cells);
    CHECK(test::pattern_of("\xEF\xBB\xBF XQ4_153 \r\n").cells == test::pattern_of("xq4_153").cells);
    CHECK(analysis::cells_of_apgcode("xp2_1y11w1zz2") == analysis::CellList{{0, 0}, {6, 0}, {9, 0}, {0, 11}});
    for (const auto& [code, cause] : std::map<std::string, std::string>{{"xq4_15?", "column 7"},
                                                                        {"xp2_7y", "it ends where"},
                                                                        {"xp2_", "it ends where"},
                                                                        {"xs4_3", "has 2 cells"},
                                                                        {"xq1_3_c", "more than two states"}})
        test::check_contains(test::error_of([text = code] { return test::pattern_of(text); }), cause);
}

TEST_CASE("any cells have one apgcode from all eight sides, which reads back as them") {
    test::check_property([] {
        const auto coordinate = rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, *rc::gen::element(6, 120)));
        std::vector<Point> points(*rc::gen::inRange<std::size_t>(1, 20));
        for (Point& point : points) point = {*coordinate, *coordinate};
        const analysis::CellList cells = analysis::in_order(points);
        const std::string code = analysis::apgcode_of({{cells}});
        int matches = 0;
        for (unsigned symmetry = 0; symmetry < 8; ++symmetry) {
            const analysis::CellList image = analysis::turned(cells, symmetry);
            RC_ASSERT(analysis::apgcode_of({{image}}) == code);
            matches += image == analysis::cells_of_apgcode(code) ? 1 : 0;
        }
        RC_ASSERT(matches > 0);
    });
}

TEST_CASE("a damaged apgcode is refused, or has the cells that it promises") {
    test::check_property([] {
        const std::string code = test::mutated("xs14_g88m952zy1w121");
        analysis::CellList cells;
        if (test::error_of([&] { cells = analysis::cells_of_apgcode(code); }) != "no error") return;
        RC_ASSERT(!code.starts_with("xs14_") || cells.size() == 14U);
    });
}
