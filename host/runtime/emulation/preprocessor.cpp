#include "runtime/emulation/preprocessor.hpp"

#include "io/error.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

namespace lockstep::runtime::emulation {
namespace {

using Line = std::span<const Token>;

/// The condition of an #if whose macros have been expanded. A name that is left counts as 0.
class Condition {
public:
    explicit Condition(Tokens tokens) : tokens_(std::move(tokens)) { tokens_.emplace_back(); }

    bool holds() {
        const bool result = value(1) != 0;
        if (at_ + 1 != tokens_.size()) refuse();
        return result;
    }

private:
    [[noreturn]] void refuse() const { throw system_failure("cannot evaluate #if {}", text_of(tokens_)); }

    std::int64_t operand() {
        const Token& token = tokens_[at_++];
        if (token == "!") return operand() == 0 ? 1 : 0;
        if (token.kind == Token::Kind::word) return 0;
        if (token.kind == Token::Kind::number) return std::strtoll(token.text.c_str(), nullptr, 0);
        if (token != "(") refuse();
        const std::int64_t inner = value(1);
        if (tokens_[at_++] != ")") refuse();
        return inner;
    }

    [[nodiscard]] std::int64_t apply(const Token& symbol, std::int64_t a, std::int64_t b) const {
        const std::initializer_list<std::pair<std::string_view, std::int64_t>> results{{"||", a != 0 || b != 0},
                                                                                       {"&&", a != 0 && b != 0},
                                                                                       {"==", a == b},
                                                                                       {"!=", a != b},
                                                                                       {"<", a < b},
                                                                                       {">", a > b},
                                                                                       {"<=", a <= b},
                                                                                       {">=", a >= b},
                                                                                       {"+", a + b},
                                                                                       {"-", a - b},
                                                                                       {"*", a * b}};
        for (const auto& [text, result] : results)
            if (symbol == text) return result;
        refuse();
    }

    std::int64_t value(int least_precedence) {
        std::int64_t left = operand();
        while (precedence_of(tokens_[at_]) >= least_precedence) {
            const Token& symbol = tokens_[at_++];
            left = apply(symbol, left, value(precedence_of(symbol) + 1));
        }
        return left;
    }

    Tokens tokens_;
    std::size_t at_ = 0;
};

class Preprocessor {
public:
    Tokens run(const Tokens& tokens) {
        const auto starts_directive = [](const Token& token) { return token.starts_line && token == "#"; };
        for (auto at = tokens.begin(); at != tokens.end();) {
            const bool is_directive = starts_directive(*at);
            const auto end = is_directive ? std::ranges::find_if(at + 1, tokens.end(), &Token::starts_line)
                                          : std::find_if(at, tokens.end(), starts_directive);
            if (is_directive)
                directive({at + 1, end});
            else if (is_active())
                std::ranges::move(expanded({at, end}), std::back_inserter(output_));
            at = end;
        }
        return std::move(output_);
    }

private:
    struct Macro {
        std::optional<std::vector<std::string>> parameters;
        Tokens body;
    };
    enum class Branch { taken, sought, passed };

    [[nodiscard]] bool is_active() const { return branches_.empty() || branches_.back() == Branch::taken; }

    void directive(Line line) {
        if (line.empty()) return;
        const Token& name = line[0];
        if (name.text.starts_with("if")) {
            branches_.push_back(!is_active() ? Branch::passed : holds(line) ? Branch::taken : Branch::sought);
        } else if (!branches_.empty() && (name == "elif" || name == "else")) {
            Branch& branch = branches_.back();
            branch = branch != Branch::sought ? Branch::passed : name == "else" || holds(line) ? Branch::taken : branch;
        } else if (!branches_.empty() && name == "endif") {
            branches_.pop_back();
        } else if (!is_active() || name == "line") {
        } else if (name == "pragma") {
            output_.push_back({Token::Kind::pragma, "#" + text_of({line.begin(), line.end()})});
        } else if (name == "define" && line.size() > 1) {
            define(line[1].text, line.subspan(2));
        } else if (name == "undef" && line.size() > 1) {
            macros_.erase(line[1].text);
        } else {
            throw system_failure("cannot follow #{}", text_of({line.begin(), line.end()}));
        }
    }

    bool holds(Line line) {
        if (line[0] == "ifdef" || line[0] == "ifndef")
            return macros_.contains(line.back().text) == (line[0] == "ifdef");
        Tokens plain;
        for (std::size_t i = 1; i < line.size(); ++i) {
            const bool asks = line[i] == "defined" && i + 3 < line.size();  // defined(NAME)
            plain.push_back(asks ? Token{Token::Kind::number, macros_.contains(line[i + 2].text) ? "1" : "0"}
                                 : line[i]);
            if (asks) i += 3;
        }
        return Condition(expanded(plain)).holds();
    }

    void define(const std::string& name, Line rest) {
        Macro macro;
        auto at = rest.begin();
        if (at != rest.end() && *at == "(" && !at->follows_space) {
            macro.parameters.emplace();
            for (Token last; last != ")" && at != rest.end();)
                if (last = *at++; last.kind == Token::Kind::word) macro.parameters->push_back(last.text);
        }
        macro.body.assign(at, rest.end());
        macros_[name] = std::move(macro);
    }

    /// `pending` has the tokens that are still to be read, the next one last. A token of the kind `end` follows each
    /// macro's replacement there, for no macro is expanded within itself.
    const Token* peek(Tokens& pending) {
        for (; !pending.empty() && pending.back().kind == Token::Kind::end; pending.pop_back())
            expanding_.erase(pending.back().text);
        return pending.empty() ? nullptr : &pending.back();
    }

    std::vector<Tokens> take_arguments(Tokens& pending) {
        std::vector<Tokens> arguments(1);
        pending.pop_back();
        for (int depth = 0; peek(pending) != nullptr;) {
            Token token = std::move(pending.back());
            pending.pop_back();
            depth += token == "(" ? 1 : token == ")" ? -1 : 0;
            if (depth < 0) return arguments;
            if (depth == 0 && token == ",")
                arguments.emplace_back();
            else
                arguments.back().push_back(std::move(token));
        }
        throw system_failure("a macro's arguments do not end");
    }

    Tokens replacement(const Macro& macro, const std::vector<Tokens>& arguments) {
        Tokens result;
        bool has_left = false;  // whether a ## has a token to paste to, and not an empty argument
        for (std::size_t i = 0; i < macro.body.size(); ++i) {
            if (macro.body[i] == "##") continue;
            const bool pastes = i > 0 && macro.body[i - 1] == "##";
            const bool is_pasted = pastes || (i + 1 < macro.body.size() && macro.body[i + 1] == "##");
            Tokens part{macro.body[i]};
            for (std::size_t p = 0; macro.parameters && p < macro.parameters->size(); ++p)
                if (macro.body[i] == (*macro.parameters)[p])
                    part = is_pasted ? arguments.at(p) : expanded(arguments.at(p));
            if (pastes && has_left && !part.empty()) {
                part[0] = tokenise(result.back().text + part[0].text).at(0);
                result.pop_back();
            }
            has_left = !part.empty() || (pastes && has_left);
            std::ranges::move(part, std::back_inserter(result));
        }
        return result;
    }

    Tokens expanded(Line tokens) {
        Tokens pending(tokens.rbegin(), tokens.rend()), result;
        while (peek(pending) != nullptr) {
            Token token = std::move(pending.back());
            pending.pop_back();
            const auto macro = expanding_.contains(token.text) ? macros_.end() : macros_.find(token.text);
            const bool is_function = macro != macros_.end() && macro->second.parameters;
            if (macro == macros_.end() || (is_function && (peek(pending) == nullptr || pending.back() != "("))) {
                result.push_back(std::move(token));
                continue;
            }
            Tokens body = replacement(macro->second, is_function ? take_arguments(pending) : std::vector<Tokens>());
            expanding_.insert(token.text);
            pending.push_back({Token::Kind::end, token.text});
            std::move(body.rbegin(), body.rend(), std::back_inserter(pending));
        }
        return result;
    }

    std::unordered_map<std::string, Macro> macros_;
    std::set<std::string> expanding_;
    std::vector<Branch> branches_;
    Tokens output_;
};

}  // namespace

Tokens preprocess(std::string_view source) {
    return Preprocessor().run(tokenise(source));
}

}  // namespace lockstep::runtime::emulation
