#include "runtime/emulation/tokens.hpp"

#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace lockstep::runtime::emulation {
namespace {

bool is_in_word(char c) {
    return c == '_' || io::is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/// The length of the space or comment at the start of `rest`, which is 0 for a token.
std::size_t blank_length(std::string_view rest) {
    if (rest.starts_with("\\\n")) return 2;
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    return io::is_space(rest[0]) ? 1 : 0;
}

std::pair<Token::Kind, std::size_t> token_at(std::string_view rest) {
    std::size_t length = 1;
    const auto extend = [&](auto belongs) {
        while (length < rest.size() && belongs(rest[length - 1], rest[length])) ++length;
        return length;
    };
    if (io::is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && io::is_digit(rest[1]))) {
        return {Token::Kind::number, extend([](char before, char c) {
                    const bool in_exponent = (before | ' ') == 'e' || (before | ' ') == 'p';
                    return is_in_word(c) || c == '.' || (in_exponent && (c == '+' || c == '-'));
                })};
    }
    if (is_in_word(rest[0])) return {Token::Kind::word, extend([](char, char c) { return is_in_word(c); })};
    if (rest[0] == '"')
        return {Token::Kind::quoted, extend([](char before, char c) { return c != '"' || before == '\\'; }) + 1};
    constexpr std::array<std::string_view, 22> symbols{
        "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
        "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
    const auto* const symbol = std::ranges::find_if(symbols, [&](auto each) { return rest.starts_with(each); });
    return {Token::Kind::symbol, symbol == symbols.end() ? 1 : symbol->size()};
}

}  // namespace

Tokens tokenise(std::string_view source) {
    Tokens tokens;
    for (bool starts_line = true, follows_space = false; !source.empty();) {
        std::size_t length = blank_length(source);
        if (length != 0) {
            starts_line = starts_line || source[0] == '\n';
            follows_space = true;
        } else {
            Token::Kind kind{};
            std::tie(kind, length) = token_at(source);
            tokens.push_back({kind, std::string(source.substr(0, length)), starts_line, follows_space});
            starts_line = follows_space = false;
        }
        source.remove_prefix(std::min(length, source.size()));
    }
    return tokens;
}

int precedence_of(const Token& token) {
    static const auto& levels = *new std::map<std::string_view, int>{
        {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
        {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    const auto found = levels.find(token.text);
    return found == levels.end() ? 0 : found->second;
}

std::string text_of(const Tokens& tokens) {
    std::string text;
    for (const Token& token : tokens) {
        if (token.kind == Token::Kind::pragma)
            text += "\n" + token.text + "\n";
        else
            text += token.text + (token == ";" || token == "{" || token == "}" ? '\n' : ' ');
    }
    return text;
}

}  // namespace lockstep::runtime::emulation
