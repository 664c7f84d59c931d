#include "io/csv.hpp"

#include "io/text.hpp"

#include <algorithm>

namespace lockstep::io {

void CsvRecords::skip_spaces() {
    while (rest_.starts_with(' ') || (rest_.starts_with('\t') && delimiter_ != '\t')) rest_.remove_prefix(1);
}

std::string_view CsvRecords::plain_cell() {
    const auto ends_cell = [&](char c) { return c == delimiter_ || c == '\n' || c == '\r'; };
    const std::string_view cell(rest_.begin(), std::ranges::find_if(rest_, ends_cell));
    rest_.remove_prefix(cell.size());
    return trim(cell);
}

std::string_view CsvRecords::quoted_cell() {
    std::size_t end = rest_.find('"', 1);
    while (end != std::string_view::npos && rest_.substr(end + 1).starts_with('"')) end = rest_.find('"', end + 2);
    if (end == std::string_view::npos) {
        has_stray_quote_ = true;
        return plain_cell();
    }
    const std::string_view cell = rest_.substr(1, end - 1);
    next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    rest_.remove_prefix(end + 1);
    if (!plain_cell().empty()) has_stray_quote_ = true;
    return trim(cell);
}

bool CsvRecords::next() {
    if (rest_.empty()) return false;
    cells_.clear();
    has_stray_quote_ = false;
    line_ = next_line_++;
    skip_spaces();
    is_blank_ = rest_.empty() || rest_.starts_with('\n') || rest_.starts_with('\r');
    for (;; rest_.remove_prefix(1)) {
        skip_spaces();
        cells_.push_back(rest_.starts_with('"') ? quoted_cell() : plain_cell());
        if (!rest_.starts_with(delimiter_)) break;
    }
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    return true;
}

void CsvWriter::number(std::string_view digits) {
    row_.append(digits).push_back(',');
}

void CsvWriter::text(std::string_view words) {
    row_ += words.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char c : words) row_.append(c == '"' ? 2 : 1, c);
    row_ += "\",";
}

void CsvWriter::end_row() {
    if (!row_.empty()) row_.pop_back();
    row_ += '\n';
    file_.write(row_);
    row_.clear();
}

}  // namespace lockstep::io
