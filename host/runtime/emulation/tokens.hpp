#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime::emulation {

/// A token of OpenCL C.
struct Token {
    enum class Kind { word, number, quoted, symbol, pragma, end };

    Kind kind = Kind::end;
    std::string text;  ///< a pragma's is its whole line
    bool starts_line = false, follows_space = false;

    bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;

/// Leaves out the comments, and joins a line that ends in a backslash to the next.
Tokens tokenise(std::string_view source);

/// How tightly a binary operator binds, from 1 for || to 10 for *. 0 for any other token, and for assignments.
int precedence_of(const Token& token);

/// The tokens as source, with a line for each statement.
std::string text_of(const Tokens& tokens);

}  // namespace lockstep::runtime::emulation
