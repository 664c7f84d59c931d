#pragma once
// Golly's .rule files.

#include "life/rule.hpp"

namespace lockstep::life {

struct RuleFile {
    std::filesystem::path path;
    std::string text;
};

/// The rule of a file with a @TABLE or a @TREE, named for the file. Throws InputError with the line and the column.
Rule read_rule_file(const RuleFile& file);

/// Where Golly keeps rule files: the user's own, then those that come with it.
RuleFolders golly_rule_folders();

/// Whether a rule could have a file of that name. A path never is one.
bool is_rule_file_name(std::string_view name);

/// The rule of the first NAME.rule with a table or a tree. Its colours are those of the first that has any, or else of
/// the family's: Worm-shared.rule for Worm-1040512.
std::optional<Rule> find_rule_file(std::string_view name, const RuleFolders& folders);

}  // namespace lockstep::life
