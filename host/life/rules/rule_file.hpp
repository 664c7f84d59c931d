#pragma once
// Golly's .rule files, and the .table and .tree files that came before them.

#include "life/rule.hpp"

namespace lockstep::life {

struct RuleFile {
    std::filesystem::path path;
    std::string text;
    /// Set for an inline rule, which stands in the pattern file `path`, below as many blank lines as that has above it.
    std::string inline_name;

    [[nodiscard]] bool is_inline() const { return !inline_name.empty(); }
    [[nodiscard]] std::string rule_name() const { return is_inline() ? inline_name : path.stem().string(); }
    /// The text, without the blank lines around it.
    [[nodiscard]] std::string_view inline_text() const;
};

/// The rule of a file with a @TABLE or a @TREE, named for the file. Throws InputError with the line and the column.
Rule read_rule_file(const RuleFile& file);

/// Where Golly keeps rule files: the user's own, then those that come with it.
RuleFolders golly_rule_folders();

/// Whether a rule could have a file of that name. A path never is one.
bool is_rule_file_name(std::string_view name);

/// The rule of the first NAME.rule with a table or a tree, or else of the first NAME.table or NAME.tree. `at_hand`
/// comes before them all, if it has that name. The colours are those of the first that has any, or else of the
/// family's file: Worm-shared.rule for Worm-1040512.
std::optional<Rule> find_rule_file(std::string_view name, const RuleFolders& folders, const RuleFile* at_hand);

}  // namespace lockstep::life
