#pragma once
// Numbers as spreadsheets show them: 1.5, 1,5, 1.234,5, 1 234.5, TRUE.

#include <cstdint>
#include <optional>
#include <string_view>

namespace lockstep::io {

enum class DecimalMark : char { point = '.', comma = ',' };

struct CellNumber {
    double real = 0;
    std::optional<std::int64_t> whole;  ///< the exact value, if the cell is written as an integer that fits
};

/// Reads a cell whose decimal mark is `mark`. The other mark, spaces and apostrophes may group thousands.
std::optional<CellNumber> cell_number(std::string_view cell, DecimalMark mark);

/// Whether the cell is a number with one mark or the other.
bool is_cell_number(std::string_view cell);

/// Whether the cell is empty, or a word for a missing value such as NA.
bool is_missing_cell(std::string_view cell);

}  // namespace lockstep::io
