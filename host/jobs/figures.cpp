#include "jobs/figures.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace lockstep::jobs {
namespace {

std::string three_digits(double value) {
    return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

}  // namespace

std::string with_prefix(double value, std::string_view unit) {
    constexpr std::array prefixes{"", "k ", "M ", "G ", "T ", "P ", "E "};
    std::size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) value /= 1000;
    return fmt::format("{} {}{}", three_digits(value), prefixes.at(prefix), unit);
}

std::string duration(double seconds) {
    if (seconds < 0.9995e-3) return three_digits(seconds * 1e6) + " us";
    return seconds < 0.9995 ? three_digits(seconds * 1e3) + " ms" : three_digits(seconds) + " s";
}

std::string rough_duration(double seconds) {
    if (seconds > 2 * 86400) return fmt::format("{:.0f} days", seconds / 86400);
    const long whole = std::lround(std::ceil(seconds));
    if (whole >= 3600) return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
    return whole >= 60 ? fmt::format("{} min {} s", whole / 60, whole % 60) : fmt::format("{} s", whole);
}

std::string speed(double amount, std::string_view unit, double seconds) {
    return fmt::format("{}, {}/s", duration(seconds), with_prefix(amount / std::max(seconds, 1e-9), unit));
}

std::string markdown_text(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (std::string_view("\\|<*[").find(c) != std::string_view::npos) escaped += '\\';
        escaped += c == '\n' ? ' ' : c;
    }
    return escaped;
}

std::string markdown(const Table& table) {
    std::string text;
    for (const auto& row : table) {
        for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
        text += "|\n";
        if (&row == &table.front())
            text += fmt::format("| {} |\n", fmt::join(std::vector<std::string>(row.size(), "---"), " | "));
    }
    return text;
}

std::string aligned(const Table& table) {
    std::vector<std::size_t> widths;
    for (const auto& row : table) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const auto& row : table) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}", row[i], widths[i] + 2);
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

}  // namespace lockstep::jobs
