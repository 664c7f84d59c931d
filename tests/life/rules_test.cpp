#include "life/engines/taps.hpp"
#include "life/patterns.hpp"
#include "life/picture.hpp"
#include "life/rules/rule_file.hpp"
#include "life/rules/tree.hpp"
#include "life/run_check.hpp"
#include "support/property.hpp"

#include <fmt/format.h>

#include <algorithm>

using namespace lockstep;
using namespace lockstep::life;

namespace {

constexpr std::string_view wire_table = R"(@RULE Wire
Silverman's rule: 1 is an electron's head, 2 its tail, and 3 wire.
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var a={0,1,2,3}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
var g={a}
var h={a}
var i={0,2,3}
var j={i}
var k={i}
var l={i}
var m={i}
var n={i}
1,a,b,c,d,e,f,g,h,2
2,a,b,c,d,e,f,g,h,3
3,1,i,j,k,l,m,n,a,1  # one head or two
@COLORS
0 48 48 48 grey
3 255 128 0
)";

/// A cell takes the state of the one to its west.
constexpr std::string_view shift_tree = "@RULE Shift\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=8\n"
                                        "1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 5\n5 6 6\n";

Rule rule_of_text(std::string_view text) {
    return read_rule_file({"R.rule", std::string(text)});
}

std::string replaced(std::string_view text, std::string_view old, std::string_view fresh) {
    return std::string(text).replace(text.find(old), old.size(), fresh);
}

std::array<std::uint8_t, 9> random_block(unsigned states, test::Random& random) {
    std::array<std::uint8_t, 9> cells{};
    for (std::uint8_t& state : cells) state = static_cast<std::uint8_t>(random.between(0U, states - 1));
    return cells;
}

Cells evolved(const std::string& rule, const std::string& cells, std::uint64_t generations) {
    return run(test::pattern_of("x = 1, y = 1, rule = " + rule + "\n" + cells), {generations}, {})
        .universe.pattern()
        .cells;
}

Cells cells_of(const std::string& rule, const std::string& cells) {
    return evolved(rule, cells, 0);
}

/// Transitions of three states in the von Neumann neighbourhood. Terms 3 to 6 are variables.
struct RandomTable {
    static constexpr std::array<std::string_view, 7> names{"0", "1", "2", "a", "b", "c", "d"};
    static constexpr std::array<unsigned, 7> admitted{1, 2, 4, 0b011, 0b110, 0b111, 0b111};

    std::string symmetry;
    std::vector<std::array<unsigned, 6>> transitions;

    [[nodiscard]] std::string text() const {
        std::string all = "@RULE R\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:" + symmetry +
                          "\nvar a={0,1}\nvar b={1,2}\nvar c={a,2}\nvar d={c}\n";
        for (const auto& terms : transitions) {
            for (const unsigned term : terms) all += fmt::format("{},", names.at(term));
            all.back() = '\n';
        }
        return all;
    }

    /// Whether the symmetry can put the neighbours in that order.
    [[nodiscard]] bool allows(const std::array<unsigned, 4>& order) const {
        const auto turns_by = [&](unsigned step) {
            return order[1] == (order[0] + step) % 4 && order[2] == (order[1] + step) % 4;
        };
        if (symmetry == "none") return order[0] == 0 && turns_by(1);
        if (symmetry == "reflect_horizontal") return order[0] == 0 && (turns_by(1) || turns_by(3));
        return symmetry == "permute" || turns_by(1) || (symmetry == "rotate4reflect" && turns_by(3));
    }

    /// By trying each transition in each order of the neighbours.
    [[nodiscard]] unsigned next_state(const std::array<std::uint8_t, 9>& cells) const {
        const std::array ring{cells[1], cells[5], cells[7], cells[3]};
        for (const auto& terms : transitions) {
            std::array<unsigned, 4> order{0, 1, 2, 3};
            do {
                std::map<unsigned, unsigned> values;
                bool matches = allows(order);
                for (std::size_t i = 0; i < 5 && matches; ++i) {
                    const unsigned state = i == 0 ? cells[4] : ring.at(order.at(i - 1));
                    matches = (admitted.at(terms[i]) >> state & 1) != 0 &&
                              values.emplace(terms[i], state).first->second == state;
                }
                if (matches) return terms[5] < 3 ? terms[5] : values[terms[5]];
            } while (std::ranges::next_permutation(order).found);
        }
        return cells[4];
    }
};

}  // namespace

TEST_CASE("Life is the same rule in every notation") {
    for (const char* text :
         {"MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
          "R1,C0,M0,S2..3,B3..3,NM", "1,3,3,3,4", "r1,c2,s2-3,b3", "R1,C2,S2,3,B3,N@ff", "R1,C2,S4-6,B6,NW222202222"}) {
        const Rule rule = parse_rule(text);
        CHECK((rule.is_two_state_table() && rule.isotropic && rule.counts));
        CHECK(rule.lives == parse_rule("Life").lives);
    }
}

TEST_CASE("a rule is named as Golly names it") {
    for (const auto& [text, name] : std::map<std::string, std::string>{{"b3s23history", "LifeHistory"},
                                                                       {"HighLifeSuper", "B36/S23Super"},
                                                                       {"5,34,45,34,58", "R5,C0,M1,S34..58,B34..45,NM"},
                                                                       {"r2,c3,s7,3-5,6,b,nm", "R2,C3,S3-7,B"},
                                                                       {"MAPARYXfg==/3", "MAPARYXfg/3"},
                                                                       {"w30", "W30"},
                                                                       {"jvn29", "JvN29"}})
        CHECK(parse_rule(text).name == name);
    CHECK(test::glider("R2,C2,S2,B3,N#:T9,9 # a remark").automaton.name() == "R2,C2,S2,B3,N#:T9,9");
}

TEST_CASE("an impossible rule of the larger families is refused with the reason") {
    for (const auto& [rule, cause] :
         std::map<std::string, std::string>{{"W31", "even number"},
                                            {"MAPAB", "86, 22 or 6"},
                                            {"R501,C2,S1,B1", "from 1 to 500"},
                                            {"R2,C2,S1,B26", "too small for a count of 26"},
                                            {"R2,C2,S5-3,B2", "the end of an interval"},
                                            {"R2,C2,S1,B1,NQ", "N is followed by"},
                                            {"R2,C2,S1,B1,N@12", "6 hexadecimal digits"},
                                            {"R1,C2,S1,B1,NW111101111,01", "for the states"},
                                            {"R5,C2,S1,B1:T9,20", "at least 10x10"},
                                            {"R5,C2,S1,B1:K20*,20", "a torus or"},
                                            {"R5,C2,S1,B0", "finite grid"},
                                            {"B0/S8History", "finite grid"},
                                            {"345/2/4History", "two-state rule"},
                                            {"NoSuchRule", "rules=DIR"},
                                            {"../Rules/WireWorld", "without its folder"}})
        test::check_contains(test::error_of([text = rule] { return test::glider(text); }), cause);
}

TEST_CASE("rule 30 draws Wolfram's triangle") {
    CHECK(evolved("W30", "3bo!", 3) == cells_of("W30", "3bo$2b3o$b2o2bo$2ob4o!"));
}

TEST_CASE("History and Super keep trails and marks, and their odd states live as in the plain rule") {
    CHECK(evolved("LifeHistory", "$ACE!", 1) == cells_of("LifeHistory", ".A$BCD$.A!"));
    CHECK(evolved("LifeHistory", "2A$2AF!", 1) == cells_of("LifeHistory", "AB$ABF!"));
    CHECK(evolved("LifeSuper", "$3I3.3O!", 1) == cells_of("LifeSuper", ".I5.O$JIJ4.O$.I5.O!"));
    test::Random random(1);
    const Rule plain = parse_rule("B2-a3/S12e4"), super = parse_rule("B2-a3/S12e4Super");
    for (int i = 0; i < 20000; ++i) {
        auto cells = random_block(super.states, random);
        std::ranges::replace(cells, 6, 0);
        const unsigned next = super.next_state(cells);
        for (std::uint8_t& state : cells) state %= 2;
        REQUIRE(next % 2 == plain.next_state(cells));
    }
}

TEST_CASE("von Neumann's wires build, and Nobili's cross") {
    // The bits 10000 make an arrow to the east, and 1111 a confluent cell.
    CHECK(evolved("JvN29", "4IM!", 9) == cells_of("JvN29", "6I!"));
    CHECK(evolved("JvN29", "4M!", 9) == cells_of("JvN29", "4IpA!"));
    CHECK(evolved("Nobili32", ".J$MpAI$.J!", 2) == cells_of("Nobili32", ".J$IpAM$.J!"));
    // Hutton's 10100 turns right, whichever way the wire runs.
    CHECK(evolved("Hutton32", "J$N$J$N$J$J$J!", 12).at({0, -1}) == 9);
}

TEST_CASE("a neighbourhood has the size that Golly gives it") {
    for (const auto& [shape, size] : std::map<char, unsigned>{{'M', 48},
                                                              {'N', 24},
                                                              {'C', 36},
                                                              {'2', 28},
                                                              {'B', 24},
                                                              {'D', 24},
                                                              {'+', 12},
                                                              {'X', 12},
                                                              {'*', 24},
                                                              {'#', 24},
                                                              {'H', 36},
                                                              {'A', 18},
                                                              {'3', 9},
                                                              {'L', 72}})
        CHECK(evolved(fmt::format("R3,C2,S,B1,N{}", shape), "o!", 1).population() == size);
}

TEST_CASE("a neighbourhood with straight edges takes as few taps at any range") {
    for (const char shape : std::string_view("MN+X*#HA3L")) {
        const auto taps = [&](int range) {
            return Taps(*parse_rule(fmt::format("R{},C2,S,B1,N{}", range, shape)).larger_than_life).size();
        };
        CHECK(taps(200) == taps(40));
    }
}

TEST_CASE("patches of a long Larger than Life run are verified, and a wrong cell is found") {
    test::Random random(2);
    const Pattern start = test::random_pattern("R40,C2,S0-2700,B2650-2700:T100,90", random);
    const Pattern early = run(start, {1}, {}).universe.copy();
    Pattern late = start, end = early;
    late.generation += 1'000'000;
    end.generation += 1'000'000;
    CHECK(check_run({start, early, late, end}, {}).difference.empty());
    end.cells.clear({0, 0});
    end.cells.set({0, 0}, 1 - early.cells.at({0, 0}));
    test::check_contains(check_run({start, early, late, end}, {}).difference, "cell (0, 0)");
}

TEST_CASE("a table gives the first transition that matches, under each symmetry") {
    test::Random random(3);
    for (int round = 0; round < 200; ++round) {
        RandomTable table{
            std::array{"none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"}.at(round % 5)};
        for (int i = 0; i < 6; ++i) {
            auto& terms = table.transitions.emplace_back();
            for (unsigned& term : terms) term = random.between(0U, 6U);
            if (terms[5] >= 3) terms[5] = terms[0];
        }
        const Rule rule = rule_of_text(table.text());
        for (int i = 0; i < 100; ++i) {
            const auto cells = random_block(3, random);
            REQUIRE_MESSAGE(rule.next_state(cells) == table.next_state(cells), table.text());
        }
    }
}

TEST_CASE("a table of eight neighbours is WireWorld, however its file was saved") {
    std::string windows = "\xEF\xBB\xBF";
    for (const char c : replaced(wire_table, "n_states:4", "\n N_States : 4 "))
        windows += c == '\n' ? "\r\n" : std::string(1, c);
    const Rule rule = rule_of_text(wire_table);
    CHECK(rule_of_text(windows).tree->entries == rule.tree->entries);
    test::Random random(4);
    for (int i = 0; i < 5000; ++i) {
        const auto cells = random_block(4, random);
        const auto heads = std::ranges::count(cells, 1);
        REQUIRE(rule.next_state(cells) == (cells[4] == 3   ? (heads == 1 || heads == 2 ? 1 : 3)
                                           : cells[4] == 0 ? 0
                                                           : cells[4] + 1));
    }
}

TEST_CASE("a tree is read in Golly's order, and one of two states becomes a table") {
    const Rule rule = rule_of_text(shift_tree);
    CHECK((rule.is_two_state_table() && !rule.isotropic));
    for (unsigned cells = 0; cells < block::count; ++cells)
        CHECK(rule.lives[cells] == ((cells >> compass::west & 1) != 0));
}

TEST_CASE("a malformed rule file gets its line and column") {
    const auto check = [](std::string_view text, std::string_view old, std::string_view fresh,
                          const std::string& message) {
        test::check_contains(test::error_of([&] { return rule_of_text(replaced(text, old, fresh)); }), message);
    };
    check(wire_table, "@RULE", "RULE", "R.rule:3:1: a rule file starts with @RULE");
    check(wire_table, "n_states:4", "n_states:400", "R.rule:4:10: expected a number of states");
    check(wire_table, "Moore", "Margolus", "R.rule:5:14: 'Margolus' is not one of");
    check(wire_table, "symmetries:permute", "", "R.rule:7:1: a table starts with");
    check(wire_table, "0,2,3", "0,2,4", "R.rule:15:12: expected a state from 0 to 3");
    check(wire_table, "1,a,b", "1,z,b", "R.rule:21:3: 'z' is neither");
    check(wire_table, "h,2", "2", "R.rule:21:18: a transition in the Moore neighborhood has 10 entries");
    check(wire_table, "h,2", "h,i", "R.rule:21:19: a variable can be the output only");
    check(wire_table, "255 128", "255 1280", "R.rule:26:7: expected a brightness");
    check(wire_table, "@TABLE", "@TEXT", "R.rule has neither");
    check(shift_tree, "4 4 5", "4 4 2", "R.rule:12:5: expected the number of an earlier node of depth 3");
    check(shift_tree, "5 6 6", "", "R.rule:2:1: expected 8 nodes");
}

TEST_CASE("a rule file is sought folder by folder, and its colours may come from another") {
    const test::Scratch first, second;
    const RuleFolders folders{first.path(), second.path()};
    second.write("Wire-1.rule", wire_table);
    CHECK(parse_rule("wire-1", folders).name == "Wire-1");
    const Camera camera({0, 0, 0, 0}, parse_rule("Wire-1", folders), Scale(), 0);
    CHECK((camera.palette()[0].red == 48 && camera.palette()[3].green == 128));

    first.write("Wire-1.rule", "@RULE Wire-1\n@COLORS\n0 0 0 100 0 0\n");
    CHECK(parse_rule("Wire-1", folders).colours.at(2).red == 50);
    first.write("Wire-1.rule", shift_tree);
    CHECK(parse_rule("Wire-1", folders).states == 2);

    first.write("Wire-2.rule", shift_tree);
    second.write("Wire-shared.rule", "@RULE Wire-shared\n@COLORS\n1 7 8 9\n");
    CHECK(parse_rule("Wire-2", folders).colours.at(1).blue == 9);

    first.write("Maze.rule", wire_table);
    CHECK(parse_rule("Maze", folders).states == 4);
}

TEST_CASE("any rule file is refused, or gives only its own states") {
    test::check_property(
        [] {
            const std::string text = test::mutated(std::string(*rc::gen::element(wire_table, shift_tree)));
            Rule rule;
            if (test::error_of([&] { rule = rule_of_text(text); }) != "no error") return;
            test::Random random(5);
            for (int i = 0; i < 50; ++i) RC_ASSERT(rule.next_state(random_block(rule.states, random)) < rule.states);
            RC_ASSERT(state_colours(rule).size() == rule.states);
        },
        1000);
}

TEST_CASE("a rule of the larger families reads back from its name, and any text reads or is refused") {
    test::check_property(
        [] {
            const std::string text = test::mutated(*rc::gen::element<std::string>(
                "R5,C0,M1,S34..58,B34..45,NM", "R2,C3,S2-4,6,B3,N@891891L", "R1,C2,S1,B2,NW1234f6701", "2,3,5,3,9",
                "MAPF3b5knflVvS/O/LpKOL5IA/3", "W110", "B2/S34HHistory"));
            Rule rule;
            if (test::error_of([&] { rule = parse_rule(text); }) != "no error") return;
            const Rule again = parse_rule(rule.name);
            RC_ASSERT((again.name == rule.name && again.lives == rule.lives && again.range == rule.range));
            if (rule.range > 1) RC_ASSERT(again.larger_than_life->weights == rule.larger_than_life->weights);
        },
        2000);
}
