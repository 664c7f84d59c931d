// Rules that list their table bit by bit: MAP rules and Wolfram's elementary ones.

#include "io/text.hpp"
#include "life/rules/families.hpp"

#include <fmt/core.h>

namespace lockstep::life {

Rule parse_map(std::string_view text, bool is_base) {
    constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    // A slash is also a digit, so only the length tells where the number of states starts.
    const std::size_t length = text.size() >= 86 ? 86 : text.size() >= 22 ? 22 : 6;
    std::string digits(text.substr(0, length));
    std::string_view rest = text.substr(digits.size());
    if (rest.starts_with("==")) rest.remove_prefix(2);
    if (digits.size() != length || digits.find_first_not_of(base64) != std::string::npos ||
        !(rest.empty() || rest.starts_with('/')))
        throw RuleError("MAP is followed by 86, 22 or 6 digits of base 64");

    Rule rule;
    rule.states = rest.empty() ? 2 : io::to_integer<unsigned>(rest.substr(1)).value_or(0);
    if (rule.states < 2 || rule.states > 256) throw RuleError("a Generations rule has 2 to 256 states");
    rule.neighbours = length == 86 ? 8 : length == 22 ? 6 : 4;
    std::vector<unsigned> places;  // from an index's highest bit to its lowest
    for (unsigned place = 0; place < 9; ++place) {
        if (((block::neighbours(rule.neighbours) | block::centre) >> place & 1) != 0) places.push_back(place);
    }
    // Golly's algorithms for two states, and only those, mirror the hexagon.
    using namespace compass;
    if (rule.neighbours == 6 && rule.states == 2 && !is_base)
        places = {south, south_east, west, centre, east, north_west, north};
    for (unsigned cells = 0; cells < block::count; ++cells) {
        unsigned index = 0;
        for (const unsigned place : places) index = 2 * index + (cells >> place & 1);
        rule.lives[cells] = (base64.find(digits[index / 6]) >> (5 - index % 6) & 1) != 0;
    }
    digits.back() = base64[base64.find(digits.back()) & 0b110000];  // the other bits mean nothing
    rule.name = "MAP" + digits + (rule.states == 2 ? "" : fmt::format("/{}", rule.states));
    classify_table(rule);
    return rule;
}

/// As in Golly, cells stay alive, and each row grows from the one above it. The picture is the line's history.
Rule parse_wolfram(std::string_view number) {
    const auto code = io::to_integer<unsigned>(number);
    if (!code || *code > 254 || *code % 2 == 1) throw RuleError("a Wolfram rule has an even number from 0 to 254");
    Rule rule;
    rule.name = fmt::format("W{}", *code);
    for (unsigned cells = 0; cells < block::count; ++cells) {
        const unsigned above = (cells & 1) << 2 | (cells & 2) | (cells >> 2 & 1);
        rule.lives[cells] = (cells & block::centre) != 0 || (*code >> above & 1) != 0;
    }
    classify_table(rule);
    return rule;
}

}  // namespace lockstep::life
