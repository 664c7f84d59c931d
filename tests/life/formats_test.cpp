#include "life/formats/write.hpp"
#include "life/hensel.hpp"
#include "life/patterns.hpp"
#include "support/property.hpp"

#include <map>

using namespace lockstep;
using namespace lockstep::life;
using test::check_contains;
using test::pattern_of;

namespace {

std::string error_in(std::string_view text, const Overrides& overrides = {}) {
    return test::error_of([&] { pattern_of(text, overrides); });
}

const std::vector<std::string>& glider_files() {
    static const std::vector<std::string> files{
        "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
        "bo$2bo$3o",
        "!Name: Glider\n.O\n..O\nOOO\n",
        ".*.\n..*\n***\n",
        "#Life 1.05\n#N\n#P 0 0\n.*\n..*\n#P 0 2\n***\n",
        "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..A\n#L $3A\n",
        "bx$2by$3o!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "#N Glider #C one line x = 3, y = 3, rule = B3/S23 bo$ 2bo$3o!",
        "! \"glider\"\n.O\n2.O\n3O\n",
        " X\n  X\nXXX\n",
        ".#.\n..#\n###\n",
        "[M2] (golly 3.3)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    };
    return files;
}

std::string with_newlines_as(std::string_view text, std::string_view newline) {
    std::string result;
    for (const char c : text) result += c == '\n' ? newline : std::string_view(&c, 1);
    return result;
}

}  // namespace

TEST_CASE("a glider is the same in every format, however the file was saved") {
    for (const std::string& file : glider_files()) {
        for (const std::string& text :
             {file, "\xEF\xBB\xBF" + file, with_newlines_as(file, "\r\n"), with_newlines_as(file, "\r"),
              "\n\n  " + with_newlines_as(file, " \t\n  ") + "\n\n"}) {
            CAPTURE(text);
            CHECK(pattern_of(text).cells == test::glider().cells);
        }
    }
}

TEST_CASE("an RLE's header may have any case and spacing, a title above it, and anything after the end") {
    for (const char* text :
         {"X=3,Y=3,RULE=b3/s23\nbo$2bo$3o!", "x = 3 y = 3\n\nb o$2\nbo$\n#C remark\n3o! and 5 more words",
          "Glider, found in 1969!\nboo\nx = 3, y = 3, rule = Life\nbo$2bo$3o!"}) {
        CAPTURE(text);
        CHECK(pattern_of(text).cells == test::glider().cells);
    }
    CHECK(pattern_of("#r 23/36\nx = 1, y = 1\no!").automaton.name() == "B36/S23");
}

TEST_CASE("Golly's rarer spellings are read as it reads them") {
    for (const char* text :
         {"x = 3, y = 3\nbp$2bq$uvw!", "x = 3, y = 3\nbo$02bo$3o!", "x = 3, y = 3 bo$2bo$3o!",
          "x = 3, y = 3, rule = B3/S23 bo$2b\no$3o!", "x = 3, y = 3, h = 2, rule = Life, z = 1\nbo$2bo$3o!",
          "x = 3, y = 3, rule B3/S23 (Conway)\nbo$2bo$3o!", "#CXRLE Pos=0,0 Cursor=5 Gen=0\nbo$2bo$3o!",
          "1b\no$2bo$3o!", ",o,\n,,o\nooo\n\x1a", ".@.\n..@\n@@@", ".O.\n..a\nOOb",
          "#Life\nSome words\n#P 0 0\n.*\n..*\n***",
          "#MCell\n#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n#L .A$..A$3A",
          "#MCell\n#GAME Weighted Life\n#GOLLY B3/S23\n#RULE NW1\nA remark.\n#L .A$..C$2AaB",
          "[M2]\n#FRAMES 1 0 2^0\n*$\n4 1 0 0 0\n#FRAME 0 2\n$$$$$$$.*$\n..*$***$\n4 0 3 0 4 0\n"}) {
        CAPTURE(text);
        CHECK(pattern_of(text).cells == test::glider().cells);
        CHECK(pattern_of(text).automaton.name() == "B3/S23");
    }
    CHECK(pattern_of("...ooo$$$ooo").cells == pattern_of("3b3o30b3o!").cells);
    CHECK(pattern_of("oo$oo").cells == pattern_of("2o$2o!").cells);
    CHECK(pattern_of("!\n5k10h@!\n12.3O").cells == pattern_of("$12b3o!").cells);
    CHECK(pattern_of("#C a #CXRLE Pos=5,6 #C b x = 1, y = 1 o!").cells.box() == Box{5, 6, 5, 6});
    CHECK(pattern_of("#rB36/S23\nx = 1, y = 1\no!").automaton.name() == "B36/S23");
    CHECK(pattern_of("x = 1, y = 1, rule = Day & Night:T8,8 o!").automaton.name() == "B3678/S34678:T8,8");
    CHECK(pattern_of("#MCell\n#BOARD 9x9\n#L 2A").cells.box() == Box{0, 0, 1, 0});
    check_contains(error_in(". O .\n. . O\nO O O"), "spaces between all cells");
}

TEST_CASE("a rule or a comment in an unusual place is not misread") {
    for (const char* text : {"x = 3, y = 3\n#r 23/36\nbo$2bo$3o!", "! rule = B36/S23 (HighLife)\n.O\n..O\nOOO",
                             "!remark\n#r 23/36\nbo$2bo$3o!", "#MCell\n#RULE 23/36\n#L.A$..A$\n#L\t3A"}) {
        CAPTURE(text);
        CHECK(pattern_of(text).cells == test::glider().cells);
        CHECK(pattern_of(text).automaton.name() == "B36/S23");
    }
    check_contains(error_in("#MCell\n#L A\n#BOARD 9x9"), "after the cells have begun");
}

TEST_CASE("an empty file gets a warning, and a whole one none") {
    const auto warnings_for = [](std::string_view text) {
        io::InputFile file("p", text);
        std::vector<std::string> warnings;
        read_pattern(file, {}, warnings);
        return warnings.size();
    };
    for (const char* text : {"x = 0, y = 0\n!", "[M2]"}) CHECK(warnings_for(text) == 1);
    for (const std::string& file : glider_files()) CHECK(warnings_for(file) == 0);
}

TEST_CASE("a file that is cut short, or could mean other cells, is refused") {
    for (const char* text : {"x = 3, y = 3\nbo$2b", "[M2]\n*$\n.*$\n"}) check_contains(error_in(text), "cut short");
    check_contains(error_in("x = 3, y = 1\n0b3o!"), "a count of 0");
    check_contains(error_in("x = 3, y = 1, rules = B36/S23\n3o!"), "'rules' would be lost");
    check_contains(error_in("#Life 1.05\n#P 0 0\n.O.\nOO.X\n"), "unexpected 'X'");
}

TEST_CASE("prose is not a pattern") {
    for (const char* text : {"",
                             "\n\n",
                             "shopping list",
                             "Hello!",
                             "! a list",
                             "Bob, boo!",
                             "# a comment",
                             "1 2 3",
                             "costs 5$ each",
                             "Hmm...",
                             "e.g.\ni.e.",
                             "010\n001\n111",
                             "a b c\nd e f",
                             "---\n---",
                             "###",
                             "1.\n2.",
                             "192.168.1.1\n192.168.1.2",
                             "I\nI",
                             "O.K.\nNo.",
                             "# x = 3!\nno more",
                             "<html>\n<b>o</b>"}) {
        CAPTURE(text);
        check_contains(error_in(text), "not a Life pattern");
    }
}

TEST_CASE("a fault in a file has its line and column") {
    check_contains(error_in("x = 3, y = 3\nbo$\n 2bk!"), "p:3:4: unexpected 'k'");
    check_contains(error_in("x = 1, y = 1, rule = 345/2/4\n2AD!"), "p:2:3: unexpected 'D'");
    check_contains(error_in("!c\n.O\n.x"), "p:3:2: unexpected 'x'");
    check_contains(error_in("!c\n.O\n O"), "p:3: this row is indented");
    check_contains(error_in("x = 3\no!"), "p:1:6: expected 'y ='");
    check_contains(error_in("x = 3, y = 1\no$12"), "cut short");
    check_contains(error_in("#Life 1.06\n1 2\n3 four"), "p:3: 'four'");
    check_contains(error_in("[M2]\n*$\n5 1 0 0 0"), "p:3: node 1 is not an earlier node of level 4");
    check_contains(error_in("#C\nx = 1, y = 1, rule = B9/S\no!"), "p:2: cannot run the rule");
}

TEST_CASE("a pattern that is too large is refused before it is expanded") {
    check_contains(error_in("x = 1, y = 1\n99999999999o!"), "too large");
    check_contains(error_in("x = 1, y = 1\n99999999999999999999999o!"), "impossibly large");
    std::string bomb = "[M2]\n*$\n";
    for (int level = 4; level <= 40; ++level) {
        bomb += std::to_string(level);
        for (int quarter = 0; quarter < 4; ++quarter) bomb += " " + std::to_string(level - 3);
        bomb += '\n';
    }
    check_contains(test::error_of([&] { test::pattern_of(bomb).expand(); }),
                   "1.889e+22 cells in 1,099,511,627,769 x 1,099,511,627,769");
}

TEST_CASE("a short file may fill as much as its header says, up to the size of a grid") {
    std::string rows;
    for (int i = 0; i < 8; ++i) rows += "262144A64$";
    const std::string rule = ", rule = /2/256\n";
    check_contains(error_in("x = 0, y = 0" + rule + rows), "too large");
    CHECK(pattern_of("x = 262144, y = 449" + rule + rows).cells.population() == 8 * 262144);
}

TEST_CASE("a pattern is centred on a bounded grid, and is never clipped") {
    CHECK(test::glider("B3/S23:T3,3").cells.box() == Box{-1, -1, 1, 1});
    CHECK(pattern_of(".O\n..O\nOOO", {.size = {{8, 8}}}).cells.box() == Box{-1, -1, 1, 1});
    CHECK(pattern_of("x = 0, y = 0, rule = B3/S23:P20,20\no!").cells.box() == Box{-10, -10, -10, -10});
    check_contains(error_in("x = 3, y = 3, rule = B3/S23:T2,3\nbo$2bo$3o!"), "does not fit");
    check_contains(error_in("#CXRLE Pos=4,0\nx = 1, y = 1, rule = B3/S23:P8,8\no!"), "does not fit");
}

TEST_CASE("options replace only what they name") {
    const auto name = [](const Overrides& overrides) { return overrides.apply("B3/S23:K8*,6").name(); };
    CHECK(name({.rule = "B36/S23"}) == "B36/S23:K8*,6");
    CHECK(name({.rule = "B36/S23:S9"}) == "B36/S23:S9");
    CHECK(name({.size = {{5, 4}}}) == "B3/S23:T5,4");
    CHECK(name({.size = {{0, 0}}}) == "B3/S23");
    CHECK(name({.wrap = false}) == "B3/S23:P8,6");
    CHECK(Overrides{.rule = "B3/S23"}.apply("LifeHistory").name() == "B3/S23");
}

TEST_CASE("the usual spellings of a rule are one rule") {
    const std::vector<std::pair<std::string, std::vector<std::string>>> spellings{
        {"B3/S23", {"23/3", "S23/B3", "b3s23", "Life", " B3 / S32 ", "B3_S23", "23/3/2", "B3aceijknqry/S2ac2-ac3"}},
        {"B2/S", {"/2", "b2s", "B2", "Seeds"}},
        {"345/2/4", {"B2/S345/4", "B2/S345/C4", "g4b2s345", "345/2/C4"}},
        {"B2/S34H", {"34/2h"}},
        {"B2-a/S12c", {"B2ceikn/S2c1"}},
        {"B3/S23:T8,8", {"life:t8"}},
        {"B3/S23:K8,6*", {"B3/S23:K8,6"}},
    };
    for (const auto& [name, others] : spellings) {
        for (const std::string& other : others) CHECK(Overrides().apply(other).name() == name);
    }
}

TEST_CASE("an impossible rule or grid is refused with the reason") {
    for (const auto& [rule, cause] : std::map<std::string, std::string>{{"B5/S2V", "only 4 neighbours"},
                                                                        {"B1a/S", "no letter 'a'"},
                                                                        {"2/3/257", "256 states"},

                                                                        {"B3/S23:T8+1,8+1", "only one side"},
                                                                        {"B3/S23:K0,8", "infinite side"},
                                                                        {"B3/S23:X8", "write it as"},
                                                                        {"B3/S23:T9999999,1", "past the limits"}})
        check_contains(test::error_of([text = rule] { return Overrides().apply(text); }), cause);
}

TEST_CASE("Hensel's letters name each of the 256 neighbourhoods") {
    for (unsigned cells = 0; cells < block::count; ++cells) {
        const unsigned count = std::popcount(cells & ~block::centre);
        CHECK((count % 8 == 0 || hensel_letters(count).find(hensel_letter(cells)) != std::string::npos));
    }
}

TEST_CASE("a rule's name reads back as the same rule, and any text reads or is refused") {
    test::check_property(
        [] {
            const std::string text = test::mutated(*rc::gen::element<std::string>("B3/S23:T30+5,20", "345/2/4H:K8*+1,6",
                                                                                  "B2-a3ik/S12e4-tz:S9", "g4b2s345"));
            Automaton automaton;
            if (test::error_of([&] { automaton = Overrides().apply(text); }) != "no error") return;
            const Automaton again = Overrides().apply(automaton.name());
            RC_ASSERT((again.rule.lives == automaton.rule.lives && again.rule.states == automaton.rule.states &&
                       again.grid == automaton.grid));
        },
        2000);
}

TEST_CASE("what is written as RLE reads back with its place, generation, rule and grid") {
    const test::Scratch folder;
    test::check_property(
        [&](std::uint64_t seed) {
            test::Random random(seed);
            const Pattern pattern = test::random_pattern(
                *rc::gen::element<std::string>("B3/S23", "B2/S:T70,3", "2/13/256:P9,9", "/2/3:T0,5"), random);
            io::OutputFile file(folder / "p.rle");
            write_rle(file, pattern);
            file.commit();
            const Pattern again = pattern_of(folder.read("p.rle"));
            RC_ASSERT((again.cells == pattern.cells && again.generation == pattern.generation &&
                       again.automaton.name() == pattern.automaton.name()));
        },
        40);
}

TEST_CASE("a damaged pattern file reads or is refused with its name") {
    test::check_property(
        [] {
            const std::string message = error_in(test::mutated(*rc::gen::elementOf(glider_files())));
            RC_ASSERT(message == "no error" || message.starts_with("p:") || message.starts_with("p is "));
        },
        3000);
}
