// What only a kernel has: arrays, atomic operations, barriers and checks.

#include "formula/compiler.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>

namespace lockstep::formula {
namespace {

void check_atomic(Operation operation, const Storage& array) {
    using enum Operation;
    if (bytes_of(array.type) < 4 || array.scope == Storage::Scope::thread)
        throw input_error("atomic operations need an argument or a shared array of 32-bit or 64-bit numbers");
    if ((operation == atomic_inc || operation == atomic_dec) && kind_of(array.type) != 'u')
        throw input_error("this atomic operation needs an array of uint32 or uint64");
    if (is_real(array.type) && ((operation >= atomic_and && operation <= atomic_xor) || operation == compare_and_swap))
        throw input_error("this atomic operation needs an array of integers");
}

}  // namespace

void Compiler::choose_sums(Formula& kernel) {
    const auto adds_reals = [](const Node& node) {
        return node.operation == Operation::atomic_add && is_real(node.type);
    };
    for (const Node& node : kernel.nodes)
        if (adds_reals(node)) kernel.arrays[node.value.bits].is_summed = true;
    bool depends_on_order = false;
    for (const Node& node : kernel.nodes) {
        for (const std::uint32_t operand : std::span(node.operands).first(node.arity)) {
            if (!adds_reals(kernel.nodes[operand])) continue;
            kernel.arrays[kernel.nodes[operand].value.bits].is_summed = false;
            depends_on_order = true;
        }
    }
    if (depends_on_order)
        kernel.warnings.emplace_back("the kernel uses the old value that an atomic addition of reals returns, so its "
                                     "results depend on the order of the threads; leave that value unused for the same "
                                     "bits every time");
}

std::optional<std::size_t> Compiler::array_named(std::string_view word) {
    if (!options_.is_kernel) return std::nullopt;
    if (const auto known = array_numbers_.find(word); known != array_numbers_.end()) return known->second;
    const auto variable = std::ranges::find(variables_, word, &Variable::name);
    if (variable == variables_.end() || !variable->is_array) return std::nullopt;
    arrays_.push_back({.type = variable->type,
                       .variable = static_cast<std::size_t>(variable - variables_.begin()),
                       .name = variable->name,
                       .offset = syntax_->mentions.at(word).first});
    return array_numbers_[variable->name] = arrays_.size() - 1;
}

void Compiler::declare_array(const Statement& statement, Operand length) {
    constexpr double longest = 1 << 20;
    const auto type = type_named(statement.names[0]);
    const auto count = builder_.number(length);
    if (!type || !count || is_real(count->type) || count->real() < 1 || count->real() > longest)
        throw input_error("expected a type and a constant length from 1 to {}, as in {} float32 tile[256]",
                          io::with_commas(static_cast<std::uint64_t>(longest)), statement.word);
    const std::string_view word = statement.names[1];
    if (array_named(word) && array_numbers_.find(word)->first.data() == word.data()) return;  // in a loop, read again
    if (array_named(word) || flow_.names().contains(word)) throw input_error("the name '{}' is taken", word);
    array_numbers_[word] = arrays_.size();
    arrays_.push_back({.scope = statement.word == "shared" ? Storage::Scope::group : Storage::Scope::thread,
                       .type = *type,
                       .length = count->value.bits,
                       .name = std::string(word),
                       .offset = syntax_->mentions.at(word).first});
}

void Compiler::check(Operand condition, std::uint32_t number, Operand a, Operand b) {
    const Operand fails =
        builder_.apply(Operation::bit_and, Type::boolean, {flow_.predicate(), call("logical_not", {condition})});
    if (const auto known = builder_.number(fails); !known || known->value.bits != 0)
        builder_.ordered(Operation::fault, Type::boolean,
                         {fails, builder_.cast(a, Type::i64), builder_.cast(b, Type::i64)}, number);
    // A failure ends the launch, so what follows need not depend on the condition.
    if (builder_.number(condition)) flow_.assume(condition);
}

/// The operands are the index, and what is stored.
Operand Compiler::access(Operation operation, std::string_view word, Operands operands) {
    const auto number = array_named(word);
    if (!number) throw input_error("'{}' is not an array", word);
    const Storage array = arrays_[*number];
    const std::size_t stored = operation == Operation::load ? 0 : operation == Operation::compare_and_swap ? 2 : 1;
    if (operands.size() != stored + 1 || is_real(builder_.type(operands[0])))
        throw input_error("'{0}' takes one whole number as its index, as in {0}[i]{1}", word,
                          stored == 0 ? "" : ", and then " + io::counted(stored, "value"));
    if (is_atomic(operation)) check_atomic(operation, array);
    if (!is_real(array.type) && operation == Operation::atomic_nanmin) operation = Operation::atomic_min;
    if (!is_real(array.type) && operation == Operation::atomic_nanmax) operation = Operation::atomic_max;

    const Operand index = builder_.cast(operands[0], Type::i64);
    if (options_.checks_indices) {
        const Operand length = array.scope == Storage::Scope::argument
                                   ? builder_.parameter({array.variable, Type::i64})
                                   : builder_.literal(static_cast<std::int64_t>(array.length));
        check(builder_.apply(Operation::less, Type::u64, {index, length}), index_check, index, length);
    }
    operands[0] = builder_.select(flow_.predicate(), index, builder_.literal(std::int64_t{-1}));
    for (Operand& value : std::span(operands).subspan(1)) value = builder_.cast(value, array.type);
    return builder_.ordered(operation, array.type, operands, *number);
}

std::optional<Operand> Compiler::call_in_kernel(std::string_view word, const Operands& operands) {
    if (!options_.is_kernel) return std::nullopt;
    if (word == "barrier" || word == "fence") {
        if (!operands.empty()) throw input_error("{} takes no arguments", word);
        builder_.ordered(word == "fence" ? Operation::fence : Operation::barrier, Type::boolean, {flow_.predicate()});
        return builder_.literal(std::int64_t{0});
    }
    if (word != "check") return std::nullopt;
    const auto number = operands.size() == 4 ? builder_.number(operands[1]) : std::nullopt;
    if (!number || !number->fits(Type::i32) || number->real() <= index_check)
        throw input_error("check takes a condition, a constant from 2 up that names it, and two numbers to report");
    check(operands[0], static_cast<std::uint32_t>(number->real()), operands[2], operands[3]);
    return operands[0];
}

Operand Compiler::atomic(const Term& term, const Operands& operands) {
    static const std::map<std::string_view, Operation> operations{{"atomic_add", Operation::atomic_add},
                                                                  {"atomic_min", Operation::atomic_min},
                                                                  {"atomic_max", Operation::atomic_max},
                                                                  {"atomic_and", Operation::atomic_and},
                                                                  {"atomic_or", Operation::atomic_or},
                                                                  {"atomic_xor", Operation::atomic_xor},
                                                                  {"atomic_exchange", Operation::atomic_exchange},
                                                                  {"atomic_nanmin", Operation::atomic_nanmin},
                                                                  {"atomic_nanmax", Operation::atomic_nanmax},
                                                                  {"atomic_inc", Operation::atomic_inc},
                                                                  {"atomic_dec", Operation::atomic_dec},
                                                                  {"compare_and_swap", Operation::compare_and_swap}};
    const auto operation = operations.find(term.word);
    if (operation == operations.end()) throw input_error("unknown atomic operation '{}'", term.word);
    return access(operation->second, term.array, operands);
}

}  // namespace lockstep::formula
