#pragma once
// A formula as a typed tree, which opencl.hpp turns into a kernel's function and evaluator.hpp runs serially.
//
//     const Formula sigmoid = compile("1 / (1 + exp(-x))", {{"x", Type::f32}});
//
// Statements leave no branches in the tree: flow.hpp turns them into selects, so that one function serves a scalar and
// a vector of lanes. What remains of them is loops and, in a kernel, effects:
//
//     variable(first)      ahead of a loop: a value that its passes replace
//     loop(running)        makes a pass while that variable is true in any lane; if `value` is 1, in any of the group
//       copy(variable)     its value in this pass
//       latch(when, x)     for use behind the loop: x from the last pass in which `when` held, else 0
//       assign(variable, next)
//     repeat(loop)
//
//     gather(vector, index)  the element at an index that is no constant: from the end if negative, and NaN if the
//                            vector has no such element
//
//     load(index), store(index, x), atomic_...(index, x), compare_and_swap(index, expected, x)
//                          on the array number `value`; with a negative index they do nothing, and give 0
//     barrier(when)        waits for the whole group; it may be left out if `when` holds in none of its threads
//     fence(when)          lets other groups see the thread's stores before its next ones
//     fault(when, a, b)    ends the launch, as the check number `value` has failed, with two numbers for its message

#include "formula/types.hpp"

#include <array>
#include <memory>
#include <vector>

namespace lockstep::formula {

inline constexpr std::size_t max_characters = 2'000'000;
inline constexpr std::size_t max_nesting = 100;
inline constexpr std::size_t max_operations = 50'000;
inline constexpr std::uint32_t index_check = 1;
/// The numbers of the other failures that are no `check` of the kernel's, which end below 2^31.
inline constexpr std::uint32_t cut_short_check = 1U << 31, too_many_terms_check = cut_short_check + 1,
                               mixed_atomics_check = cut_short_check + 2;
inline constexpr std::string_view lost_integer =
    "a whole number in the formula passes 2^63 or has a negative exponent, and is then needed as an integer; start it "
    "as a real, such as 1.0 or 2.0, or as int(1) if it is meant to wrap round";

// clang-format off
enum class Operation : std::uint8_t {
    constant, parameter, cast, select, call,
    cumsum, sum, product, smallest, largest, element, gather,
    variable, loop, copy, latch, assign, repeat,
    load, store, atomic_add, atomic_min, atomic_max, atomic_and, atomic_or, atomic_xor, atomic_exchange,
    atomic_nanmin, atomic_nanmax, atomic_inc, atomic_dec, compare_and_swap, barrier, fence, fault,
#define ELEMENTARY(operation, ...) operation,
#define PRIMITIVE(operation, ...) operation,
#define COMPOSED(...)
#include "formula/functions.inc"
};
// clang-format on

/// Whether the operation makes one value of a vector.
constexpr bool is_reduction(Operation operation) {
    return operation >= Operation::sum && operation <= Operation::element;
}

/// Whether the operation belongs to a loop or is an effect, so that its place among the nodes matters.
constexpr bool is_ordered(Operation operation) {
    return operation >= Operation::variable && operation <= Operation::fault;
}

/// Whether the operation must run even if nothing needs its value.
constexpr bool is_effect(Operation operation) {
    return operation >= Operation::store && operation <= Operation::fault;
}

/// Whether the operation reads or changes an element of an array.
constexpr bool is_access(Operation operation) {
    return operation >= Operation::load && operation <= Operation::compare_and_swap;
}

constexpr bool is_atomic(Operation operation) {
    return is_access(operation) && operation > Operation::store;
}

/// Whether the operation has a row in functions.inc, and so computes a value from its operands alone.
constexpr bool is_function(Operation operation) {
    return operation > Operation::fault;
}

/// What the compiler's analyses need to know of a function.
namespace trait {
inline constexpr unsigned none = 0;
inline constexpr unsigned compares = 1;  ///< gives a boolean, whatever the operands' type
inline constexpr unsigned costly = 2;    ///< takes dozens of instructions, and not one or two
inline constexpr unsigned grows = 4;     ///< on integers, the result may overflow
inline constexpr unsigned chains = 8;    ///< `so far OP term` may be rerolled into a loop
inline constexpr unsigned jumps = 16;    ///< is not continuous, which matters to an integral's error bar
}  // namespace trait

constexpr bool has_trait(Operation operation, unsigned wanted) {
    using namespace trait;
    unsigned all = none;
#define ELEMENTARY(name, names, arity, build, traits) all |= operation == Operation::name ? (traits) : none;
#define PRIMITIVE(name, names, arity, build, traits, symbol) ELEMENTARY(name, names, arity, build, traits)
#define COMPOSED(...)
#include "formula/functions.inc"  // NOLINT(readability-duplicate-include): another column of the table
    return (all & wanted) != 0;
}

constexpr bool is_costly(Operation operation) {
    return operation == Operation::call || has_trait(operation, trait::costly);
}

/// The operands of a node are held in the same type as its result, except in a cast, a comparison, and for the
/// condition of `select`, which comes first.
struct Node {
    Operation operation = Operation::constant;
    Type type = Type::i64;
    std::uint8_t arity = 0;
    std::array<std::uint32_t, 3> operands{};  ///< earlier nodes
    Value value;  ///< a constant's; for a parameter or a call, its place in the list; for `element`, the index
    std::uint32_t length = 0;  ///< the number of a vector's elements, which are computed alike; 0 for one value
    /// For people: where the node's statement starts in `Script::text`, and its number in `Script::names`. Both
    /// count from 1, and 0 is none.
    std::uint32_t offset = 0, name = 0;

    /// Whether both compute the same, however they were written.
    bool operator==(const Node& other) const {
        return operation == other.operation && type == other.type && arity == other.arity &&
               operands == other.operands && value == other.value && length == other.length;
    }
    /// Whether this is arithmetic on integers to which the user has given no type, and so must not wrap round.
    [[nodiscard]] bool is_exact() const {
        return value.bits != 0 && is_function(operation) && !has_trait(operation, trait::compares);
    }
};

/// `cumsum` and the reductions other than `element` run through a vector from its start. A Fold has their value
/// before the first element, and the node that makes the next from the operands (so far, element).
struct Fold {
    Value start;
    Node step;
};
Fold fold_of(const Node& node, std::uint32_t place);

/// A name that a formula may use.
struct Variable {
    std::string name;
    Type type = Type::f64;
    std::optional<Value> constant;  ///< makes the name stand for a literal
    /// How many constant indices may follow in brackets. The caller says what they mean.
    std::size_t least_indices = 0, most_indices = 0;
    std::uint32_t length = 0;  ///< makes the variable a vector
    /// Makes the name stand for this formula of the other variables. Names that start with __ are never suggested.
    std::string definition;
    /// Makes the name a function of one real value instead, which `definition` calls by this name.
    std::string argument;
    bool is_array = false;   ///< for a kernel: any index may follow, and its parameter is its length
    bool is_stored = false;  ///< a vector that lies in memory, so that its index may be a vector too
};

/// One value that a formula takes: a variable, with the indices that follow it.
struct Parameter {
    std::size_t variable = 0;
    Type type = Type::f64;
    std::vector<std::int64_t> indices;  ///< filled up with zeros to `most_indices`
    std::uint32_t length = 0;

    bool operator==(const Parameter&) const = default;
};

/// An array that a kernel reads and writes.
struct Storage {
    enum class Scope { argument, group, thread };

    Scope scope = Scope::argument;
    Type type = Type::f64;
    std::size_t variable = 0;  ///< the variable that an argument is
    std::uint64_t length = 0;  ///< of a group's or a thread's array
    /// Whether each element has a BinnedSum beside it, which takes its atomic additions. A load gives both together,
    /// and a store empties the sum. It is so for reals, unless the kernel reads the result of such an addition.
    bool is_summed = false;
    std::string name;
    std::size_t offset = 0;  ///< of a mention of that name in the kernel's text
};

/// What the user wrote, for listings and for messages about a running kernel.
struct Script {
    std::string text;  ///< the steps and then the formula, each behind a form feed
    std::vector<std::string> names;
};

struct Formula {
    static constexpr std::uint64_t usual_passes = 256;  ///< how often `cost` assumes that a loop runs

    std::vector<Parameter> parameters;  ///< the values that it reads, by variable and then by indices
    std::vector<Node> nodes;            ///< each once, in order of evaluation; the last is the result
    std::vector<Formula> functions;     ///< formulas that its `call` nodes apply; each has one parameter
    std::vector<std::string> warnings;  ///< about spellings that may not mean what their writer thinks
    std::vector<Storage> arrays;
    /// Empty, or one boolean formula of the same variables that is true where the result suffers from a `lost_integer`.
    std::vector<Formula> guard;
    std::shared_ptr<const Script> script;  ///< null unless the formula was compiled from a text

    [[nodiscard]] Type type() const { return nodes.back().type; }
    /// Whether any value is held in the type `held`.
    [[nodiscard]] bool uses(Type held) const;
    [[nodiscard]] bool reads(std::size_t variable) const;
    [[nodiscard]] bool has(Operation operation) const;
    /// The `latch` nodes of the loop that starts at a node, and then its `repeat`.
    [[nodiscard]] std::vector<std::uint32_t> exits_of(std::uint32_t loop) const;
    /// Roughly the number of machine instructions, for sizing launches. It can only guess how long loops run.
    [[nodiscard]] std::uint64_t cost() const;
};

/// A named formula from a file, which the later ones and the main one may use.
struct Step {
    std::string name, text;
    bool is_scalar = false;  ///< the step's value must not be a vector
    std::string file;
    std::size_t line = 0;  ///< the line of `file` on which `text` starts

    void serialize(auto& archive) { archive(name, text, is_scalar, file, line); }
};

struct Options {
    Type real = Type::f64;          ///< for fractions that no operand gives a precision: 1/n, sqrt(n), c ? 0.5 : 1
    std::optional<Type> result;     ///< casts the result
    std::string factor;             ///< a formula of the variables that multiplies the result
    std::string for_unknown_names;  ///< advice for an unknown name, in place of "give it a value"
    std::string then;               ///< a formula that replaces the result, which it may read as __value
    bool is_kernel = false;         ///< the text has effects, and no result
    bool checks_indices = true;     ///< a kernel's wrong index fails the check number `index_check`
    std::vector<Step> steps;
    /// An integer that outgrows 64 bits, or has a negative exponent, goes on as a real. This is what happens to a
    /// formula that may then need it as an integer: it is refused, or it gets a guard, and perhaps gives NaN there too.
    enum class OnLostInteger { refuse, guard, give_nan } on_lost_integer = OnLostInteger::refuse;
};

/// Parses and types a formula. Throws InputError, with the column, if the text is wrong.
Formula compile(std::string_view text, const std::vector<Variable>& variables, const Options& options = {});

/// Throws InputError unless a variable may be called `name`.
void check_name(std::string_view name);

/// Reads a literal with an optional sign, inf, nan, true or false. Nothing for any other text.
std::optional<Number> parse_number(std::string_view text);

}  // namespace lockstep::formula
