#pragma once
// The notations that `parse_rule` chooses between. Each throws RuleError.

#include "life/rule.hpp"
#include "life/rules/tree.hpp"

#include <stdexcept>

namespace lockstep::life {

/// Why a text is no rule of its family.
struct RuleError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Reads Life-like, Generations and isotropic non-totalistic rules, in lower case.
Rule parse_life_like(std::string_view text);
/// Reads what follows "MAP". `is_base` says that History or Super follows.
Rule parse_map(std::string_view text, bool is_base);
/// Reads the Wolfram number that follows "W".
Rule parse_wolfram(std::string_view number);
/// Reads Larger than Life, in any of its three notations, in lower case.
Rule parse_larger_than_life(std::string_view text);

Rule with_history(const Rule& base);
Rule with_super_states(const Rule& base);

/// The rule JvN29, Nobili32 or Hutton32, named in lower case.
std::optional<Rule> von_neumann_rule(std::string_view name);

/// Works out `counts` and `isotropic` from `lives` and `neighbours`.
void classify_table(Rule& rule);
/// The rule of a tree. A tree of two states becomes a table, which is faster to run.
Rule rule_of_tree(std::string name, RuleTree tree);

}  // namespace lockstep::life
