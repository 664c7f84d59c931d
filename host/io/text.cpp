#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep::io {

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (;;) {
        const std::size_t end = text.find(separator);
        parts.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return parts;
        text.remove_prefix(end + 1);
    }
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string printable(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::string result;
    for (const char c : text.substr(0, longest)) {
        if (c >= ' ' && c <= '~')
            result += c;
        else
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    return text.size() > longest ? result + "..." : result;
}

std::string as_markup(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (c == '<' || c == '>' || c == '&' || c == '"')
            result += fmt::format("&#{};", +c);
        else
            result += static_cast<unsigned char>(c) < ' ' && !is_space(c) ? ' ' : c;
    }
    return result;
}

std::string with_commas(std::string digits) {
    for (std::size_t place = digits.size(); place > 3;) digits.insert(place -= 3, 1, ',');
    return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::pair<std::string, std::string> distinct_sizes(std::uint64_t more_bytes, std::uint64_t fewer_bytes) {
    const auto [shift, unit] = fewer_bytes >> 24 != 0 ? std::pair(20, " MiB") : std::pair(10, " KiB");
    return {with_commas(((more_bytes - 1) >> shift) + 1) + unit, with_commas(fewer_bytes >> shift) + unit};
}

std::optional<double> to_real(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<std::uint64_t> to_count(std::string_view text) {
    std::string digits = lower_case(text);
    std::erase(digits, '_');
    if (digits.starts_with("2^")) {
        const auto exponent = to_integer<std::uint8_t>(std::string_view(digits).substr(2));
        return exponent && *exponent < 64 ? std::optional(std::uint64_t{1} << *exponent) : std::nullopt;
    }
    std::ptrdiff_t zeros = 0;
    if (const std::size_t e = digits.find('e'); e != std::string::npos) {
        const auto exponent = to_integer<std::int8_t>(std::string_view(digits).substr(e + 1));
        if (!exponent) return std::nullopt;
        zeros = std::ptrdiff_t{*exponent};
        digits.resize(e);
    }
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        // "1.000" is one to some people and a thousand to others.
        if (zeros == 0 && point <= 3 && digits.size() - point == 4) return std::nullopt;
        digits.erase(point, 1);
        zeros -= static_cast<std::ptrdiff_t>(digits.size() - point);
    }
    if (std::ranges::none_of(digits, is_digit)) return std::nullopt;
    for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.pop_back();
    if (zeros < 0) return std::nullopt;
    return to_integer<std::uint64_t>(digits.append(zeros, '0'));
}

bool Lines::next() {
    if (rest_.empty()) return false;
    const auto* const end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    line_ = {rest_.begin(), end};
    rest_.remove_prefix(line_.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++number_;
    return true;
}

}  // namespace lockstep::io
