#pragma once
// What the readers of a rule file's sections share.

#include "io/text.hpp"
#include "life/rules/tree.hpp"

namespace lockstep::life {

/// A rule file's text, and a place in it.
class RuleText {
public:
    RuleText(std::string_view name, std::string_view text) : name_(name), lines_(io::without_byte_order_mark(text)) {}

    /// Moves to the next line that starts with @, and returns its first word in lower case. Empty at the end.
    std::string next_section();
    /// Moves to the section's next line that is not blank. False at its end.
    bool next_line();
    /// The current line, without its comment and the space around it.
    [[nodiscard]] std::string_view line() const;
    /// The line's words, between spaces and any of `separators`.
    [[nodiscard]] std::vector<std::string_view> words(std::string_view separators) const;

    /// A word of the line, which must be a number in the range.
    [[nodiscard]] unsigned number(std::string_view word, unsigned least, unsigned most, std::string_view what) const;

    /// Throws InputError with the place of `word`, which is a part of the line.
    [[noreturn]] void fail_at(std::string_view word, std::string_view problem) const;
    [[noreturn]] void fail_at_end(std::string_view problem) const { fail_at(line().substr(line().size()), problem); }
    /// Throws InputError with the line that starts the section.
    [[noreturn]] void fail_section(std::string_view problem) const;

private:
    std::string_view name_;
    io::Lines lines_;
    std::size_t section_line_ = 1;
    bool at_next_section_ = false;
};

RuleTree read_table_section(RuleText& text);
RuleTree read_tree_section(RuleText& text);

}  // namespace lockstep::life
