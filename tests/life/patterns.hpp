#pragma once

#include "life/formats/read.hpp"
#include "life/life.hpp"
#include "support/support.hpp"

namespace lockstep::test {

inline constexpr std::string_view gosper_gun =
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$"
    "10bo5bo7bo$11bo3bo$12b2o!";

inline life::Pattern pattern_of(std::string_view text, const life::Overrides& overrides = {}) {
    io::InputFile file("p", text);
    std::vector<std::string> ignored;
    return life::read_pattern(file, overrides, ignored);
}

inline life::Pattern glider(const std::string& rule = "B3/S23") {
    return pattern_of("x = 3, y = 3, rule = " + rule + "\nbo$2bo$3o!");
}

/// Cells in all states, within the grid and within 90 cells of the origin along an infinite side.
inline life::Pattern random_pattern(const std::string& rule, Random& random) {
    const life::Automaton automaton = life::Overrides().apply(rule);
    life::Pattern pattern{automaton, life::Cells(automaton.rule.states), random.between(0U, 3U)};
    life::Box box = automaton.grid.box();
    if (automaton.grid.width == 0) box = {random.between(-90, -60), box.y0, random.between(-59, 9), box.y1};
    if (automaton.grid.height == 0) box = {box.x0, random.between(-9, 50), box.x1, random.between(51, 80)};
    for (std::int64_t y = box.y0; y <= box.y1; ++y) {
        for (std::int64_t x = box.x0; x <= box.x1; ++x) {
            const int draw = random.between(0, 9);
            pattern.cells.set({x, y}, draw < 4 ? 1 : draw < 5 ? random.between(0U, automaton.rule.states - 1) : 0);
        }
    }
    return pattern;
}

}  // namespace lockstep::test
