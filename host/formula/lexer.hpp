#pragma once

#include "formula/types.hpp"

#include <vector>

namespace lockstep::formula {

struct Token {
    enum class Kind { number, name, symbol, end };

    Kind kind = Kind::end;
    std::string_view text;
    std::size_t offset = 0;
    Number number;
    std::string_view module;  ///< the np., numpy. or math. before a name
};

/// Splits text into tokens, of which the last is an `end`. The words and, or, not, if and else are symbols.
std::vector<Token> tokenize(std::string_view text);

}  // namespace lockstep::formula
