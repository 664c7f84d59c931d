#pragma once
// Finds the table in a CSV file: its delimiter, its header below any title, and the columns that are wanted.

#include "io/csv.hpp"
#include "io/csv_table.hpp"

namespace lockstep::io {

struct CsvLayout {
    char delimiter = ',';
    std::size_t first_line = 1;      ///< the line on which the data start
    std::size_t width = 0;           ///< cells a row, without empty ones at the end
    std::vector<std::string> names;  ///< empty without a header
    std::vector<std::size_t> columns;
};

/// Judges the layout by the first records alone. `columns` is as for `read_csv`.
CsvLayout find_csv_layout(const std::string& path, std::string_view text, std::string_view columns,
                          const CsvOptions& options);

/// Whether a record starts with "# ".
bool is_comment(const std::vector<std::string_view>& cells);

/// Throws InputError for a row that may or may not be data.
[[noreturn]] void fail_in_doubt(const std::string& path, std::size_t line, std::string_view what_else);

}  // namespace lockstep::io
