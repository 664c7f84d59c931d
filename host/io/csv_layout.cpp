#include "io/csv_layout.hpp"

#include "io/csv_number.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <span>

namespace lockstep::io {
namespace {

using Cells = std::vector<std::string_view>;

struct Record {
    Cells cells;  ///< without empty ones at the end, but never none
    std::size_t line;
    std::size_t written, filled, numbers;  ///< of its cells: all, those that are not missing, and numbers

    [[nodiscard]] bool has_number(std::size_t column) const {
        return numbers != 0 && column < cells.size() && is_cell_number(cells[column]);
    }
    [[nodiscard]] bool has_text(std::size_t column) const {
        return column < cells.size() && !is_missing_cell(cells[column]) && !has_number(column);
    }
};

/// A comment counts as text, without its "#": numpy.savetxt writes its header so.
std::vector<Record> first_records(std::string_view text, char delimiter, const LineRanges& lines) {
    constexpr std::size_t most = 1000;
    std::vector<Record> found;
    for (CsvRecords records(text, delimiter); found.size() < most && records.next();) {
        const std::size_t line = records.line();
        if (line < lines.first() ? line + most / 2 < lines.first() : !lines.has(line)) continue;
        Cells cells = records.cells();
        const bool comment = is_comment(cells);
        if (comment) cells.front() = trim(cells.front().substr(1));
        if (comment && delimiter == ' ') cells.erase(cells.begin());
        const std::size_t written = cells.size();
        while (!cells.empty() && cells.back().empty()) cells.pop_back();
        if (cells.empty()) continue;
        const std::size_t filled = cells.size() - std::ranges::count_if(cells, is_missing_cell);
        const auto numbers = static_cast<std::size_t>(comment ? 0 : std::ranges::count_if(cells, is_cell_number));
        found.push_back({std::move(cells), line, written, filled, numbers});
    }
    return found;
}

/// The one that separates a number from another cell in the most records. A comma or a space may also stand within
/// a number or a text, so it has to do so in far more of them, and a space in records that are mostly numbers.
char find_delimiter(std::string_view text, const CsvOptions& options) {
    if (lower_case(text.substr(0, 4)) == "sep=" && text.size() > 4) return text[4];
    char best = ',';
    std::ptrdiff_t most = 0;
    for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
        const auto count = std::ranges::count_if(first_records(text, delimiter, options.lines), [&](const Record& row) {
            return options.lines.has(row.line) && row.cells.size() > 1 &&
                   row.numbers > (delimiter == ' ' ? row.filled / 2 : 0);
        });
        if (count <= (delimiter == ',' || delimiter == ' ' ? 2 * most : most)) continue;
        best = delimiter;
        most = count;
    }
    // Cells that are empty, or only text, leave no such record.
    for (const char delimiter : {'\t', ';'})
        if (most == 0 && text.substr(0, 1 << 16).find(delimiter) != std::string_view::npos) return delimiter;
    return best;
}

std::string name_in(std::string_view cell) {
    std::string name;
    for (std::size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1)
        name += is_space(cell[i]) ? ' ' : cell[i];
    return name;
}

/// Such as a date, "<0.1" or "-3.5kg".
bool starts_as_number(std::string_view cell) {
    const std::size_t digit = cell.find_first_not_of("+-<>=~. ");
    return digit != std::string_view::npos && is_digit(cell[digit]);
}

/// Rising whole numbers after a label, such as "sample,400,500" or pandas' ",0,1"; years; or 0,1,2 above fractions.
bool may_be_header(const Record& row, const Record& next) {
    std::vector<std::int64_t> numbers;
    for (const std::string_view cell : row.cells)
        if (const auto whole = to_integer<std::int64_t>(cell)) numbers.push_back(*whole);
    if (numbers.size() < 2 || numbers.size() != row.numbers ||
        std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end())
        return false;
    const auto is_year = [](std::string_view cell) { return cell.size() == 4 && cell >= "1900" && cell <= "2100"; };
    const auto has_point = [](std::string_view cell) { return cell.find('.') != std::string_view::npos; };
    return !starts_as_number(row.cells[0]) ||
           (std::ranges::all_of(row.cells, is_year) && !std::ranges::all_of(next.cells, is_year)) ||
           (numbers[0] == 0 && numbers.back() + 1 == std::ssize(numbers) && std::ranges::all_of(next.cells, has_point));
}

class LayoutFinder {
public:
    LayoutFinder(const std::string& path, std::string_view text, const CsvOptions& options)
        : path_(path), text_(text), options_(options) {}

    CsvLayout find(std::string_view columns) {
        split_at(find_delimiter(text_, options_));
        if (first_data_ == records_.size() && columns.empty())
            fail("there are no numbers in it; give a .npy, .npz, PNG or CSV file of numbers");
        if (is_one_column(columns)) split_at(';');
        find_header();
        if (columns.empty())
            choose_all();
        else if (!choose({trim(columns)}) && !choose(split(columns, ',')))
            fail(fmt::format("there is no column '{}'; {}", printable(columns), list_columns()));
        if (!options_.lines.are_given()) check_first_rows();
        return std::move(layout_);
    }

private:
    [[noreturn]] void fail(std::string_view problem) const { throw input_error("{}: {}", path_, problem); }

    /// Most rows show the table's width and its columns of numbers. The data starts with the first row that fits those.
    void split_at(char delimiter) {
        layout_.delimiter = delimiter;
        records_ = first_records(text_, delimiter, options_.lines);
        std::map<std::size_t, std::size_t> widths{{0, 0}};
        std::map<std::size_t, int> votes;
        for (const Record& row : records_) {
            if (row.numbers == 0 || !options_.lines.has(row.line)) continue;
            ++widths[row.cells.size()];
            for (std::size_t i = 0; i < row.cells.size(); ++i) votes[i] += row.has_text(i) ? -1 : row.has_number(i);
        }
        layout_.width = usual_width_ =
            std::ranges::max_element(widths, {}, [](const auto& w) { return std::pair(w.second, w.first); })->first;
        numeric_.clear();
        for (std::size_t i = 0; i < usual_width_; ++i)
            if (votes[i] >= 0) numeric_.push_back(i);
        const auto is_data = [&](const Record& row) {
            return options_.lines.has(row.line) && fits(row) && (row.numbers != 0 || row.filled == 0);
        };
        first_data_ = static_cast<std::size_t>(std::ranges::find_if(records_, is_data) - records_.begin());
    }

    /// Whether it has no text where the table has numbers.
    [[nodiscard]] bool fits(const Record& row) const {
        return std::ranges::none_of(numeric_, [&](std::size_t column) { return row.has_text(column); });
    }

    /// One column with decimal commas, or with spaces between thousands, has no delimiter to show it.
    [[nodiscard]] bool is_one_column(std::string_view columns) const {
        if ((layout_.delimiter != ',' && layout_.delimiter != ' ') || first_data_ == records_.size()) return false;
        const std::span data = std::span(records_).subspan(first_data_);
        const auto split_rows = std::ranges::count_if(data, [](const Record& row) { return row.cells.size() > 1; });
        const auto is_one_number = [&](const Record& row) {
            return row.line < data[0].line || row.numbers == 1 || row.filled == 0;
        };
        if (split_rows == 0 || !std::ranges::all_of(first_records(text_, ';', options_.lines), is_one_number))
            return false;
        if (options_.mark && layout_.delimiter == ',') return options_.mark == DecimalMark::comma;
        if (first_data_ == 0 || records_[first_data_ - 1].cells.size() != 1) return false;
        if (split_rows < std::ssize(data) || !places_of(trim(columns), records_[first_data_ - 1].cells).empty())
            return true;
        if (to_integer<std::size_t>(trim(columns)) == 2) return false;
        throw input_error("{}:{}: this row may be one number or two; for one, name the column or give "
                          "[:decimal=comma:], and for two, give [:decimal=point:] or a header of two names",
                          path_, data[0].line);
    }

    /// The last row of text above the data that names every column. Rows of settings above it may have numbers, so long
    /// as they form no table.
    void find_header() {
        if (first_data_ < records_.size()) layout_.first_line = records_[first_data_].line;
        const auto names_all = [&](const Record& row) {
            const std::vector<Record> words = first_records(row.cells[0], ' ', {});
            const std::size_t names = row.cells.size() == 1 && !words.empty() ? words[0].filled : 0;
            return row.numbers == 0 && (row.filled >= usual_width_ || names == usual_width_);
        };
        const auto is_full = [&](std::size_t i) { return records_[i].written >= usual_width_ && fits(records_[i]); };
        for (std::size_t i = first_data_ + 1; i + 1 < records_.size() && !options_.lines.are_given(); ++i) {
            const auto is_like_it = [&](const Record& row) {
                return row.numbers > 1 && row.numbers == records_[i].filled;
            };
            if (is_full(i - 1) && (is_full(i) || records_[i].numbers == 0)) break;
            if (i > 1 && std::ranges::all_of(std::span(records_).subspan(i - 2, 3), is_like_it)) break;
            if (!names_all(records_[i]) || !is_full(i + 1)) continue;
            first_data_ = i + 1;
            layout_.first_line = records_[first_data_].line;
            break;
        }
        for (std::size_t i = first_data_; i-- > 0;)
            if (records_[i].numbers == 0 && records_[i].filled >= usual_width_) return take_header(i);
        if (first_data_ != 0 && records_[first_data_ - 1].numbers == 0 && records_[first_data_ - 1].cells.size() > 1)
            take_header(first_data_ - 1);
    }

    void take_header(std::size_t place) {
        const Record& header = records_[place];
        layout_.names.clear();
        std::ranges::transform(header.cells, std::back_inserter(layout_.names), name_in);
        layout_.first_line = header.line + 1;
        layout_.width = header.cells.size();
    }

    /// Skips a row of units, and refuses a first row that may be something other than it is taken for.
    void check_first_rows() {
        const auto row = std::ranges::lower_bound(records_, layout_.first_line, {}, &Record::line);
        if (row == records_.end()) return;
        const Record& next = row + 1 != records_.end() ? row[1] : *row;
        if (layout_.names.empty()) {
            if (row != records_.begin() && row[-1].numbers != 0 && row[-1].written >= usual_width_)
                fail_in_doubt(path_, row[-1].line, "a header or a title");
            if (row->written < usual_width_) fail_in_doubt(path_, row->line, "a count or a setting");
            if (&next != &*row && may_be_header(*row, next)) fail_in_doubt(path_, row->line, "a header of numbers");
            return;
        }
        const auto is_like_data = [&](std::size_t column) {
            return column < layout_.names.size() && starts_as_number(layout_.names[column]);
        };
        if (!header_is_named_ &&
            (std::ranges::all_of(layout_.columns, is_like_data) || (is_like_data(0) && row->has_text(0))))
            fail_in_doubt(path_, row[-1].line, "a header");
        skip_units(*row, next);
    }

    /// One word above numbers may be a value that is missing, unless it has brackets or its row has nothing else.
    void skip_units(const Record& row, const Record& next) {
        const auto is_unit = [&](std::size_t column) {
            return row.has_text(column) && !starts_as_number(row.cells[column]);
        };
        if (!std::ranges::all_of(layout_.columns, is_unit) ||
            std::ranges::any_of(numeric_, [&](std::size_t column) { return row.has_number(column); }))
            return;
        std::size_t units = 0;
        for (std::size_t i = 0; i < next.cells.size(); ++i)
            units += is_unit(i) && starts_as_number(next.cells[i]) ? 1 : 0;
        const bool has_brackets = row.cells[layout_.columns[0]].find_first_of("([") == 0;
        if (units < 2 && !has_brackets && (row.filled > 1 || usual_width_ == 1))
            fail_in_doubt(path_, row.line, "a row of units");
        layout_.first_line = row.line + 1;
    }

    /// Leaves out the empty columns in front of a table that does not start in a sheet's first.
    void choose_all() {
        const std::span data = std::span(records_).subspan(first_data_);
        if (layout_.names.empty())
            for (const Record& record : data) layout_.width = std::max(layout_.width, record.cells.size());
        for (std::size_t column = 0; column < layout_.width; ++column) {
            const auto fills = [&](const Record& record) {
                return column < record.cells.size() && !record.cells[column].empty();
            };
            const bool named = !layout_.names.empty() && !layout_.names[column].empty();
            if (named || !layout_.columns.empty() || std::ranges::any_of(data, fills))
                layout_.columns.push_back(column);
        }
    }

    /// By its exact name, else by one that differs in letter case.
    static std::vector<std::size_t> places_of(std::string_view name, const Cells& cells) {
        std::vector<std::size_t> exact, alike;
        for (std::size_t i = 0; i < cells.size() && !name.empty(); ++i) {
            if (name_in(cells[i]) == name) exact.push_back(i);
            if (lower_case(name_in(cells[i])) == lower_case(name)) alike.push_back(i);
        }
        return exact.empty() ? alike : exact;
    }

    /// A name also shows where the header is: it is the fullest record that has it, and of equal ones the last.
    [[nodiscard]] const Record* header_with(std::string_view name) const {
        const Record* header = nullptr;
        for (const Record& record : records_) {
            const bool is_found = header != nullptr && record.numbers != 0 && header->cells.size() >= usual_width_;
            if (options_.lines.are_given() ? record.line > options_.lines.first() : is_found) break;
            const bool is_value = is_cell_number(name) && &record > &records_[0] + first_data_;
            if (!is_value && !places_of(name, record.cells).empty() &&
                (header == nullptr || record.filled >= header->filled))
                header = &record;
        }
        return header;
    }

    bool choose(const Cells& wanted) {
        const auto position = [&](std::string_view word) {
            const auto number = to_integer<std::size_t>(trim(word));
            return number && *number >= 1 && *number <= layout_.width ? number : std::nullopt;
        };
        const Record* header = nullptr;
        if (const auto name = std::find_if_not(wanted.begin(), wanted.end(), position); name != wanted.end()) {
            header = header_with(trim(*name));
            if (header == nullptr) return false;
            header_is_named_ = true;
            take_header(static_cast<std::size_t>(header - records_.data()));
        } else if (layout_.names.empty()) {
            layout_.width = std::numeric_limits<std::size_t>::max();
        }
        layout_.columns.clear();
        for (const std::string_view word : wanted) {
            const auto places = header != nullptr ? places_of(trim(word), header->cells) : std::vector<std::size_t>();
            if (places.size() > 1)
                fail(fmt::format("{} columns are called '{}'; give the number of one, as in {}:{}", places.size(),
                                 printable(word), path_, places[0] + 1));
            if (places.empty() && !position(word)) return false;
            layout_.columns.push_back(places.empty() ? *position(word) - 1 : places[0]);
        }
        return true;
    }

    [[nodiscard]] std::string list_columns() const {
        if (layout_.names.empty() && layout_.width == 0) return "it has no table of numbers";
        if (layout_.names.empty()) return fmt::format("it has no header, so give a number from 1 to {}", layout_.width);
        constexpr std::size_t most = 30;
        std::vector<std::string> names;
        for (const std::string& name : layout_.names)
            if (names.size() <= most) names.push_back(names.size() < most ? "'" + printable(name) + "'" : "...");
        return fmt::format("give one of {}, or a number from 1 to {}", fmt::join(names, ", "), layout_.width);
    }

    const std::string& path_;
    std::string_view text_;
    const CsvOptions& options_;
    std::vector<Record> records_;
    std::vector<std::size_t> numeric_;  ///< the columns of numbers
    std::size_t first_data_ = 0, usual_width_ = 0;
    bool header_is_named_ = false;  ///< the user gave one of its names
    CsvLayout layout_;
};

}  // namespace

CsvLayout find_csv_layout(const std::string& path, std::string_view text, std::string_view columns,
                          const CsvOptions& options) {
    return LayoutFinder(path, text, options).find(columns);
}

bool is_comment(const std::vector<std::string_view>& cells) {
    return cells.front() == "#" || cells.front().starts_with("# ") || cells.front().starts_with("```");
}

void fail_in_doubt(const std::string& path, std::size_t line, std::string_view what_else) {
    throw input_error("{}:{}: this row may be data, or {}; say which lines are data, as in [:lines=2..40:]", path, line,
                      what_else);
}

}  // namespace lockstep::io
