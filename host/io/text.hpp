#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::io {

// These functions know only ASCII, and none depends on the locale.

constexpr bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view without_byte_order_mark(std::string_view text);

/// A user's text made fit for a one-line message: control characters escaped, and cut if it is long.
std::string printable(std::string_view text);

/// Text that stays text in an element or a quoted attribute of HTML or XML.
std::string as_markup(std::string_view text);

/// A whole number with its thousands grouped: 1234567 as "1,234,567".
std::string with_commas(std::string digits);
inline std::string with_commas(std::uint64_t value) {
    return with_commas(std::to_string(value));
}

/// A count with its noun: "1 pixel", "2,048 pixels".
std::string counted(std::uint64_t count, std::string_view noun);

/// Two sizes in one unit, such as "1,025 MiB" and "1,024 MiB". The larger is rounded up and the smaller down.
std::pair<std::string, std::string> distinct_sizes(std::uint64_t more_bytes, std::uint64_t fewer_bytes);

/// Reads all of `text` as an integer. Nothing if it is no integer, or does not fit.
template <std::integral T>
std::optional<T> to_integer(std::string_view text) {
    if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// Reads all of `text` as a finite number, or gives nothing.
std::optional<double> to_real(std::string_view text);

/// Reads a whole number as people type one: 1000000, 1_000_000, 1e6 or 2.5e6. Exact up to 2^64 - 1.
std::optional<std::uint64_t> to_count(std::string_view text);

/// Walks over lines that end in LF, CRLF or CR: `for (Lines lines(text); lines.next();)`.
class Lines {
public:
    explicit Lines(std::string_view text) : rest_(text) {}

    bool next();
    [[nodiscard]] std::string_view text() const { return line_; }
    [[nodiscard]] std::size_t number() const { return number_; }

private:
    std::string_view rest_;
    std::string_view line_;
    std::size_t number_ = 0;
};

}  // namespace lockstep::io
