#include "formula/syntax.hpp"

#include "formula/formula.hpp"
#include "formula/lexer.hpp"
#include "io/error.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::formula {
namespace {

/// From the loosest binding to the tightest, as in Python.
enum Level { either, both, negation, comparison, bit_or, bit_and, shift, sum, product, sign };

struct Infix {
    std::string_view symbol;
    Level level;
    std::string_view function;
};

constexpr std::array<Infix, 20> infixes{{
    {"||", either, "logical_or"},
    {"or", either, "logical_or"},
    {"&&", both, "logical_and"},
    {"and", both, "logical_and"},
    {"<", comparison, "less"},
    {"<=", comparison, "less_equal"},
    {">", comparison, "greater"},
    {">=", comparison, "greater_equal"},
    {"==", comparison, "equal"},
    {"!=", comparison, "not_equal"},
    {"|", bit_or, "bitwise_or"},
    {"&", bit_and, "bitwise_and"},
    {"<<", shift, "left_shift"},
    {">>", shift, "right_shift"},
    {"+", sum, "add"},
    {"-", sum, "subtract"},
    {"*", product, "multiply"},
    {"/", product, "divide"},
    {"//", product, "floor_divide"},
    {"%", product, "mod"},
}};

class Parser {
public:
    Parser(std::string_view text, std::set<std::string_view> names, bool is_kernel)
        : text_(text), tokens_(tokenize(text)), names_(std::move(names)), is_kernel_(is_kernel) {}

    Syntax parse() {
        Syntax syntax{function_body("", !is_kernel_)};
        for (const Token& token : tokens_)
            if (token.kind == Token::Kind::name)
                syntax.mentions.try_emplace(token.text, token.offset, 0).first->second.second = token.offset;
        return syntax;
    }

private:
    using Kind = Statement::Kind;
    using Statements = std::vector<Statement>;

    /// What `goto`, `break` and `continue` can reach.
    struct Scope {
        std::vector<Token> jumps;  ///< to labels that are still to come
        std::set<std::string_view> labels;
        std::size_t loops = 0, blocks = 0;
    };

    Statements function_body(std::string_view closing, bool has_value) {
        Scope outer = std::exchange(scope_, {});
        if (has_value && peek().text == closing) fail("expected a number, a name or '('");
        Statements body = statements(closing, has_value);
        if (!scope_.jumps.empty())
            fail_at(text_, scope_.jumps.front().offset,
                    "goto needs this label further down, in its own block or in one around it");
        scope_ = std::move(outer);
        return body;
    }

    Statements statements(std::string_view closing, bool has_value) {
        std::vector<Token> earlier = std::exchange(scope_.jumps, {});
        Statements all;
        while (peek().text != closing) {
            if (peek().kind == Token::Kind::end) fail("expected '}'");
            end_statement(all.emplace_back(statement()), closing, has_value);
        }
        scope_.jumps.insert(scope_.jumps.begin(), earlier.begin(), earlier.end());
        return all;
    }

    /// Takes its semicolon. An expression that ends a list with a value is that value.
    void end_statement(Statement& s, std::string_view closing, bool has_value) {
        const bool closed = take(";") || s.kind == Kind::label || tokens_[next_ - 1].text == "}";
        const bool is_last = peek().text == closing;
        if (s.kind == Kind::effect) {
            if (peek().text == "=") fail("expected == for a comparison");
            if (is_last && has_value) s.kind = Kind::result;
            if (!is_last && !closed) fail("expected an operator");
        }
        if (s.kind == Kind::effect && (!is_kernel_ || s.terms.back().kind != Term::Kind::call))
            fail(is_last ? "the value before this is not used; write return in front of it"
                         : "only definitions such as n = 1; may precede the result");
        if (!closed && (!is_last || (has_value && s.kind == Kind::assignment)))
            fail(has_value ? "expected ';' and then the formula's result" : "expected ';'");
        if (is_last && has_value && s.kind == Kind::assignment) fail("expected a number, a name or '('");
    }

    Statements block() {
        Statements body;
        nested([&] {
            expect("{");
            ++scope_.blocks;
            body = statements("}", false);
            --scope_.blocks;
            expect("}");
            return std::size_t{0};
        });
        return body;
    }

    [[nodiscard]] std::string_view after(std::size_t count) const {
        return tokens_[std::min(next_ + count, tokens_.size() - 1)].text;
    }

    bool take_keyword(std::string_view word) { return !names_.contains(word) && take(word); }

    std::string_view new_name() {
        if (peek().kind != Token::Kind::name) fail("expected a name");
        return *names_.insert(tokens_[next_++].text).first;
    }

    std::vector<std::string_view> new_names() {
        std::vector<std::string_view> names{new_name()};
        while (take(",")) names.push_back(new_name());
        return names;
    }

    std::vector<std::size_t> expressions() {
        std::vector<std::size_t> items{expression()};
        while (take(",")) items.push_back(expression());
        return items;
    }

    /// Whether names, and commas between them, lead up to an =.
    [[nodiscard]] bool assigns() const {
        std::size_t at = 0;
        while (tokens_[next_ + at].kind == Token::Kind::name && after(at + 1) == ",") at += 2;
        return tokens_[next_ + at].kind == Token::Kind::name && after(at + 1) == "=";
    }

    Statement statement() {
        Statement s{.word = peek().text, .offset = peek().offset};
        const auto header = [&](Kind kind, std::vector<std::size_t> values) {
            s.kind = kind;
            s.values = std::move(values);
            s.terms = std::exchange(terms_, {});
        };
        const auto loop_body = [&] {
            ++scope_.loops;
            s.body = block();
            --scope_.loops;
        };
        last_bitwise_.reset();
        if (assigns()) {
            s.names = new_names();
            expect("=");
            header(Kind::assignment, expressions());
        } else if (peek().kind == Token::Kind::name && after(1) == ":") {
            label(s);
        } else if (take("if")) {
            header(Kind::branch, {expression()});
            s.body = block();
            if (take("else")) nested([&] { return (s.otherwise = otherwise()).size(); });
        } else if (take_keyword("while")) {
            header(Kind::while_loop, {expression()});
            loop_body();
        } else if (take_keyword("for")) {
            s.word = new_name();
            for (const std::string_view word : {"in", "range", "("}) expect(word);
            header(Kind::for_loop, list(")"));
            if (s.values.size() > 3) fail_at(text_, s.offset, "range takes a stop, or a start, a stop and a step");
            loop_body();
        } else if (take_keyword("break") || take_keyword("continue")) {
            s.kind = Kind::jump;
            if (scope_.loops == 0) fail_at(text_, s.offset, "this is outside any loop");
        } else if (take_keyword("goto")) {
            s.kind = Kind::jump;
            scope_.jumps.push_back(peek());
            if (peek().kind != Token::Kind::name) fail("expected a label");
            s.word = tokens_[next_++].text;
        } else if (take_keyword("return")) {
            const bool bare = peek().text == ";" || peek().text == "}" || peek().kind == Token::Kind::end;
            header(Kind::result, bare ? std::vector<std::size_t>() : expressions());
        } else if (take_keyword("def")) {
            function(s);
        } else if (is_kernel_ && (take_keyword("shared") || take_keyword("local"))) {
            s.names = {new_name(), new_name()};
            expect("[");
            header(Kind::array, {expression()});
            expect("]");
        } else {
            const auto [kind, values] = update_or_value(s);
            header(kind, values);
        }
        s.end = peek().offset;
        return s;
    }

    void label(Statement& s) {
        s.kind = Kind::label;
        if (!scope_.labels.insert(s.word).second) fail("there is a label of this name already");
        if (s.word == "break" || s.word == "continue" || s.word == "return") fail("a label cannot have this name");
        std::erase_if(scope_.jumps, [&](const Token& jump) { return jump.text == s.word; });
        next_ += 2;
    }

    Statements otherwise() {
        if (peek().text != "if") return block();
        ++scope_.blocks;
        Statements chained;
        chained.push_back(statement());
        --scope_.blocks;
        return chained;
    }

    void function(Statement& s) {
        if (scope_.blocks != 0) fail_at(text_, s.offset, "define a function outside all braces");
        s.kind = Kind::function;
        s.word = new_name();
        expect("(");
        if (peek().text != ")") s.names = new_names();
        expect(")");
        expect("{");
        nested([&] { return (s.body = function_body("}", true)).size(); });
        expect("}");
    }

    /// n += 1, a[i] = 1, a[i] += 1, or an expression.
    std::pair<Kind, std::vector<std::size_t>> update_or_value(Statement& s) {
        std::size_t length = 1;
        for (int depth = 0; (depth != 0 || (length == 1 && after(1) == "[")) && !after(length).empty(); ++length)
            depth += after(length) == "[" ? 1 : after(length) == "]" ? -1 : 0;
        const auto infix = std::ranges::find(infixes, after(length), &Infix::symbol);
        const bool updates = infix != infixes.end() && infix->level >= bit_or && after(length + 1) == "=";
        const bool stores = length > 1 && is_kernel_ && (updates || after(length) == "=");
        if (peek().kind != Token::Kind::name || !(stores || (updates && length == 1)))
            return {Kind::effect, {expression()}};

        const std::size_t target = primary(), offset = peek().offset;
        std::vector<std::size_t> values = terms_[target].operands;
        if (!updates) terms_.pop_back();  // which would read the element
        next_ += updates ? 2 : 1;
        values.push_back(updates ? call(infix->function, offset, {target, expression()}) : expression());
        if (!stores) s.names = {s.word};
        return {stores ? Kind::store : Kind::assignment, values};
    }

    [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
    [[noreturn]] void fail(std::string_view problem) const { fail_at(text_, peek().offset, problem); }

    bool take(std::string_view symbol) {
        if (peek().text != symbol) return false;
        ++next_;
        return true;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
    }

    std::size_t add(Term term) {
        terms_.push_back(std::move(term));
        return terms_.size() - 1;
    }

    std::size_t call(std::string_view function, std::size_t offset, std::vector<std::size_t> operands) {
        return add({Term::Kind::call, function, offset, std::move(operands)});
    }

    /// Every recursion goes through here.
    template <class Part>
    std::size_t nested(Part&& part) {
        if (depth_++ > max_nesting)
            fail(fmt::format("nested more than {} deep; name the inner parts, as in n = ...; n + 1", max_nesting));
        const std::size_t term = part();
        --depth_;
        return term;
    }

    std::size_t expression() {
        return nested([&] {
            const std::size_t first = binary(either);
            const std::size_t offset = peek().offset;
            const bool as_in_c = take("?");
            if (!as_in_c && !take("if")) return first;
            const std::size_t second = expression();
            expect(as_in_c ? ":" : "else");
            const std::size_t otherwise = expression();
            return call("where", offset, {as_in_c ? first : second, as_in_c ? second : first, otherwise});
        });
    }

    const Infix* take_infix(Level level) {
        const auto infix = std::ranges::find(infixes, peek().text, &Infix::symbol);
        if (infix == infixes.end() || infix->level != level) return nullptr;
        ++next_;
        return &*infix;
    }

    std::size_t binary(Level level) {
        const std::size_t start = peek().offset;
        if (level == sign) return unary();
        if (level == comparison) return comparisons();
        if (level == negation)
            return take("not") ? call("logical_not", start, {nested([&] { return binary(negation); })}) : comparisons();
        const auto tighter = static_cast<Level>(level + 1);
        std::size_t left = binary(tighter);
        while (const Infix* infix = take_infix(level)) {
            const std::size_t offset = tokens_[next_ - 1].offset;
            left = call(infix->function, offset, {left, binary(tighter)});
            if (level == bit_or || level == bit_and) last_bitwise_ = left;
        }
        return left;
    }

    /// 0 < x < 1 is a chain, as in Python. Forms that C and Python both accept with other meanings are refused.
    std::size_t comparisons() {
        std::size_t left = binary(bit_or);
        std::optional<std::size_t> chain;
        bool has_equality = false;
        while (const Infix* infix = take_infix(comparison)) {
            const std::size_t offset = tokens_[next_ - 1].offset;
            const bool left_is_bare = last_bitwise_ == left;
            const std::size_t right = binary(bit_or);
            if (left_is_bare || last_bitwise_ == right)
                fail_at(text_, offset, "a comparison beside & or | needs parentheses, as in (x > 0) & (x < 1)");
            has_equality = has_equality || infix->symbol == "==" || infix->symbol == "!=";
            if (chain && has_equality) fail_at(text_, offset, "== and != cannot be chained; add parentheses or &&");
            const std::size_t link = call(infix->function, offset, {left, right});
            chain = chain ? call("logical_and", offset, {*chain, link}) : link;
            left = right;
        }
        return chain.value_or(left);
    }

    std::size_t unary() {
        const auto operand = [&] { return nested([&] { return unary(); }); };
        std::size_t offset = peek().offset;
        if (take("+")) return operand();
        if (take("-")) return call("negative", offset, {operand()});
        if (take("!")) return call("logical_not", offset, {operand()});
        if (take("~")) return call("invert", offset, {operand()});
        const std::size_t base = primary();
        offset = peek().offset;
        if (take("^")) return call("^", offset, {base, operand()});
        return take("**") ? call("power", offset, {base, operand()}) : base;
    }

    std::vector<std::size_t> list(std::string_view closing) {
        std::vector<std::size_t> items = expressions();
        if (peek().text == "=")
            fail(format_message(
                "arguments have no names here; give them in order, and an axis as [:reduce=OP:] [:axis=K:]"));
        expect(closing);
        return items;
    }

    std::size_t primary() {
        const Token& token = peek();
        if (take("(")) {
            const std::size_t inner = expression();
            expect(")");
            last_bitwise_.reset();
            return inner;
        }
        if (token.kind != Token::Kind::number && token.kind != Token::Kind::name)
            fail("expected a number, a name or '('");
        ++next_;
        if (token.kind == Token::Kind::number) return add({.offset = token.offset, .number = token.number});
        if (take("(")) {
            std::string_view array;
            if (is_kernel_ && (token.text.starts_with("atomic_") || token.text == "compare_and_swap")) {
                array = new_name();
                expect(",");
            }
            const auto arguments = take(")") ? std::vector<std::size_t>() : list(")");
            return add({Term::Kind::call, token.text, token.offset, arguments, {}, token.module, array});
        }
        return add({Term::Kind::name, token.text, token.offset, take("[") ? list("]") : std::vector<std::size_t>()});
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::set<std::string_view> names_;
    bool is_kernel_;
    Scope scope_;
    std::size_t next_ = 0;
    std::size_t depth_ = 0;
    std::optional<std::size_t> last_bitwise_;  ///< the latest & or | that no parentheses enclose
    std::vector<Term> terms_;                  ///< of the statement that is being read
};

}  // namespace

Syntax parse(std::string_view text, std::set<std::string_view> names, bool is_kernel) {
    return Parser(text, std::move(names), is_kernel).parse();
}

}  // namespace lockstep::formula
