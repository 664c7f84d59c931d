#include "io/csv.hpp"
#include "io/csv_table.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

#include <algorithm>

using namespace lockstep;

namespace {

std::string values_of(std::string_view text, std::string_view columns, const io::CsvOptions& options = {}) {
    return fmt::format("{}", fmt::join(io::read_csv("a.csv", text, columns, options).values, " "));
}

}  // namespace

TEST_CASE("a CSV gives its numbers however it was saved") {
    for (const auto& entry : std::vector<std::array<std::string, 3>>{
             {"a,b\n1,2.5\n3,4", "", "1 2.5 3 4"},
             {"1,2.5\r3,4\r", "", "1 2.5 3 4"},
             {"1,5;2\n3;4,25\n", "", "1.5 2 3 4.25"},
             {"sep=;\na;b\n1;2\n", "b", "2"},
             {"Run 7, May\n\n a , B \n 1 , 2 \n\n,\n3,4,\n", "b", "2 4"},
             {"b;;\nStation;42;\nday;a;b\nMon;1;2\n", "b", "2"},
             {"Station,42\nday,b\nMon,2\n", "b", "2"},
             {";;\n;a;b\n;1;2\n;3;4\n", "", "1 2 3 4"},
             {"t\n1,5\n2\n-3,25\n", "t", "1.5 2 -3.25"},
             {"t\n\"1,5\"\n\"\"\n2", "t", "1.5 nan 2"},
             {"a\tb\n1 234,5\t1,234\n", "", "1234.5 1.234"},
             {"a,b\n\"1,234\",\"1,234.5\"\n", "", "1234 1234.5"},
             {"a;b\n1.234;0,5\n", "a", "1234"},
             {"a;b\n1.234;0.5\n", "a", "1.234"},
             {"note,\"x \"\"y\"\"\"\n\"two\nlines, 3\",7\n", "x \"y\"", "7"},
             {"id,tags,x\n1,a;b,2.5\n2,c;d,3\n", "x,id", "2.5 1 3 2"},
             {"day,x,y\nMon,,\nTue,NA,1\nWed,2\n", "x,y", "nan nan nan 1 2 nan"},
             {"day,x,y\nMon,,\nTue,2,1\n", "2", "nan 2"},
             {"land,2020,2021\nA,1,2\nB,2021,4\n", "2021", "2 4"},
             {"x\nTRUE\n\u22122E3\n+.5\n-inf\n# a comment\n", "x", "1 -2000 0.5 -inf"},
             {"  1   2\n 30  40\n", "2", "2 40"},
             {"t,v\ns,m/s\n1,2\n", "v", "2"},
             {"X,CH1,Start,Step,\nSequence,Volt,-1e-3,1e-6,\n0,1.0,\n1,2.0,\n2,6.0,\n", "CH1", "1 2 6"},
             {"X,CH1,Start,Step,\nSequence,Volt,-1e-3,1e-6,\n0,1.0,\n1,2.0,\n2,6.0,\n", "2", "1 2 6"},
             {"Sweep log\n0,1,50000\n3\n\"  f   re   im\"\n100,2,4\n10,3,5\n1,4,6\n", "3", "4 5 6"},
             {"time,v\nUTC,m/s\n10:30,2\n", "v", "2"},
             {"day,x,y\nMon,NA,NA\nTue,2,1\n", "2", "nan 2"},
             {"Run;7\n1;2;3\n4;5;6\n", "", "1 2 3 4 5 6"},
             {"1 2\n# 3 4\n5 6\n", "2", "2 6"},
             {"1st,2nd\n1,5\n", "2nd", "5"},
             {"Mon,1\nTue,2\nWed,3\n", "2", "1 2 3"},
             {"1,5\n2,5\n", "", "1 5 2 5"},
             {"k,n\nTotal Recall,1\nMean Girls,2\n", "n", "1 2"},
             {"land,gold\nUS,3\nUK,0\nFR,2\nDE,0\nIT,5\n", "gold", "3 0 2 0 5"},
             {"2020,2000\n2021,2500\n", "2", "2000 2500"},
             {"```csv\na,b\n1,2\n```\n", "b", "2"},
             {"v\n[mV]\n4\n", "v", "4"},
             {"a,b\n", "b", ""}}) {
        INFO(entry[0]);
        CHECK(values_of(entry[0], entry[1]) == entry[2]);
    }
}

TEST_CASE("a row that may or may not be data is refused at its line, until the lines are given") {
    for (const auto& entry : std::vector<std::array<std::string, 5>>{
             {"k,n\ndogs,3\n# of cats,5\n", "n", "3", "2..", "3 5"},
             {"k,n\ndogs,3\n# of cats,5\n", "n", "3", "2", "3"},
             {"k,n\nA,1\nB,2\nTotal,3\n", "n", "4", "2..3", "1 2"},
             {"k,n\nA,1\nSubtotal:,1\nB,2\n", "2", "3", "1..2, 4", "1 2"},
             {"k,n\nA,1\nB,2\nSales Total,4\n", "n", "4", "2..3", "1 2"},
             {"k,n\nA,1\nB,2\nTotal fruit,3\nC,1\n", "n", "4", "2..3,5", "1 2 1"},
             {"n,k\n1,A\n1,Total(EUR)\n", "n", "3", "2", "1"},
             {"k,n\nA,1\nMean,1\nStd,0\n", "n", "3", "2", "1"},
             {"sample,400,500\na,1,2\n", "3", "1", "2..", "2"},
             {",0,1\n0,1.5,2.5\n", "2", "1", "2..", "1.5"},
             {"day,v\n2020-01-01,n.d.\n2020-01-02,4\n", "v", "2", "3..", "4"},
             {"day,v\n2020-01-01,n.d.\n2020-01-02,4\n", "2", "2", "3..", "4"},
             {"day,v\n2020-01-01,<0.1\n2020-01-02,4\n", "v", "2", "3..", "4"},
             {"v\nOVERLOAD\n4\n", "v", "2", "3..", "4"},
             {"a,b,c\n1,2\n3,4\n5,6\nx,y,z\n7,8,9\n1,2,3\n1,2,3\n1,2,3\n", "1", "5", "2..4", "1 3 5"},
             {"k,n\nA,1\nB,2\n,3\n", "n", "4", "2..3", "1 2"},
             {"k,n\nA,1\nB,2\nC,4\nD,71\nRazem,78\n", "n", "6", "2..5", "1 2 4 71"},
             {"id,2020,2021\n1,5,6\n2,7,8\n", "2", "1", "2..", "5 7"},
             {"land,2020,2021\nA,5,6\n", "2", "1", "2..", "5"},
             {"1O.5\n2.5\n", "", "1", "2..", "2.5"},
             {"2\n1.5,2\n3,4\n", "1", "1", "2..", "1.5 3"},
             {"name,score\nAnn,absent\nBob,3\n", "score", "2", "3..", "3"},
             {"1,2.5\n3,4\nx,y\n5,6\n", "2", "3", "4..", "6"}}) {
        const auto& [text, columns, line, lines, values] = entry;
        INFO(entry[0]);
        const std::string message = test::error_of([&] { values_of(entry[0], entry[1]); });
        test::check_contains(message, "a.csv:" + line + ":");
        test::check_contains(message, "lines=");
        CHECK(values_of(text, columns, {.lines = io::LineRanges(lines)}) == values);
    }
    for (const char* const lines : {"", "0..3", "5..2", "4..,6", "2-9"})
        test::check_contains(test::error_of([&] { io::LineRanges{lines}; }), "as in 2..40");
}

TEST_CASE("the decimal mark settles whether a row is one number or two") {
    test::check_contains(test::error_of([] { values_of("t\n1,5\n2,5\n", ""); }), "decimal=comma");
    CHECK(values_of("t\n1,5\n2,5\n", "", {io::DecimalMark::point}) == "1 5 2 5");
    CHECK(values_of("1,5\n2,5\n", "", {io::DecimalMark::comma}) == "1.5 2.5");
}

TEST_CASE("what a CSV leaves in doubt is refused at its line") {
    for (const auto& entry : std::vector<std::array<std::string, 3>>{
             {"a,b\n1,2\n3,4,5\n", "b", "a.csv:3: the row has 3 cells and the table 2"},
             {"a,b\n\"x\ny\",2\n3,4x\n", "b", "a.csv:4: '4x' in the column b is not a number"},
             {"a;b\n1;2,5\n3;4.5\n", "b", "one decimal mark"},
             {"a,b\n1,\"1,234\"\n", "b", "decimal="},
             {"a,b\n1,\"2\n", "a", "quote"},
             {"a,a\n1,2\n", "a", "2 columns are called 'a'"},
             {"a,b\n1,2\na,b\n3,4\n", "b", "a.csv:3:"},
             {"1,2\n", "3", "from 1 to 2"},
             {"Some prose.\n", "", "no numbers"},
             {std::string("\xff\xfe\x31\0", 4), "", "UTF-16"}})
        test::check_contains(test::error_of([&] { values_of(entry[0], entry[1]); }), entry[2]);
}

TEST_CASE("an empty row of a single column gets a warning") {
    test::check_contains(io::read_csv("a.csv", "t\n1\n\n2\n").warnings.at(0), "a.csv:3: left out 1 empty row");
}

TEST_CASE("written text stays one cell, and never starts a spreadsheet's formula") {
    const test::Scratch folder;
    io::OutputFile file(folder / "a.csv");
    io::CsvWriter csv(file);
    csv.text("=1+1");
    csv.text("a,\"b\"");
    csv.number("-1.5");
    csv.end_row();
    file.commit();
    CHECK(folder.read("a.csv") == "\"'=1+1\",\"a,\"\"b\"\"\",-1.5\n");
}

TEST_CASE("any numbers survive any delimiter, decimal mark, title and line end") {
    test::check_property([](const std::vector<std::array<std::int32_t, 2>>& rows, bool comma, bool title, bool crlf) {
        const char delimiter = comma ? *rc::gen::element(';', '\t') : *rc::gen::element(',', ';', '\t');
        const std::string end = crlf ? "\r\n" : "\n";
        std::string text = fmt::format("{}u{}v{}", title ? "Run 3, in May" + end + end : "", delimiter, end);
        std::vector<double> expected;
        for (const auto& row : rows) {
            expected.push_back(row[1] + 0.25);
            std::string line = fmt::format("{}{}{}{}", row[0] / 2.0, delimiter, expected.back(), end);
            if (comma) std::ranges::replace(line, '.', ',');
            text += line;
        }
        RC_ASSERT(io::read_csv("a.csv", text, "v").values == expected);
    });
}

TEST_CASE("a damaged CSV is refused, or gives whole rows") {
    test::check_property(
        [](bool all) {
            const std::string text = test::mutated("Title;;\r\n\"a\";b;c\r\n1,5;\"2\";\r\n\r\n1.000,5;NA;3e2");
            test::error_of([&] {
                const io::CsvTable table = io::read_csv("a.csv", text, all ? "" : "b,1");
                RC_ASSERT(table.columns != 0);
                RC_ASSERT(table.values.size() % table.columns == 0);
            });
        },
        3000);
}
