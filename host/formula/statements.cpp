// Gives each statement of a parsed formula its meaning.

#include "formula/compiler.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::formula {
namespace {

// The spaces keep these apart from users' names.
std::string result_name(std::size_t place) {
    return fmt::format("return {}", place);
}

std::string counter_name(const Statement& loop) {
    return fmt::format("for {}", loop.offset);
}

/// A real constant will do, such as the n of mc's n=252.
bool is_whole(const Builder& builder, Operand operand) {
    const auto known = builder.number(operand);
    if (known && std::abs(known->real()) < 0x1p53 && known->real() == std::floor(known->real())) return true;
    return !is_real(builder.type(operand)) && builder.length(operand) == 0;
}

/// The first and the last value of a constant range. Nothing if it is empty, or may overflow.
std::optional<std::array<std::int64_t, 2>> ends_of(const Builder& builder, const Operands& range) {
    if (!std::ranges::all_of(range, [&](Operand number) { return builder.number(number)->fits(Type::i32); }))
        return std::nullopt;
    const auto number = [&](std::size_t i) { return builder.number(range[i])->value.as<std::int64_t>(); };
    const std::int64_t start = number(0), step = number(2),
                       count = (number(1) - start + step - (step > 0 ? 1 : -1)) / step;
    return count > 0 ? std::optional(std::array{start, start + (count - 1) * step}) : std::nullopt;
}

/// A step past the ends of int64 goes to the stop instead.
Operand next_in_range(Builder& builder, Operand i, Operand stop, Operand step) {
    const auto is_below = [&](Operand number, double size) {
        const auto known = builder.number(number);
        return known && std::abs(known->real()) < size;
    };
    const Operand next = builder.apply(Operation::add, Type::i64, {i, step});
    if (is_below(step, 2) || (is_below(step, 0x1p62) && is_below(stop, 0x1p62))) return next;
    // A sum has overflowed if its sign is that of neither term (Warren, Hacker's Delight, 2-13).
    const auto differs = [&](Operand term) { return builder.apply(Operation::bit_xor, Type::i64, {term, next}); };
    const Operand both = builder.apply(Operation::bit_and, Type::i64, {differs(i), differs(step)});
    return builder.select(builder.apply(Operation::less, Type::i64, {both, builder.literal(std::int64_t{0})}), stop,
                          next);
}

void collect_assigned(const Statement& statement, std::set<std::string_view>& names) {
    if (statement.kind == Statement::Kind::assignment) names.insert(statement.names.begin(), statement.names.end());
    if (statement.kind == Statement::Kind::for_loop) names.insert(statement.word);
    for (const Statement& inner : statement.body) collect_assigned(inner, names);
    for (const Statement& inner : statement.otherwise) collect_assigned(inner, names);
}

}  // namespace

Operand Compiler::value_of(std::string_view text, Bindings names) {
    std::set<std::string_view> taken;
    for (const Variable& variable : variables_) taken.insert(variable.name);
    const bool is_kernel = options_.is_kernel && frames_.empty();
    const Syntax syntax = parse(text, std::move(taken), is_kernel);
    const auto outer =
        std::tuple(std::exchange(text_, text), std::exchange(syntax_, &syntax), std::exchange(definitions_, {}));
    const Operands results = results_of(syntax.statements, nullptr, std::move(names));
    std::tie(text_, syntax_, definitions_) = outer;
    if (is_kernel && !results.empty()) fail_at(text, 0, "a kernel returns nothing; store its results in an array");
    if (is_kernel) return builder_.literal(std::int64_t{0});
    if (results.size() != 1) fail_at(text, text.size(), "a formula must return one value");
    return results[0];
}

Operand Compiler::value_of_script(std::string_view text, Bindings names) {
    script_.append(1, '\f').append(text);
    users_text_ = text;
    return value_of(text, std::move(names));
}

Operands Compiler::results_of(const std::vector<Statement>& body, const Statement* function, Bindings names) {
    Frame frame{function};
    frames_.push_back(&frame);
    Bindings outer = std::exchange(flow_.names(), std::move(names));
    bind_inputs(body);
    flow_.until("return", [&] { run(body); });
    frames_.pop_back();
    Operands results;
    for (std::size_t i = 0; i < frame.results.value_or(0); ++i) {
        const auto result = flow_.names().find(result_name(i));
        if (result == flow_.names().end())
            fail_at(text_, function != nullptr ? function->offset : text_.size(),
                    "not every way through the statements returns a value; end with one");
        results.push_back(result->second);
    }
    flow_.names() = std::move(outer);
    return results;
}

Operands Compiler::inlined(const Definition& function, const Operands& arguments, std::size_t offset) {
    const Statement& definition = *function.statement;
    if (arguments.size() != definition.names.size())
        fail_at(text_, offset,
                fmt::format("{} takes {}, and has {}", definition.word,
                            io::counted(definition.names.size(), "argument"), arguments.size()));
    if (std::ranges::find(frames_, &definition, &Frame::function) != frames_.end())
        fail_at(text_, offset, "a function cannot call itself; write a loop");
    Bindings names = function.names;
    for (std::size_t i = 0; i < arguments.size(); ++i) names[std::string(definition.names[i])] = arguments[i];
    // Its labels are its own.
    Flow caller = flow_;
    const Operand reached = flow_.predicate();
    flow_ = Flow(builder_);
    flow_.assume(reached);
    Operands results = results_of(definition.body, &definition, std::move(names));
    flow_ = std::move(caller);
    return results;
}

void Compiler::run(const std::vector<Statement>& statements) {
    if (++depth_ > 2 * max_nesting && !statements.empty())
        fail_at(text_, statements[0].offset,
                fmt::format("calls and blocks are nested more than {} deep", 2 * max_nesting));
    steps_ += flow_.names().size() / 16;  // which each way to here has copied
    const std::uint32_t outer = builder_.locate(0);
    for (const Statement& statement : statements) {
        const std::size_t offset = script_.size() - users_text_.size() + statement.offset + 1;
        builder_.locate(text_.data() == users_text_.data() ? static_cast<std::uint32_t>(offset) : outer);
        if (statement.kind == Statement::Kind::label)
            at(statement.offset, [&] { flow_.arrive(statement.word); });
        else if (flow_.is_reachable())
            run(statement);
    }
    builder_.locate(outer);
    --depth_;
}

void Compiler::run(const Statement& statement) {
    using enum Statement::Kind;
    const auto condition = [&] {
        const Operands values = values_of(statement);
        if (values.size() != 1 || builder_.length(values[0]) != 0)
            fail_at(text_, statement.offset, "a condition must be one value; for a vector write c ? a : b");
        return values[0];
    };
    if (unrolling_ == 0 && (statement.kind == branch || statement.kind == while_loop || statement.kind == for_loop))
        flow_.forget([&](std::string_view name) {
            const auto mentions = syntax_->mentions.find(name);
            return mentions != syntax_->mentions.end() && mentions->second.second < statement.offset;
        });
    switch (statement.kind) {
    case branch:
        return flow_.branch(
            condition(), [&] { run(statement.body); }, [&] { run(statement.otherwise); });
    case while_loop:
        return repeat(statement, [&] {
            flow_.branch(
                condition(), [] {}, [&] { flow_.jump("break"); });
        });
    case for_loop: return count(statement, values_of(statement));
    case jump: return flow_.jump(statement.word);
    case function: definitions_[statement.word] = {&statement, flow_.names()}; return;
    default: break;
    }
    const Operands values = values_of(statement);
    at(statement.offset, [&] {
        if (statement.kind == store) access(Operation::store, statement.word, values);
        if (statement.kind == array) declare_array(statement, values.size() == 1 ? values[0] : builder_.literal(0.0));
        if (statement.kind == assignment || statement.kind == result) assign(statement, values);
    });
}

void Compiler::assign(const Statement& statement, const Operands& values) {
    const bool returns = statement.kind == Statement::Kind::result;
    std::optional<std::size_t>& results = frames_.back()->results;
    const std::size_t wanted = returns ? results.value_or(values.size()) : statement.names.size();
    if (values.size() != wanted)
        throw input_error("expected {}, and there are {}", io::counted(wanted, "value"), values.size());
    for (std::size_t i = 0; i < wanted; ++i) {
        if (!returns && array_named(statement.names[i]))
            throw input_error("'{0}' is an array; store into it as {0}[i] = ...", statement.names[i]);
        flow_.names()[returns ? result_name(i) : std::string(statement.names[i])] = values[i];
        if (!returns) builder_.named(values[i], statement.names[i]);
    }
    frames_.back()->assigned.insert(statement.names.begin(), statement.names.end());
    if (!returns) return;
    results = wanted;
    flow_.jump("return");
}

void Compiler::repeat(const Statement& loop, const std::function<void()>& start_of_pass) {
    const auto [known, added] = frames_.back()->loops.try_emplace(&loop);
    LoopShape& shape = known->second;
    if (added) {
        std::set<std::string_view> assigned;
        collect_assigned(loop, assigned);
        shape.assigned = {counter_name(loop)};
        for (const std::string_view name : assigned) {
            shape.assigned.emplace_back(name);
            const auto [first, last] = syntax_->mentions.at(name);
            if (first < loop.offset || last >= loop.end) shape.escaping.emplace_back(name);
        }
    }
    const auto expansions = expansions_;
    flow_.until("break", [&] {
        flow_.loop(shape, [&] {
            at(loop.offset, [] {});
            start_of_pass();
            flow_.until("continue", [&] { run(loop.body); });
            expansions_ = expansions;  // their nodes are gone, or hidden in the loop
        });
    });
}

/// An input that only some ways assign to must keep its value on the others.
void Compiler::bind_inputs(const std::vector<Statement>& body) {
    std::set<std::string_view> assigned;
    const bool has_labels = std::ranges::find(body, Statement::Kind::label, &Statement::kind) != body.end();
    for (const Statement& statement : body)
        if (statement.kind != Statement::Kind::function &&
            (has_labels || statement.kind != Statement::Kind::assignment))
            collect_assigned(statement, assigned);
    for (const std::string_view word : assigned) {
        const auto variable = std::ranges::find(variables_, word, &Variable::name);
        const bool is_input = variable != variables_.end() && variable->argument.empty() && !variable->is_array;
        if (is_input && !flow_.names().contains(word)) {
            const Operand value = name(word, {});
            flow_.names()[std::string(word)] = value;
        }
    }
}

void Compiler::count(const Statement& loop, Operands range) {
    if (range.empty() || range.size() > 3) fail_at(text_, loop.offset, "range takes one to three numbers");
    if (range.size() == 1) range.insert(range.begin(), builder_.literal(std::int64_t{0}));
    if (range.size() == 2) range.push_back(builder_.literal(std::int64_t{1}));
    const bool untyped = std::ranges::any_of(
        range, [&](Operand number) { return builder_.is_untyped(number) || is_real(builder_.type(number)); });
    for (Operand& number : range) {
        if (!is_whole(builder_, number)) fail_at(text_, loop.offset, "range takes whole numbers; write int(...)");
        if (const auto known = builder_.number(number); known && !known->fits(Type::i64))
            fail_at(text_, loop.offset, "range takes numbers below 2^63");
        number = builder_.cast(number, Type::i64);
    }
    const Operand stop = range[1], step = range[2];
    const auto known_step = builder_.number(step);
    if (known_step && known_step->value.bits == 0) fail_at(text_, loop.offset, "the step of range cannot be 0");
    const std::string counter = counter_name(loop);
    const auto start_of_pass = [&] {
        const Operand i = flow_.names().at(counter), zero = builder_.literal(std::int64_t{0});
        const Operand up = call("less", {i, stop}), down = call("less", {stop, i});
        const Operand goes_on = known_step ? (known_step->real() > 0 ? up : down)
                                           : builder_.select(call("less", {zero, step}), up,
                                                             call("logical_and", {call("less", {step, zero}), down}));
        flow_.branch(
            goes_on, [] {}, [&] { flow_.jump("break"); });
        flow_.names()[std::string(loop.word)] = {builder_.named(i, loop.word).node, false, untyped};
        if (const Node& copy = builder_.node(i); copy.operation == Operation::copy)
            builder_.named({copy.operands[0]}, loop.word);
        flow_.names()[counter] = next_in_range(builder_, i, stop, step);
    };
    flow_.names()[counter] = range[0];
    frames_.back()->assigned.insert(loop.word);
    if (!std::ranges::all_of(range, [&](Operand number) { return builder_.number(number).has_value(); }))
        return repeat(loop, start_of_pass);

    // An index of a stencil must be a constant, which it may be if each pass is compiled on its own.
    const auto before = std::tuple(flow_, frames_, expansions_, expanded_nodes_, depth_, counters_, unrolling_);
    const std::uint32_t mark = builder_.mark();
    const std::size_t outer = counters_.size();
    const auto ends = ends_of(builder_, range);
    try {
        repeat(loop, [&] {
            start_of_pass();
            counters_.resize(outer);
            if (ends) counters_.push_back({flow_.names().at(std::string(loop.word)), flow_.predicate(), *ends});
        });
        return counters_.resize(outer);
    } catch (const InputError&) {
        if (!std::exchange(wants_constant_, false)) throw;
    }
    builder_.undo(mark);
    std::tie(flow_, frames_, expansions_, expanded_nodes_, depth_, counters_, unrolling_) = before;
    ++unrolling_;
    flow_.until("break", [&] {
        while (flow_.is_reachable()) {
            at(loop.offset, start_of_pass);
            flow_.until("continue", [&] { run(loop.body); });
        }
    });
    --unrolling_;
}

}  // namespace lockstep::formula
