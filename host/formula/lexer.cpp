#include "formula/lexer.hpp"

#include "formula/formula.hpp"
#include "formula/syntax.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

namespace lockstep::formula {
namespace {

bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || io::is_digit(c);
}

bool is_keyword(std::string_view word) {
    return word == "and" || word == "or" || word == "not" || word == "if" || word == "else";
}

bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

std::size_t word_length(std::string_view text) {
    return std::ranges::find_if_not(text, is_word_character) - text.begin();
}

/// Takes in any letters that follow, so that 2x is one wrong number.
std::size_t number_length(std::string_view text) {
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const bool exponent_sign = (text[end] == '+' || text[end] == '-') && (text[end - 1] | 0x20) == 'e';
        if (!is_word_character(text[end]) && text[end] != '.' &&
            (!exponent_sign || text.starts_with("0x") || text.starts_with("0X")))
            break;
    }
    return end;
}

std::size_t symbol_length(std::string_view text) {
    for (const std::string_view pair : {"**", "//", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>"})
        if (text.starts_with(pair)) return 2;
    return std::string_view("+-*/%^<>!&|~?:=;,()[]{}").find(text[0]) == std::string_view::npos ? 0 : 1;
}

template <class T, class... Base>
std::optional<T> whole_text_as(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<Number> literal(std::string_view text) {
    if (text.empty() || (!io::is_digit(text[0]) && text[0] != '.')) return std::nullopt;
    std::string digits(text);
    std::erase(digits, '_');
    const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (const auto whole = whole_text_as<std::uint64_t>(digits.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10))
        return Number{*whole >> 63 == 0 ? Type::i64 : Type::u64, {*whole}};
    if (digits.ends_with('f')) digits.pop_back();  // C's suffix: a literal adapts to float32 anyway
    const auto real = whole_text_as<double>(digits);
    return real ? std::optional(Number{Type::f64, Value::of(*real)}) : std::nullopt;
}

std::string_view mend_number(std::string_view word) {
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc::result_out_of_range) return "keep it within 1e-323 to 1e308, or write 0 or inf";
    const std::string_view rest(end, word.data() + word.size());
    if (rest == "j") return "there are no complex numbers, so compute the real and imaginary parts separately";
    if (rest.starts_with('.')) return "a number has one decimal point";
    if (word.starts_with("0b") || word.starts_with("0o")) return "write it in decimal, or in hexadecimal as 0xff";
    return "write a product with *";
}

std::string mend_character(char c) {
    if ((c & 0x80) != 0) return "; retype it in plain ASCII";
    if (c == '.')
        return format_message(
            "; there are no methods, so write x.clip(0, 1) as clip(x, 0, 1), and x.sum() as [:reduce=sum:]");
    if (c == '@') return format_message("; for a dot product, map x * y with [:reduce=sum:]");
    return "";
}

Token next_token(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(offset);
    if (io::is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && io::is_digit(rest[1]))) {
        const std::string_view word = rest.substr(0, number_length(rest));
        if (const auto number = literal(word)) return {Token::Kind::number, word, offset, *number};
        fail_at(text, offset,
                fmt::format("'{}' is not a number that a float64 holds; {}", io::printable(word), mend_number(word)));
    }
    if (is_word_character(rest[0])) {
        std::size_t skipped = 0;
        for (const std::string_view module : {"np.", "numpy.", "math."})
            if (rest.starts_with(module) && word_length(rest.substr(module.size())) != 0) skipped = module.size();
        const std::string_view word = rest.substr(skipped, word_length(rest.substr(skipped)));
        if (skipped != 0 && (word == "e" || word == "pi"))  // which no variable called e or pi may hide
            return {Token::Kind::number, word, offset + skipped,
                    Number{Type::f64, Value::of(word == "e" ? std::numbers::e : std::numbers::pi)}};
        return {is_keyword(word) ? Token::Kind::symbol : Token::Kind::name,
                word,
                offset + skipped,
                {},
                rest.substr(0, skipped)};
    }
    if (const std::size_t length = symbol_length(rest)) return {Token::Kind::symbol, rest.substr(0, length), offset};
    const std::string_view character(rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), continues_character));
    fail_at(text, offset,
            fmt::format("'{}' has no meaning in a formula{}", io::printable(character), mend_character(rest[0])));
}

}  // namespace

void fail_at(std::string_view text, std::size_t offset, std::string_view problem) {
    fail_at(text, offset, Diagnostic{.kind = ErrorKind::input, .cause = std::string(problem)});
}

void fail_at(std::string_view text, std::size_t offset, Diagnostic problem) {
    // A form feed ends what a front end has put before the user's text.
    const std::size_t preamble = text.substr(0, offset).rfind('\f') + 1;
    text.remove_prefix(preamble);
    offset -= preamble;
    const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;
    const auto line = std::ranges::count(text.substr(0, offset), '\n') + 1;
    const std::string place = line > 1 ? fmt::format("line {}, column", line) : "column";
    const std::string_view ahead = text.substr(std::min(offset, text.size()), 20);
    const std::string_view shown = ahead.substr(0, ahead.find_first_of("\r\n"));
    const std::string near = ahead.empty()   ? "its end"
                             : shown.empty() ? "the line's end"
                                             : "at '" + io::printable(shown) + "'";
    problem.formula_line = static_cast<std::uint32_t>(line);
    problem.place = fmt::format("{} {} of the formula ({})", place, offset - line_start + 1, near);
    throw_error(problem);
}

std::vector<Token> tokenize(std::string_view text) {
    if (text.size() > max_characters)
        throw make_error<InputError>(
            ErrorKind::too_long,
            "the formula is longer than the limit of {}; split the job into steps, or in mc use a vector such as z[99]",
            io::counted(max_characters, "character"));
    std::vector<Token> tokens;
    for (std::size_t offset = text.size() - io::without_byte_order_mark(text).size(); offset < text.size();) {
        if (io::is_space(text[offset])) {
            ++offset;
            continue;
        }
        if (text[offset] == '#') {
            offset = text.find_first_of("\r\n", offset);
            continue;
        }
        tokens.push_back(next_token(text, offset));
        offset = tokens.back().offset + tokens.back().text.size();
    }
    tokens.push_back({.offset = text.size()});
    return tokens;
}

void check_name(std::string_view name) {
    if (name.empty() || io::is_digit(name[0]) || word_length(name) != name.size() || is_keyword(name))
        throw input_error("'{}' cannot be a name; use letters, digits and _, and start with a letter",
                          io::printable(name));
}

std::optional<Number> parse_number(std::string_view text) {
    const std::string word = io::lower_case(io::trim(text));
    if (word == "true" || word == "false") return Number{Type::boolean, {word == "true" ? 1U : 0U}};
    const bool negative = word.starts_with('-');
    const std::string size = word.substr(negative || word.starts_with('+') ? 1 : 0);
    std::optional<Number> number = literal(size);
    if (size == "inf") number = {Type::f64, Value::of(std::numeric_limits<double>::infinity())};
    if (size == "nan") number = {Type::f64, Value::of(std::numeric_limits<double>::quiet_NaN())};
    if (!number || !negative) return number;
    if (is_real(number->type) || number->value.bits > std::uint64_t{1} << 63)
        return Number{Type::f64, Value::of(-number->real())};
    return Number{Type::i64, {-number->value.bits}};
}

}  // namespace lockstep::formula
