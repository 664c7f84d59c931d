#include "io/csv_table.hpp"

#include "io/csv_layout.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace lockstep::io {
namespace {

using enum DecimalMark;

/// How often something was met, and on which line first.
struct Tally {
    std::size_t count = 0, line = 0;

    void add(std::size_t at, std::size_t times = 1) {
        if (count == 0) line = at;
        count += times;
    }
};

/// The mark of a cell that is a number with only one of them.
std::optional<DecimalMark> mark_shown_by(std::string_view cell) {
    if (cell.find_first_of(".,") == std::string_view::npos) return std::nullopt;
    const bool with_point = cell_number(cell, point).has_value();
    if (with_point == cell_number(cell, comma).has_value()) return std::nullopt;
    return with_point ? point : comma;
}

/// How many cells a record has, up to the last that is not empty.
std::size_t filled_width(const std::vector<std::string_view>& cells) {
    std::size_t width = cells.size();
    while (width != 0 && cells[width - 1].empty()) --width;
    return width;
}

/// How near the end a row with this label must be, in rows, for it to be taken for a summary. "Total" is one anywhere,
/// "Mean" among the last few, and "Sales total" only as the last.
std::size_t reach_of_summary(std::string_view label) {
    constexpr auto sums =
        std::to_array<std::string_view>({"total", "totals", "subtotal", "sum", "summe", "gesamt", "totale"});
    constexpr auto others = std::to_array<std::string_view>(
        {"average", "avg", "mean", "median", "min", "minimum", "maximum", "std", "stdev", "all", "overall"});
    const std::string text = lower_case(trim(label.substr(0, std::min<std::size_t>(label.find_first_of(":(["), 40))));
    const auto words = split(text, ' ');
    if (words.size() == 1 && std::ranges::count(others, words[0]) != 0) return 6;
    if (std::ranges::find_first_of(words, sums) == words.end()) return words[0] == "all" ? 1 : 0;
    return words.size() == 1 ? std::numeric_limits<std::size_t>::max() : 1;
}

class TableReader {
public:
    TableReader(const std::string& path, std::string_view text, std::string_view columns, const CsvOptions& options)
        : path_(path), text_(text), options_(options), layout_(find_csv_layout(path, text, columns, options)),
          takes_all_(columns.empty()) {}

    CsvTable read() {
        marks_.assign(layout_.columns.size(), options_.mark);
        if (!options_.mark) find_marks();
        table_ = {.columns = layout_.columns.size()};
        std::size_t blank_since = 0;
        for (CsvRecords records(text_, layout_.delimiter); records.next();) {
            if (!is_row(records)) {
                if (!table_.values.empty() && blank_since == 0 && records.is_blank()) blank_since = records.line();
                has_other_text_ = has_other_text_ || filled_width(records.cells()) != 0;
                continue;
            }
            if (blank_since != 0) blank_.add(blank_since, records.line() - blank_since);
            blank_since = 0;
            read_row(records);
        }
        if (!options_.lines.are_given()) refuse_summaries();
        if (options_.lines.are_given() && table_.values.empty())
            throw input_error("{}: those lines have no data; check [:lines:], which counts from 1", path_);
        if (!rounds_ || table_.wholes.size() != table_.values.size()) table_.wholes = {};
        add_warnings();
        table_.is_whole_file = takes_all_ && !has_other_text_;
        return std::move(table_);
    }

private:
    /// A row whose label may be that of one.
    struct Summary {
        std::string_view label;
        std::size_t line, row, reach;
    };

    [[noreturn]] void fail(std::size_t line, std::string_view problem) const {
        throw input_error("{}:{}: {}", path_, line, problem);
    }

    [[nodiscard]] std::string title(std::size_t column) const {
        const bool named = column < layout_.names.size() && !layout_.names[column].empty();
        return named ? printable(layout_.names[column]) : std::to_string(column + 1);
    }

    /// Whether it is neither empty, nor a comment, nor outside the data's lines.
    [[nodiscard]] bool is_row(const CsvRecords& record) const {
        const auto& cells = record.cells();
        const bool is_given = options_.lines.are_given();
        if (!options_.lines.has(record.line()) || (record.line() < layout_.first_line && !layout_.names.empty()))
            return false;
        const auto has_number = [&](std::size_t column) {
            return column < cells.size() && is_cell_number(cells[column]);
        };
        if (is_comment(cells)) {
            if (layout_.delimiter == ' ' || std::ranges::none_of(layout_.columns, has_number)) return false;
            if (!is_given) fail_in_doubt(path_, record.line(), "a comment");
            return true;
        }
        // Programs write "" for the missing value of a single column.
        return record.line() >= layout_.first_line &&
               (filled_width(cells) != 0 || (layout_.width == 1 && cells.size() == 1 && !record.is_blank()));
    }

    [[nodiscard]] std::size_t rows() const { return table_.values.size() / std::max<std::size_t>(table_.columns, 1); }

    /// Whether a row is the sum of at least two above it, in the last column that is read.
    [[nodiscard]] bool is_sum(std::size_t row) const {
        const auto value = [&](std::size_t at) { return table_.values[(at + 1) * table_.columns - 1]; };
        double sum = 0;
        for (std::size_t above = 0; above < row; ++above) sum += value(above);
        return row >= 2 && sum != 0 && std::abs(value(row) - sum) <= 1e-9 * std::abs(sum);
    }

    void refuse_summaries() const {
        for (const Summary& summary : summaries_) {
            if (rows() - summary.row <= summary.reach || (&summary == summaries_.data() && is_sum(summary.row)))
                fail_in_doubt(path_, summary.line,
                              fmt::format("a summary, as its '{}' suggests", printable(summary.label)));
        }
        // Small counts add up by chance.
        if (rows() == 0 || is_cell_number(last_label_) || !is_sum(rows() - 1)) return;
        const double last = table_.values.back();
        if (last_label_.empty() || (rows() >= 5 && (std::abs(last) > 50 || last != std::floor(last))))
            fail_in_doubt(path_, last_line_, "the sum of those above");
    }

    /// A column's mark is the first that it shows, else the one that the whole file shows.
    void find_marks() {
        std::map<std::size_t, DecimalMark> shown;
        const auto is_known = [&](std::size_t column) { return shown.contains(column); };
        for (CsvRecords records(text_, layout_.delimiter); records.next();) {
            if (!is_row(records)) continue;
            const std::size_t before = shown.size();
            for (std::size_t column = 0; column < records.cells().size(); ++column) {
                if (is_known(column)) continue;
                if (const auto mark = mark_shown_by(records.cells()[column])) shown[column] = *mark;
            }
            if (shown.size() != before && std::ranges::all_of(layout_.columns, is_known)) break;
        }
        const auto agrees = [&](const auto& entry) { return entry.second == shown.begin()->second; };
        const bool unanimous = !shown.empty() && std::ranges::all_of(shown, agrees);
        for (std::size_t i = 0; i < marks_.size(); ++i) {
            if (is_known(layout_.columns[i]))
                marks_[i] = shown[layout_.columns[i]];
            else if (unanimous)
                marks_[i] = shown.begin()->second;
        }
    }

    /// Where nothing shows the mark, 1.234 and 1,234 are taken as fractions only beside the usual delimiter for that.
    [[nodiscard]] DecimalMark mark_for(std::string_view cell, std::size_t line) const {
        const bool has_comma = cell.find(',') != std::string_view::npos;
        if (!has_comma && cell.find('.') == std::string_view::npos) return point;
        if (has_comma == (layout_.delimiter == ';') || !is_cell_number(cell)) return has_comma ? comma : point;
        fail(line, format_message("'{}' may be a fraction or have a mark between thousands; say which with "
                                  "[:decimal=point:] or [:decimal=comma:]",
                                  printable(cell)));
    }

    [[noreturn]] void fail_as_text(const CsvRecords& record, std::size_t column) const {
        const std::string_view cell = record.cells()[column];
        std::string advice = format_message("correct it, empty it to make it NaN, or leave it out with [:lines:]");
        const auto number = std::ranges::find_if(record.cells(), is_cell_number);
        if (is_cell_number(cell))
            advice = format_message("give the whole column one decimal mark, and name that one if you use [:decimal:]");
        else if (takes_all_ && number != record.cells().end())
            advice += fmt::format(", or choose columns of numbers, as in {}:{}", path_,
                                  title(static_cast<std::size_t>(number - record.cells().begin())));
        else if (takes_all_)
            advice += fmt::format(", or, if this is the header, choose a column from it, as in {}:{}", path_,
                                  printable(cell));
        fail(record.line(),
             fmt::format("'{}' in the column {} is not a number; {}", printable(cell), title(column), advice));
    }

    void read_row(const CsvRecords& record) {
        const std::size_t line = record.line(), width = filled_width(record.cells());
        if (record.has_stray_quote()) fail(line, "a quote is not closed at the end of its cell; close it or remove it");
        if (width > layout_.width)
            fail(line, fmt::format("the row has {} cells and the table {}; name every column in a header, and put "
                                   "quotes around a cell that holds a '{}'",
                                   width, layout_.width, printable({&layout_.delimiter, 1})));
        const auto label =
            std::ranges::find_if(record.cells(), [](std::string_view cell) { return !cell.empty() && cell[0] >= 'A'; });
        if (const std::size_t reach = width > 1 && label != record.cells().end() ? reach_of_summary(*label) : 0;
            reach != 0)
            summaries_.push_back({*label, line, rows(), reach});
        if (table_.values.size() > 16 * text_.size())
            fail(line, "most rows are far shorter than the table; choose columns, or give each row all its cells");
        for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
            const std::size_t column = layout_.columns[i];
            const std::string_view cell = column < width ? record.cells()[column] : "";
            const auto number = cell_number(cell, marks_[i] ? *marks_[i] : mark_for(cell, line));
            if (!number && !is_missing_cell(cell)) fail_as_text(record, column);
            if (!number) missing_.add(line);
            if (number && number->whole && table_.wholes.size() == table_.values.size())
                table_.wholes.push_back(*number->whole);
            rounds_ = rounds_ || (number && number->whole && std::abs(number->real) >= 0x1p53);
            table_.values.push_back(number ? number->real : std::numeric_limits<double>::quiet_NaN());
        }
        last_label_ = record.cells()[0];
        last_line_ = line;
    }

    void add_warnings() {
        const auto warn = [&](std::size_t line, const std::string& text) {
            table_.warnings.push_back(fmt::format("{}:{}: {}", path_, line, text));
        };
        if (missing_.count != 0)
            warn(missing_.line, fmt::format("read NaN for {}, the first here; isnan(x) finds them",
                                            counted(missing_.count, "missing value")));
        if (blank_.count != 0 && layout_.width == 1)
            warn(blank_.line, fmt::format("left out {}, the first here; write nan for a missing value",
                                          counted(blank_.count, "empty row")));
    }

    const std::string& path_;
    std::string_view text_;
    const CsvOptions& options_;
    CsvLayout layout_;
    bool takes_all_;
    std::vector<std::optional<DecimalMark>> marks_;  ///< for each column that is read
    CsvTable table_;
    Tally missing_, blank_;
    bool rounds_ = false, has_other_text_ = false;
    std::vector<Summary> summaries_;
    std::string_view last_label_;
    std::size_t last_line_ = 0;
};

}  // namespace

LineRanges::LineRanges(std::string_view text) {
    for (const std::string_view range : split(text, ',')) {
        const std::size_t dots = std::min(range.find(".."), range.size());
        const std::string_view end = dots == range.size() ? trim(range) : trim(range.substr(dots + 2));
        const auto first = to_integer<std::size_t>(trim(range.substr(0, dots)));
        const auto last = end.empty() ? std::numeric_limits<std::size_t>::max() : to_integer<std::size_t>(end);
        if (!first || !last || *last < *first || *first <= (ranges_.empty() ? 0 : ranges_.back().second))
            throw input_error("the lines cannot be '{}'; count from 1 and upwards, as in 2..40 or 2..9,11..",
                              printable(text));
        ranges_.emplace_back(*first, *last);
    }
}

bool LineRanges::has(std::size_t line) const {
    return !are_given() ||
           std::ranges::any_of(ranges_, [&](const auto& range) { return range.first <= line && line <= range.second; });
}

CsvTable read_csv(const std::string& path, std::string_view text, std::string_view columns, const CsvOptions& options) {
    if (text.find('\0') != std::string_view::npos)
        throw input_error("{}: this is not a .npy, .npz or PNG file, nor plain text; save a table as CSV in UTF-8, not "
                          "in UTF-16 or a spreadsheet's own format",
                          path);
    return TableReader(path, without_byte_order_mark(text), columns, options).read();
}

}  // namespace lockstep::io
