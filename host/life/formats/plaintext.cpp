// The formats that draw a pattern in characters: plaintext, David Bell's dblife, and Golly's text patterns.

#include "life/formats/source.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::life {
namespace {

constexpr std::string_view usual_cells = "Oo*", decimal_digits = "0123456789", dead_cells = ".,$ \t";
constexpr std::string_view generation_comment = "!Name: generation ";  // as `write_plaintext` puts it
constexpr std::int64_t cells_a_dollar = 10;

bool contains_any(std::string_view text, std::string_view characters) {
    return text.find_first_of(characters) != std::string_view::npos;
}

/// In dblife, a line such as `5k10h@!` moves the cursor of that program.
bool is_cursor_command(std::string_view line) {
    return contains_any(line, "@") && contains_any(line, "hjklyubn") && made_of(line, "0123456789hjklyubn@! ");
}

/// How a file draws its cells, as far as its rows show.
class Legend {
public:
    /// Stops at the first row that cannot be one.
    explicit Legend(Source source) {
        bool first = true, has_hash_rows = false;
        while (source.next_line() && symbols_.size() <= max_symbols) {
            const std::string_view line = source.line();
            if (line.empty()) continue;
            if (std::exchange(first, false)) is_dblife_ = line.starts_with('!');
            const bool hash_row = line.starts_with('#') && made_of(line, "#., \t");
            has_hash_rows = has_hash_rows || hash_row;
            if (!line.starts_with('!') && !line.starts_with('#') && !(is_dblife_ && is_cursor_command(line)))
                note(source);
        }
        // A row that starts with # is a comment, unless the picture is drawn with that character.
        if (has_hash_rows && made_of(symbols_, "#") && rows_ > 0) {
            symbols_ = "#";
            ++rows_;
        }
    }

    /// Golly takes any character for a live cell, and so any text for a pattern. Here they must make a picture.
    [[nodiscard]] bool is_picture() const {
        if (rows_ == 0 || symbols_.empty()) return false;
        if (has_counts()) return true;
        // Runs of RLE may look the same. Its live cells are o beside b, or A beside a dot.
        if (has("$") && (contains_any(symbols_, "bA") || (symbols_ == "o" && !has(".,")))) return false;
        if (made_of(symbols_, usual_cells) || symbols_ == "X" || symbols_ == "x") return true;
        if (rows_ < 2 || !has(".,") || !made_of(symbols_, marks)) return false;
        return symbols_.size() == 1 ||
               (!is_dblife_ && contains_any(symbols_, usual_cells) && is_rectangle_ && !has(" "));
    }

    [[nodiscard]] bool has_counts() const {
        return is_dblife_ && contains_any(symbols_, decimal_digits) && made_of(symbols_, "0123456789Oo*") &&
               has(".O") && !has("$,");
    }
    [[nodiscard]] std::string live_cells() const {
        return is_picture() && !has_counts() ? symbols_ : std::string(usual_cells);
    }
    /// Where dots are the dead cells, a row's indentation may or may not mean more of them.
    [[nodiscard]] bool has_dots() const { return has(".,"); }
    [[nodiscard]] std::size_t margin() const { return margin_; }
    /// Whether a space follows every cell, as in `. O .`
    [[nodiscard]] bool is_spaced_out() const { return is_spaced_out_ && has(" ") && has_dots(); }

private:
    static constexpr std::size_t max_symbols = 16;
    static constexpr std::string_view marks = "*#@+%&123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

    [[nodiscard]] bool has(std::string_view characters) const { return contains_any(seen_, characters); }

    void note(const Source& source) {
        const std::string_view line = source.line();
        for (std::size_t i = 0; i < line.size(); ++i) {
            is_spaced_out_ = is_spaced_out_ && (line[i] == ' ') == (i % 2 == 1);
            if (std::exchange(is_seen_[static_cast<unsigned char>(line[i])], true)) continue;
            seen_ += line[i];
            if (dead_cells.find(line[i]) == std::string_view::npos) symbols_ += line[i];
        }
        is_rectangle_ = is_rectangle_ && (rows_ == 0 || line.size() == width_);
        width_ = line.size();
        margin_ = std::min(margin_, source.indentation());
        ++rows_;
    }

    std::array<bool, 256> is_seen_{};
    std::string seen_, symbols_;  ///< the latter without the dead cells
    std::size_t rows_ = 0, width_ = 0, margin_ = std::string::npos;
    bool is_dblife_ = false, is_rectangle_ = true, is_spaced_out_ = true;
};

void read_row(Source& source, Point at, std::string_view live_cells, bool has_counts) {
    const std::string_view line = source.line();
    for (std::size_t i = 0; i < line.size(); ++i) {
        std::int64_t count = line[i] == '$' ? cells_a_dollar : 1;
        if (has_counts && io::is_digit(line[i])) {
            const std::size_t end = line.find_first_not_of(decimal_digits, i);
            if (end == std::string_view::npos) source.fail("the row ends in a count that nothing follows");
            count = std::max<std::int64_t>(source.coordinate(line.substr(i, end - i), Cells::max_coordinate - at.x), 1);
            i = end;
        }
        if (live_cells.find(line[i]) != std::string_view::npos)
            source.add(at, 1, count);
        else if (dead_cells.find(line[i]) == std::string_view::npos)
            source.fail_unexpected(&line[i], "in a row of cells (expected . or O or *; a comment starts with ! or #)");
        at.x += count;
    }
}

/// The rule of a line such as "!Rule: B36/S23 (HighLife)".
std::optional<std::string_view> rule_in_comment(std::string_view line) {
    const std::size_t colon = line.find_first_of(":=");
    if (!line.starts_with('!') || colon == std::string_view::npos ||
        io::lower_case(io::trim(line.substr(1, colon - 1))) != "rule")
        return std::nullopt;
    return line.substr(colon + 1);
}

}  // namespace

bool is_drawing(Source source) {
    return Legend(std::move(source)).is_picture();
}

Pattern read_plaintext(Source& source) {
    source.annotations().format = Annotations::Format::plaintext;
    const Legend legend(source);
    const std::string live_cells = legend.live_cells();
    const bool has_counts = legend.has_counts();
    std::optional<std::size_t> indentation;
    for (std::int64_t y = 0; source.next_line();) {
        const std::string_view line = source.line();
        const auto rule = rule_in_comment(line);
        if (rule) source.set_rule(*rule);
        const bool is_comment =
            line.starts_with('!') || (line.starts_with('#') && !(live_cells == "#" && made_of(line, "#., \t")));
        if (is_comment && !rule && !line.starts_with(generation_comment))
            source.add_comment(line.substr(line.starts_with('!') ? 1 : 0));
        if (is_comment || (line.empty() && !indentation)) continue;
        if (!line.empty() && !is_cursor_command(line)) {
            if (!indentation) indentation = source.indentation();
            if (legend.has_dots() && indentation != source.indentation())
                source.fail(
                    "this row is indented unlike the first, so its spaces may mean cells; write dead cells as .");
            if (legend.is_spaced_out())
                source.fail("there are spaces between all cells, which may mean dead ones; remove them, or write .");
            const std::size_t left = source.indentation() - std::min(source.indentation(), legend.margin());
            read_row(source, {static_cast<std::int64_t>(left), y}, live_cells, has_counts);
        }
        ++y;
    }
    return source.centred();
}

}  // namespace lockstep::life
