#pragma once
// CSV's records and cells, as RFC 4180 has them, with any delimiter. csv_table.hpp makes numbers of them.

#include "io/output_file.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::io {

/// Walks over records that end in LF, CRLF or CR: `for (CsvRecords records(text, ','); records.next();)`.
/// The delimiter ' ' stands for any run of spaces.
class CsvRecords {
public:
    CsvRecords(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

    bool next();
    /// The record's cells, without their quotes and the spaces around them. A quote within a cell is still doubled.
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
    /// The line on which the record starts.
    [[nodiscard]] std::size_t line() const { return line_; }
    /// Whether the record has nothing but spaces, not even a pair of quotes.
    [[nodiscard]] bool is_blank() const { return is_blank_; }
    /// Whether a quote is never closed, or is followed by more of its cell.
    [[nodiscard]] bool has_stray_quote() const { return has_stray_quote_; }

private:
    void skip_spaces();
    std::string_view plain_cell();
    std::string_view quoted_cell();

    std::string_view rest_;
    char delimiter_;
    std::vector<std::string_view> cells_;
    std::size_t line_ = 0, next_line_ = 1;
    bool has_stray_quote_ = false, is_blank_ = false;
};

/// Writes cells with commas between them.
class CsvWriter {
public:
    explicit CsvWriter(OutputFile& file) : file_(file) {}

    /// Adds a number that the caller has formatted, with a decimal point.
    void number(std::string_view digits);
    /// Adds text that stays text in a spreadsheet: what would start a formula there gets an apostrophe in front.
    void text(std::string_view words);
    void end_row();

private:
    OutputFile& file_;
    std::string row_;  ///< each cell with a comma behind it
};

}  // namespace lockstep::io
