#pragma once
// Figures and tables for people to read.

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::jobs {

/// "12.3 G" followed by `unit`, for a figure of any size.
std::string with_prefix(double value, std::string_view unit);

/// "41.2 ms", "3.07 s".
std::string duration(double seconds);

/// "12 s", "3 min 20 s", "5 h 2 min", "40 days".
std::string rough_duration(double seconds);

/// "41.2 ms, 12.3 G cells/s".
std::string speed(double amount, std::string_view unit, double seconds);

using Table = std::vector<std::vector<std::string>>;

/// Columns padded with spaces, one line a row.
std::string aligned(const Table& table);

/// One line, in which nothing is taken for a table, a tag, a link or emphasis by stars.
std::string markdown_text(std::string_view text);

/// The first row is the heading.
std::string markdown(const Table& table);

}  // namespace lockstep::jobs
