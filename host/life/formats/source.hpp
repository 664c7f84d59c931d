#pragma once
// What the readers of the text formats share.

#include "io/text.hpp"
#include "life/formats/annotations.hpp"
#include "life/pattern.hpp"

namespace lockstep::life {

/// A pattern's text, a place in it, and the pattern read so far.
class Source {
public:
    Source(std::string_view name, std::string_view text, const Overrides& overrides, std::vector<std::string>& warnings,
           Annotations& annotations);

    /// Moves to the next line. False at the end.
    bool next_line() { return lines_.next(); }
    /// The current line, without the space around it.
    [[nodiscard]] std::string_view line() const { return io::trim(lines_.text()); }
    [[nodiscard]] std::size_t indentation() const { return line().data() - lines_.text().data(); }
    /// The rest of the line, if it starts with `keyword` in any letter case.
    [[nodiscard]] std::optional<std::string_view> after(std::string_view keyword) const;

    /// The rest of the text, from the end of the line.
    [[nodiscard]] std::string_view below() const;
    [[nodiscard]] std::size_t line_number() const { return lines_.number(); }

    Annotations& annotations() { return annotations_; }
    /// Keeps a text that says nothing about the cells.
    void add_comment(std::string_view text);

    void warn(std::string_view doubt);
    [[noreturn]] void fail(std::string_view problem) const;
    /// Throws InputError with the line and the column. `at` points into the line.
    [[noreturn]] void fail_at(const char* at, std::string_view problem) const;
    [[noreturn]] void fail_unexpected(const char* at, std::string_view context) const;

    /// Records the file's rule, which must come before its cells. A remark after it is left out.
    void set_rule(std::string_view rule);
    /// Records a rule file's text, which starts with @RULE in the line after `lines_above`. Call it before `pattern`.
    void set_inline_rule(std::string_view text, std::size_t lines_above);
    void set_generation(std::string_view digits);
    [[nodiscard]] std::int64_t coordinate(std::string_view text, std::int64_t most = Cells::max_coordinate) const;

    /// The pattern, whose universe is fixed at the first call.
    Pattern& pattern(const Grid& own_grid = {});

    [[nodiscard]] bool has_begun() const { return pattern_.has_value(); }

    /// A pattern that says it is no larger than a grid can be may fill that much, however short its file is.
    void expect_size(Point size);

    /// Adds a run of cells, refusing one that takes the pattern past the limits.
    void add(Point start, unsigned state, std::int64_t length = 1);

    /// The finished pattern, for cells that say where they are.
    Pattern placed() { return std::move(pattern()); }
    /// The finished pattern, for cells that were added from 0,0, and go to the middle of a bounded grid.
    Pattern centred();

private:
    std::string_view name_;
    std::string_view text_;
    io::Lines lines_;
    const Overrides& overrides_;
    std::vector<std::string>& warnings_;
    Annotations& annotations_;
    std::shared_ptr<const RuleFile> inline_rule_;
    std::size_t rule_line_ = 0;
    std::uint64_t generation_ = 0;
    std::uint64_t expected_tiles_ = 0;
    std::optional<Pattern> pattern_;
};

enum class RleHeader { none, own_line, after_comment };

/// Reads RLE. Any text above a header is a title.
Pattern read_rle(Source& source, RleHeader kind);
Pattern read_plaintext(Source& source);
/// Reads Life 1.05 and 1.06.
Pattern read_life_1(Source& source);
Pattern read_mcell(Source& source);
Pattern read_macrocell(Source& source);

/// Whether a line starts like `@RULE Name`.
bool starts_rule_file(std::string_view line);
/// Whether a line starts like `x = 3, y = 3`.
bool is_rle_header(std::string_view line);
/// The header and the cells that end a comment, in an RLE whose lines have all been joined.
std::optional<std::string_view> rle_after_comment(std::string_view line);

/// Whether all but the comments is a picture of cells, and so no prose.
bool is_drawing(Source source);

inline bool made_of(std::string_view text, std::string_view characters) {
    return text.find_first_not_of(characters) == std::string_view::npos;
}

}  // namespace lockstep::life
