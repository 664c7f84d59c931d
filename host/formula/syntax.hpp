#pragma once
// A formula's text, parsed but not yet given a meaning.

#include "formula/types.hpp"
#include "lockstep/error.hpp"

#include <map>
#include <set>
#include <vector>

namespace lockstep::formula {

struct Term {
    enum class Kind {
        number,
        name,  ///< its operands, if it has any, are indices
        call,  ///< of a function or an operator
    };

    Kind kind = Kind::number;
    std::string_view word;  ///< the name, or the function; an operator other than ^ has NumPy's name for it
    std::size_t offset = 0;
    std::vector<std::size_t> operands;  ///< earlier terms
    Number number;
    std::string_view module;  ///< the np., numpy. or math. before a function
    std::string_view array;   ///< the first argument of an atomic operation
};

struct Statement {
    enum class Kind {
        assignment,  ///< names = values
        store,       ///< word[first value] = second value
        effect,      ///< a call whose value is dropped
        branch,      ///< if value { body } else { otherwise }
        while_loop,  ///< while value { body }
        for_loop,    ///< for word in range(values) { body }
        jump,        ///< goto word; or break or continue, which are their own words
        label,       ///< word:
        result,      ///< return values
        function,    ///< def word(names) { body }
        array,       ///< word names[0] names[1][value], as in `shared float32 tile[256]`
    };

    Kind kind = Kind::assignment;
    std::string_view word;
    std::size_t offset = 0, end = 0;
    std::vector<std::string_view> names;
    std::vector<Term> terms;          ///< in order of evaluation
    std::vector<std::size_t> values;  ///< places among the terms
    std::vector<Statement> body, otherwise;
};

struct Syntax {
    std::vector<Statement> statements;
    /// The offsets at which each name is first and last written.
    std::map<std::string_view, std::pair<std::size_t, std::size_t>> mentions;
};

/// Parses a formula. A word such as `for` starts a statement, unless it is one of `names` or the text assigns to it.
/// A last expression is returned, except in a kernel.
Syntax parse(std::string_view text, std::set<std::string_view> names, bool is_kernel);

/// Throws the problem with a place that gives the line and column of `offset`, and quotes the text there.
[[noreturn]] void fail_at(std::string_view text, std::size_t offset, Diagnostic problem);
[[noreturn]] void fail_at(std::string_view text, std::size_t offset, std::string_view problem);

}  // namespace lockstep::formula
