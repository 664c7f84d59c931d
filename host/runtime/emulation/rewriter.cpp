#include "runtime/emulation/rewriter.hpp"

#include "io/error.hpp"
#include "runtime/emulation/operations.hpp"

#include <algorithm>
#include <map>

namespace lockstep::runtime::emulation {
namespace {

bool is_one_of(const Token& token, std::initializer_list<std::string_view> texts) {
    return std::ranges::any_of(texts, [&](std::string_view text) { return token == text; });
}

bool is_qualifier(const Token& token) {
    return is_one_of(token, {"const", "volatile", "restrict", "global", "local", "constant", "private", "static",
                             "inline", "kernel", "typedef", "__attribute__"});
}

/// Recursive descent over C's grammar (C99, annex A). Each function gives the new text of what it has read.
class Rewriter {
public:
    Rewriter(Tokens tokens, Emulated emulated) : tokens_(std::move(tokens)), operations_(emulated) {}

    std::string unit() try {
        std::string text;
        while (next().kind != Token::Kind::end) text += statement();
        return operations_.vector_functions() + text;
    } catch (const Error& error) {
        const auto here = tokens_.begin() + static_cast<std::ptrdiff_t>(at_);
        throw system_failure("{}, after: {}", message_of(error),
                             text_of({here - std::min<std::size_t>(at_, 24), here}));
    }

private:
    struct Name {
        Type type;
        bool is_type = false;
    };
    /// Part of a declaration, and the type that it has come to.
    struct Declared {
        std::string text, name;
        Type type;
    };

    [[nodiscard]] const Token& next(std::size_t ahead = 0) const {
        static const Token end;
        return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : end;
    }

    const std::string& take() {
        if (at_ == tokens_.size()) throw system_failure("the text ends early");
        return tokens_[at_++].text;
    }

    bool take_if(std::string_view text) { return next() == text && !take().empty(); }

    const std::string& expect(std::string_view text) {
        if (next() != text) throw system_failure("expected {}, and not {}", text, next().text);
        return take();
    }

    /// The tokens up to the end of the next parentheses, as they are.
    std::string verbatim() {
        std::string text;
        for (int depth = 0; !text.ends_with(") ") || depth != 0;) {
            depth += next() == "(" ? 1 : next() == ")" ? -1 : 0;
            text += take() + " ";
        }
        return text;
    }

    [[nodiscard]] const Name* find(const std::string& name) const {
        for (std::size_t depth = scopes_.size(); depth-- > 0;)
            if (const auto found = scopes_[depth].find(name); found != scopes_[depth].end()) return &found->second;
        return nullptr;
    }

    std::string in_scope(auto read) {
        scopes_.emplace_back();
        std::string text = read();
        scopes_.pop_back();
        return text;
    }

    // Declarations

    [[nodiscard]] bool starts_type(const Token& token) const {
        if (token.kind != Token::Kind::word) return false;
        if (const Name* name = find(token.text)) return name->is_type;
        return is_qualifier(token) || is_one_of(token, {"struct", "union", "enum"}) || Type::named(token.text);
    }

    std::string qualifiers() {
        std::string text;
        while (is_qualifier(next())) text += next() == "__attribute__" ? verbatim() : take() + " ";
        return text;
    }

    std::string enumerators() {
        std::string text;
        while (next() != "}") {
            scopes_.back()[next().text] = {Type().truth()};
            text += take();
            if (take_if("=")) text += " = " + conditional().text;
            if (take_if(",")) text += ", ";
        }
        return text;
    }

    /// A struct, a union or an enum.
    Declared tagged_type() {
        const bool is_enum = next() == "enum";
        Declared result{take() + " "};
        result.text += qualifiers();
        const std::string tag = next() == "{" ? "" : take();
        result.text += tag;
        if (!take_if("{")) return {result.text, "", tags_.at(tag)};
        result.type = is_enum ? Type().truth()
                              : Type{.kind = Type::Kind::record, .members = std::make_shared<std::vector<Member>>()};
        tags_[tag] = result.type;
        result.text += " {\n" + (is_enum ? enumerators() : "");
        while (next() != "}") result.text += declaration(result.type.members.get());
        result.text += take();
        return result;
    }

    Declared specifiers() {
        const std::string before = qualifiers();
        Declared result;
        if (is_one_of(next(), {"struct", "union", "enum"})) {
            result = tagged_type();
        } else if (const Name* name = find(next().text); name != nullptr && name->is_type) {
            result = {take(), "", name->type};
        } else if (const auto type = Type::named(take())) {
            result = {operations_.is_emulated(*type) ? operations_.name_of(*type) : tokens_[at_ - 1].text, "", *type};
        } else {
            throw system_failure("expected a type");
        }
        result.text = before + result.text + " " + qualifiers();
        return result;
    }

    /// What follows the specifiers for one name. A cast's has no name.
    Declared declarator(const Type& base) {
        Declared result{"", "", base};
        while (take_if("*")) result = {result.text + "*" + qualifiers(), "", Type::pointer_to(result.type)};
        if (next().kind == Token::Kind::word) result.text += result.name = take();
        while (take_if("[")) {
            result.text += "[" + (next() == "]" ? "" : expression().text);
            result.text += expect("]");
            result.type = Type::pointer_to(result.type);
        }
        if (!result.name.empty() && take_if("(")) {
            auto parameters = std::make_shared<std::vector<Member>>();
            for (result.text += "("; !take_if(")");) {
                const Declared parameter = type_name();
                parameters->push_back({parameter.name, parameter.type});
                result.text += parameter.text + (take_if(",") ? ", " : "");
            }
            result.text += ")";
            result.type = {Type::Kind::function, 0, 1, std::make_shared<const Type>(result.type), parameters};
        }
        result.text += " " + qualifiers();
        return result;
    }

    Declared type_name() {
        const Declared base = specifiers();
        Declared result = declarator(base.type);
        result.text = base.text + result.text;
        return result;
    }

    std::string initialiser(const Type& type) {
        if (!take_if("{")) {
            const Value value = assignment();
            const bool is_zero = value.constant == 0 && value.type.kind != Type::Kind::real;  // as in {0}, for anything
            return is_zero ? value.text : operations_.converted(value, type).text;
        }
        std::string text = "{";
        for (std::size_t i = 0; !take_if("}"); ++i) {
            const bool is_record = type.kind == Type::Kind::record;
            if (is_record && take_if(".")) {
                i = std::ranges::find(*type.members, next().text, &Member::name) - type.members->begin();
                text += "." + take();
                text += expect("=");
            }
            text += initialiser(is_record ? type.members->at(i).type : type.inner ? *type.inner : type.with_lanes(1));
            if (take_if(",")) text += ", ";
        }
        return text + "}";
    }

    std::string function_body(const Type& function) {
        return in_scope([&] {
            for (const Member& parameter : *function.members) scopes_.back()[parameter.name] = {parameter.type};
            returned_ = *function.inner;
            return statement();
        });
    }

    /// The names become `members`, if there are such.
    std::string declaration(std::vector<Member>* members = nullptr) {
        const bool is_typedef = next() == "typedef";
        const Declared base = specifiers();
        std::string text = base.text;
        while (!take_if(";")) {
            const Declared each = declarator(base.type);
            if (each.name.empty()) throw system_failure("expected a name");
            if (members != nullptr)
                members->push_back({each.name, each.type});
            else
                scopes_.back()[each.name] = {each.type, is_typedef};
            text += each.text;
            if (each.type.kind == Type::Kind::function && next() == "{") return text + function_body(each.type);
            if (take_if("=")) text += "= " + initialiser(each.type);
            if (take_if(",")) text += ", ";
        }
        return text + ";\n";
    }

    // Statements

    /// An expression, if any, and the token that ends it.
    std::string clause(std::string_view end, bool is_condition) {
        std::string text;
        if (next() != end) text = (is_condition ? operations_.condition(expression()) : expression()).text;
        return text + expect(end);
    }

    std::string block() {
        std::string text = take() + "\n";
        while (!take_if("}")) text += statement();
        return text + "}\n";
    }

    /// An if, a while, a switch or a for.
    std::string controlled() {
        const std::string& keyword = take();
        std::string text = keyword + " " + expect("(");
        if (keyword == "for") {
            text += statement();
            text += clause(";", true);
        }
        text += clause(")", keyword != "for");
        text += " " + statement();
        if (keyword == "if" && take_if("else")) text += "else " + statement();
        return text;
    }

    std::string statement() {
        if (next().kind == Token::Kind::pragma) return "\n" + take() + "\n";
        if (next() == "{") return in_scope([&] { return block(); });
        if (is_one_of(next(), {"if", "while", "switch", "for"})) return in_scope([&] { return controlled(); });
        if (starts_type(next())) return declaration();
        if (take_if("return")) {
            const std::string value = next() == ";" ? "" : operations_.converted(expression(), returned_).text;
            return "return " + value + expect(";") + "\n";
        }
        std::string text;
        if (take_if("do")) {
            text = "do " + statement();
            return text + statement();
        }
        if (is_one_of(next(), {"_Pragma", "asm", "__asm__"})) {
            text = verbatim();
            return text + statement();
        }
        if (next() == "case" || next(1) == ":") {
            while (!text.ends_with(": ")) text += take() + " ";
            return text + statement();
        }
        if (is_one_of(next(), {"break", "continue", "goto"}))
            while (next() != ";") text += take() + " ";
        return text + clause(";", false) + "\n";
    }

    // Expressions

    /// The expressions up to a closing parenthesis.
    std::vector<Value> list() {
        std::vector<Value> values;
        while (!take_if(")")) {
            if (!values.empty()) expect(",");
            values.push_back(assignment());
        }
        return values;
    }

    Value cast(const Declared& target, const Value& operand) {
        Value result = operations_.converted(operand, target.type);
        if (!operations_.is_emulated(target.type)) result.text = "(" + target.text + ")" + result.text;
        return operations_.is_emulated(target.type) && !result.constant ? call_of("", result.type, {result}) : result;
    }

    /// A cast, a compound literal or a vector's literal, from after the first parenthesis.
    Value typed_value() {
        const Declared target = type_name();
        expect(")");
        if (next() == "{") return postfix({"(" + target.text + ")" + initialiser(target.type), target.type});
        if (target.type.lanes == 1 || next() != "(" || starts_type(next(1))) return cast(target, unary());
        take();
        std::vector<Value> parts = list();
        for (Value& part : parts) part = operations_.converted(part, target.type.with_lanes(part.type.lanes));
        return postfix(call_of("(" + target.text + ")", target.type, parts));
    }

    Value call(const std::string& name) {
        if (name == "__builtin_convertvector") {
            const Value operand = assignment();
            expect(",");
            const Declared target = type_name();
            expect(")");
            if (operations_.is_emulated(operand.type) || operations_.is_emulated(target.type))
                return call_of("", target.type, {operations_.converted(operand, target.type)});
            return call_of(name, target.type, {operand, {target.text}});
        }
        std::vector<Value> arguments = list();
        const Name* const function = find(name);
        if (function == nullptr) return operations_.built_in(name, std::move(arguments));
        for (std::size_t i = 0; i < arguments.size(); ++i)
            arguments[i] = operations_.converted(arguments[i], function->type.members->at(i).type);
        Value result = call_of(name, *function->type.inner, arguments);
        // A kernel has no variables outside its functions, so a call can change something only through a pointer.
        for (const Value& argument : arguments) result.has_effect = result.has_effect || argument.type.inner;
        return result;
    }

    Value primary() {
        if (take_if("(")) {
            Value inner = expression();
            inner.text = "(" + inner.text + expect(")");
            return inner;
        }
        const Token::Kind kind = next().kind;
        const std::string& text = take();
        if (kind == Token::Kind::number) return operations_.literal(text);
        if (kind == Token::Kind::quoted) return {text, Type::pointer_to({})};
        if (kind == Token::Kind::word && take_if("(")) return call(text);
        if (const Name* name = find(text)) return {text, name->type};
        if (const auto known = operations_.predefined(text)) return *known;
        throw system_failure("the type of {} is not known", text);
    }

    Value postfix(Value value) {
        while (is_one_of(next(), {"[", ".", "->", "++", "--"})) {
            const std::string& symbol = take();
            std::optional<Type> type = value.type;
            value.text += symbol;
            if (symbol == "[" || symbol == "->")
                type = value.type.inner ? std::optional(*value.type.inner) : std::nullopt;
            if (symbol == "[") {
                const Value index = expression();
                value.text += index.text + expect("]");
                value.has_effect = value.has_effect || index.has_effect;
            } else if (symbol == "." || symbol == "->") {
                if (type) type = type->member(next().text);
                value.text += take();
            } else {
                value.has_effect = operations_.unary(symbol, value).has_effect;
            }
            if (!type) throw system_failure("the type of {} is not known", value.text);
            value.type = *type;
        }
        return value;
    }

    Value unary() {
        if (is_one_of(next(), {"-", "+", "!", "~", "*", "&", "++", "--"})) {
            const std::string& symbol = take();
            return operations_.unary(symbol, unary());
        }
        if (take_if("sizeof")) {
            expect("(");
            const std::string operand = starts_type(next()) ? type_name().text : expression().text;
            return {"sizeof(" + operand + expect(")"), {Type::Kind::unsigned_integer, 8}};
        }
        return next() == "(" && starts_type(next(1)) && take_if("(") ? typed_value() : postfix(primary());
    }

    Value binary(int least_precedence) {
        Value left = unary();
        while (precedence_of(next()) >= least_precedence) {
            const int precedence = precedence_of(next());
            const std::string& symbol = take();
            left = operations_.binary(symbol, left, binary(precedence + 1));
        }
        return left;
    }

    Value conditional() {
        Value test = binary(1);
        if (!take_if("?")) return test;
        const Value first = expression();
        expect(":");
        return operations_.choice(test, first, conditional());
    }

    Value assignment() {
        Value place = conditional();
        if (next().kind != Token::Kind::symbol || !next().text.ends_with('=')) return place;
        const std::string& symbol = take();
        return operations_.assignment(symbol, place, assignment());
    }

    Value expression() {
        Value value = assignment();
        while (take_if(",")) {
            const Value last = assignment();
            value = {value.text + ", " + last.text, last.type, std::nullopt, value.has_effect || last.has_effect};
        }
        return value;
    }

    Tokens tokens_;
    std::size_t at_ = 0;
    Operations operations_;
    std::vector<std::map<std::string, Name>> scopes_{1};
    std::map<std::string, Type> tags_;
    Type returned_;  ///< by the function that is being read
};

}  // namespace

std::string rewrite(Tokens tokens, Emulated emulated) {
    return Rewriter(std::move(tokens), emulated).unit();
}

}  // namespace lockstep::runtime::emulation
