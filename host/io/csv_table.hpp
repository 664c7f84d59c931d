#pragma once
// The numbers in a CSV file as a spreadsheet or a program saved it. docs/arrays.md has the rules.

#include "io/csv_number.hpp"

#include <string>
#include <vector>

namespace lockstep::io {

struct CsvTable {
    std::size_t columns = 0;
    std::vector<double> values;         ///< row by row; NaN for a missing one
    std::vector<std::int64_t> wholes;   ///< the exact values, if all are integers and a double would round one
    std::vector<std::string> warnings;  ///< about missing values
    bool is_whole_file = false;         ///< the file holds nothing but these numbers
};

/// The lines that the user names as data. Without any, the reader finds the data itself.
class LineRanges {
public:
    LineRanges() = default;
    /// Reads "2..40", "2..", or several ranges with commas between. Throws InputError.
    explicit LineRanges(std::string_view text);

    [[nodiscard]] bool are_given() const { return !ranges_.empty(); }
    [[nodiscard]] std::size_t first() const { return are_given() ? ranges_.front().first : 1; }
    [[nodiscard]] bool has(std::size_t line) const;

private:
    std::vector<std::pair<std::size_t, std::size_t>> ranges_;
};

struct CsvOptions {
    std::optional<DecimalMark> mark;  ///< by default the reader tells the mark from the numbers
    LineRanges lines;
};

/// `columns` has names from the header or numbers from 1, with commas between; empty for all. Throws InputError, with
/// the line, for whatever is not a number, could be two, or may not be data.
CsvTable read_csv(const std::string& path, std::string_view text, std::string_view columns = {},
                  const CsvOptions& options = {});

}  // namespace lockstep::io
