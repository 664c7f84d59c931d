#include "io/value.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::io {

void Value::reject(std::string_view expected) const {
    throw input_error("{} cannot be '{}'; it is {}", label, printable(text), expected);
}

std::string Value::word() const {
    return lower_case(trim(text));
}

std::uint64_t Value::count_up_to(std::uint64_t most) const {
    const auto value = to_count(trim(text));
    if (!value || *value > most)
        reject(fmt::format("a whole number below 2^{}, such as 1000, 1e3, 1_000 or 2^10", std::bit_width(most)));
    return *value;
}

double Value::real() const {
    const auto value = to_real(trim(text));
    if (!value) reject("a number within the range of a double, such as 0.25 or 1e6");
    return *value;
}

std::vector<std::string_view> Value::parts(std::string_view form) const {
    const std::size_t wanted = split(form, ',').size();
    std::vector<std::string_view> found = split(text, ',');
    if (found.size() != wanted) reject(fmt::format("{}: {} finite numbers with commas between", form, wanted));
    return found;
}

std::array<std::uint32_t, 2> Value::size() const {
    const std::string lower = word();
    const auto sides = split(lower, 'x');
    const auto width = to_count(trim(sides.front())), height = to_count(trim(sides.back()));
    if (sides.size() != 2 || !width || !height) reject("WIDTHxHEIGHT, such as 1920x1080");
    if (std::max(*width, *height) > std::numeric_limits<std::uint32_t>::max()) reject("a number below 2^32");
    return {static_cast<std::uint32_t>(*width), static_cast<std::uint32_t>(*height)};
}

std::uint64_t Value::bytes() const {
    const std::string size = word();
    const std::size_t unit = std::min(size.find_first_of("kmgt"), size.size());
    const std::string_view number = trim(std::string_view(size).substr(0, unit));
    const std::string rest = size.substr(std::min(unit + 1, size.size()));
    const auto whole = to_count(number);
    const int shift = unit == size.size() ? 0 : 10 + 10 * static_cast<int>(std::string_view("kmgt").find(size[unit]));
    const double value = std::ldexp(whole ? static_cast<double>(*whole) : to_real(number).value_or(-1), shift);
    if (value < 0 || value >= 0x1p63 || (!rest.empty() && rest != "b" && rest != "ib"))
        reject("a size such as 500M or 4G");
    return static_cast<std::uint64_t>(value);
}

std::size_t Value::choice(const std::vector<std::string_view>& words) const {
    const auto found = std::ranges::find(words, word());
    if (found == words.end()) reject(fmt::format("one of {}", fmt::join(words, ", ")));
    return found - words.begin();
}

}  // namespace lockstep::io
