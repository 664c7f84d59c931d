#include "io/text.hpp"
#include "support/property.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace lockstep;

TEST_CASE("a count may be typed in several ways") {
    for (const char* text : {"1000000", "1e6", "1E6", "1_000_000", "0.1e7", "1.0e+6", "+1000000", "10000000e-1"})
        CHECK(io::to_count(text) == 1'000'000U);
    CHECK(io::to_count("18446744073709551615") == ~std::uint64_t{0});
    CHECK(io::to_count("9.007199254740993e15") == 9'007'199'254'740'993U);  // which a double cannot hold
}

TEST_CASE("what is not surely a count is refused") {
    for (const char* text :
         {"", "e", "e5", "-1", "1.5", "1.000", "1,000", "1e-1", "1.25e1", "1e20", "0x10", "nan", "1e", "_"}) {
        CAPTURE(text);
        CHECK_FALSE(io::to_count(text));
    }
}

TEST_CASE("a real number is finite and has nothing after it") {
    CHECK(io::to_real("-.75") == -0.75);
    CHECK(io::to_real("+2e3") == 2000.0);
    for (const char* text : {"", "nan", "inf", "1e999", "0,5", "1x", "+-1"}) CHECK_FALSE(io::to_real(text));
}

TEST_CASE("every number survives being printed and read") {
    test::check_property([](std::uint64_t count, double real) {
        std::string grouped = io::with_commas(count);
        std::ranges::replace(grouped, ',', '_');
        RC_ASSERT(io::to_count(grouped) == count);
        RC_ASSERT(io::to_real(fmt::format("{}", real)) == real);
    });
}

TEST_CASE("lines end in LF, CRLF or CR") {
    std::vector<std::string> found;
    for (io::Lines lines("a\nb\r\n\rc"); lines.next();)
        found.push_back(fmt::format("{}:{}", lines.number(), lines.text()));
    CHECK(found == std::vector<std::string>{"1:a", "2:b", "3:", "4:c"});
}

TEST_CASE("a user's text cannot break a message's line or move the cursor") {
    CHECK(io::printable("a\n\033[2J") == "a\\x0a\\x1b[2J");
}
