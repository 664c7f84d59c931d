#include "life/analysis/analysis.hpp"
#include "life/census/census.hpp"
#include "life/census/checkpoint.hpp"
#include "life/census/hash_soup.hpp"
#include "life/patterns.hpp"
#include "support/property.hpp"

#include <fmt/core.h>

using namespace lockstep;
using namespace lockstep::life;

namespace {

using census::Tally;

Tally tally_of(const census::Request& request, runtime::Device* device) {
    return census::take_census(request, {device}).tally;
}

/// Each apgcode with its count and its first soup.
std::string rows_of(const Tally& tally) {
    std::string text;
    for (const auto& [apgcode, count, first_soup] : tally.rows())
        text += fmt::format("{}:{}:{} ", apgcode, count, first_soup);
    return text;
}

const census::Request checkpointed{{"test"}, 5, 9};
const Tally checkpointed_tally{
    3, {{"xp2_7", {2, {5, 7}}}, {"xs4_33", {7, {7}}}}, {6}, {{"messless_5h", {1, {5}}}}, {{5, 512}, {7, 90}}};

}  // namespace

TEST_CASE("a hashed soup is the SHA-256 of its text, two bytes a row") {
    // That of "abc" starts with ba 78 16 bf, and ends with ad.
    const Cells soup = census::hash_soup_pattern("abc", "C1", {}).cells;
    const auto row = [&](std::int64_t y) {
        unsigned bits = 0;
        for (std::int64_t x = 0; x < 16; ++x) bits = 2 * bits + soup.at({x, y});
        return bits;
    };
    CHECK(row(0) == 0xba78);
    CHECK(row(1) == 0x16bf);
    CHECK(row(15) == 0x15ad);
}

TEST_CASE("a census has apgsearch's counts, on the reference and in both shapes") {
    const auto check = [](const std::string& symmetry, std::uint64_t soups, const std::string& expected) {
        for (runtime::Device* device : std::array<runtime::Device*, 3>{nullptr, &test::device(runtime::Shape::cpu),
                                                                       &test::device(runtime::Shape::gpu)}) {
            const Tally tally = tally_of({{"test", "B3/S23", symmetry}, 0, soups}, device);
            CHECK(rows_of(tally) == expected);
            CHECK(tally.left_to_host <= soups / 10);
        }
    };
    check("C1", 200,
          "xs4_33:1325:0 xp2_7:1269:0 xs6_696:746:0 xq4_153:387:0 xs7_2596:199:0 xs5_253:186:1 xs6_356:129:0 "
          "xs8_6996:38:1 xs4_252:35:16 xs7_25ac:9:1 xs12_g8o653z11:6:59 xs6_25a4:4:94 xp2_7e:3:25 "
          "xs14_g88m952z121:3:8 xp2_318c:2:117 xs14_g88b96z123:2:10 xs6_bd:1:124 xs7_178c:1:140 xs8_3pm:1:90 "
          "xs8_69ic:1:159 ");
    check("C2_4", 30,
          "xp2_7:388:0 xs4_33:376:0 xs6_696:212:0 xq4_153:86:0 xs5_253:64:0 xs7_2596:62:0 xs6_356:24:0 xs4_252:22:6 "
          "xs8_6996:16:6 xs7_25ac:4:13 xp2_7e:2:25 xs12_g8o653z11:2:14 xs7_178c:2:17 ");
    check("d8_1", 30,
          "xp2_7:180:1 xs4_33:136:0 xs5_253:44:6 xs7_2596:40:12 xs6_696:36:3 xs6_356:20:11 xp2_318c:8:19 xs4_252:4:4 ");
}

TEST_CASE("the kernel equals the reference for long seeds, wide soups and a rule that is not totalistic") {
    // The text and its padding fill one block of SHA-256, or just need another.
    std::vector<census::Request> requests{{{std::string(53, 'k')}, 98, 4},
                                          {{std::string(200, '"'), "B3/S23", "1x256"}, 999'999'999'999, 3},
                                          {{"", "B3/S23", "D4_x4"}, 0, 9}};
    for (const auto shape : test::both_shapes) {
        for (const census::Request& request : requests)
            CHECK(tally_of(request, &test::device(shape)).difference(tally_of(request, nullptr)).empty());
    }
    const census::Request tlife{{"test", "B3/S2-i34q"}, 0, 150};
    const Tally tally = tally_of(tlife, &test::device());
    CHECK(tally.difference(tally_of(tlife, nullptr)).empty());
    CHECK(tally.objects.contains("xq5_27"));  // the T, which this rule is named for
}

TEST_CASE("a soup that grows for ever has apgsearch's counts") {
    const auto check = [](const census::Request& request, runtime::Device* device, const std::string& expected) {
        const Tally tally = tally_of(request, device);
        std::string counts;
        for (const auto& [apgcode, own] : tally.objects) counts += fmt::format("{}={} ", apgcode, own.count);
        CHECK(counts == expected);
        CHECK((tally.unresolved.empty() && tally.longest.empty()));
    };
    check({{"k_million"}, 14329, 1}, &test::device(),
          "xp2_7=48 xp2_7e=1 xq4_153=12 xs4_252=6 xs4_33=912 xs5_253=13 xs6_356=4 xs6_696=26 xs7_2596=5 xs8_6996=3 "
          "yl144_1_16_afb5f3db909e60548f086e22ee3353ac=1 ");
    check({{"k_million"}, 153931, 1}, nullptr,
          "xp2_7=381 xq4_153=90 xs4_252=6 xs4_33=308 xs5_253=84 xs6_25a4=1 xs6_356=77 xs6_696=187 xs7_2596=90 "
          "xs7_25ac=1 xs8_6996=3 yl384_1_59_7aeb1999980c43b4945fb7fcdb023326=1 ");
    check({{"k_million"}, 244637, 1}, nullptr,
          "xp2_7=4 xq4_153=1 xs4_33=848 xs5_253=2 xs6_356=1 xs6_696=4 xs7_2596=1 "
          "yl144_1_16_afb5f3db909e60548f086e22ee3353ac=1 ");
    check({{"k_million"}, 435599, 1}, nullptr,
          "xp2_7=16 xq4_153=1 xs4_33=858 xs5_253=1 xs6_696=3 xs7_2596=2 xs8_6996=1 "
          "yl144_1_16_afb5f3db909e60548f086e22ee3353ac=1 ");
    check({{"k_b36s23", "B36/S23"}, 80, 1}, nullptr, "xp2_7=2 xq4_153=3 xs4_33=3 xs5_253=1 xs6_696=1 zz_LINEAR=57 ");
}

TEST_CASE("the longest-lived soups have the lifespans that an analysis finds") {
    std::vector<census::Lifespan> all;
    for (std::uint64_t soup = 0; soup < 60; ++soup) {
        const Pattern pattern = census::hash_soup_pattern(fmt::format("test{}", soup), "C1", {});
        all.push_back({soup, analysis::analyze(pattern, 100'000, {}).lifespan.value()});
    }
    std::ranges::sort(all, &census::Lifespan::outlasts);
    all.resize(Tally::most_lifespans);
    for (const auto shape : test::both_shapes) CHECK(tally_of({{"test"}, 0, 60}, &test::device(shape)).longest == all);
}

TEST_CASE("the soups that a checkpoint of version 1 gave up are run again") {
    census::Request request{{"k_million"}, 14329, 2};
    const Tally fresh = tally_of(request, nullptr);
    request.done = census::read_checkpoint("c", R"({"format": "lockstep census", "version": 1, "seed": "k_million",
        "rule": "B3/S23", "symmetry": "C1", "first": 14329, "soups": 1, "objects": 0, "unresolved": [14329],
        "census": []})",
                                           request);
    CHECK(tally_of(request, nullptr).difference(fresh).empty());
}

TEST_CASE("a soup that explodes is unresolved, and a long census of such soups is refused") {
    census::Request request{{"", "B2/S"}, 7, 1};
    std::string warning;
    request.warn = [&](const std::string& message) { warning = message; };
    CHECK(tally_of(request, nullptr).unresolved == std::vector<std::uint64_t>{7});
    test::check_contains(warning, "soup 7 explodes");
    request.count = 1000;
    test::check_contains(test::error_of([&] { return tally_of(request, nullptr); }), "the soups of B2/S C1 explode");
}

TEST_CASE("the parts of a census add up to the whole, in any order or through a checkpoint") {
    const Tally whole = tally_of({{"test"}, 7, 300}, &test::device());
    const Tally head = tally_of({{"test"}, 7, 113}, &test::device(runtime::Shape::gpu));
    Tally sum = tally_of({{"test"}, 120, 187}, &test::device());
    CHECK_FALSE(sum.difference(whole).empty());
    sum.add(head);
    CHECK(sum.difference(whole).empty());

    census::Request resumed{{"test"}, 7, 300};
    resumed.done = census::read_checkpoint("c", census::checkpoint_text(resumed, head), resumed);
    CHECK(tally_of(resumed, &test::device()).difference(whole).empty());
}

TEST_CASE("a census that cannot be taken is refused with the reason") {
    const auto check = [](const census::Request& request, const std::string& cause) {
        test::check_contains(test::error_of([&] { return tally_of(request, nullptr); }), cause);
    };
    check({{}, 0, 0}, "it is 1 to 1e18");
    check({{}, ~0ULL, 1}, "it is 0 to 1e18");
    check({{"a\nb"}, 0, 1}, "printable ASCII");
    check({{"", "B0/S8"}, 0, 1}, "has B0");
    check({{"", "LifeHistory"}, 0, 1}, "more than two states");
    check({{"", "B3/S23:T20,20"}, 0, 1}, "unbounded plane");
    check({{"", "B3/S23", "C3"}, 0, 1}, "choose one of C1, ");
}

TEST_CASE("a census's checkpoint of version 1 is read, however it was saved") {
    const std::string text = R"({"format": "lockstep census", "version": 1, "seed": "test", "rule": "B3/S23",
        "symmetry": "C1", "first": 5, "soups": 3, "objects": 9, "unresolved": [6], "census": [
        {"apgcode": "xs4_33", "count": 7, "first_soup": 7}, {"apgcode": "xp2_7", "count": 2, "first_soup": 5}]})";
    const auto read = [](const std::string& given) { return census::read_checkpoint("c", given, checkpointed); };
    const Tally expected{3, {{"xp2_7", {2, {5}}}, {"xs4_33", {7, {7}}}}};
    CHECK(read(text).difference(expected).empty());
    CHECK(read(text).dropped == std::vector<std::uint64_t>{6});
    CHECK(read("\xEF\xBB\xBF" + text + "\r\n").difference(expected).empty());
    const auto check = [&](std::string_view old, std::string_view fresh, const std::string& cause) {
        const std::string changed = std::string(text).replace(text.find(old), old.size(), fresh);
        test::check_contains(test::error_of([&] { return read(changed); }), cause);
    };
    check(": 1,", ": 3,", "of version 3");
    check("test", "other", "another census (seed='other' first=5");
    check(": 9,", ": 8,", "do not add up");
    check("[6]", "[8]", "not among its soups");
    check("xp2_7", "=1+1", "cannot be");
    check("}]}", "}", "not a whole JSON object");
    check("[6]", std::string(100'000, '['), "nested too deeply");
}

TEST_CASE("a damaged checkpoint of a census is refused, or its counts still add up") {
    const std::string text = census::checkpoint_text(checkpointed, checkpointed_tally);
    CHECK(census::read_checkpoint("c", text, checkpointed).difference(checkpointed_tally).empty());
    test::check_property([&] {
        const std::string damaged = test::mutated(text);
        Tally read;
        if (test::error_of([&] { read = census::read_checkpoint("c", damaged, checkpointed); }) != "no error") return;
        RC_ASSERT(read.total() == 9U);
    });
}
