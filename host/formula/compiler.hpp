#pragma once
// Turns a parsed formula into a typed tree. compile.cpp handles its terms, statements.cpp its statements, and
// effects.cpp what only a kernel has.

#include "formula/flow.hpp"
#include "formula/syntax.hpp"

namespace lockstep::formula {

class Compiler {
public:
    Compiler(const std::vector<Variable>& variables, const Options& options)
        : variables_(variables), options_(options), builder_(options.real), flow_(builder_) {}

    Formula compile(std::string_view text);

private:
    /// A function that the text defines, with the names that it saw there.
    struct Definition {
        const Statement* statement;
        Bindings names;
    };
    /// What belongs to one call of a function, or to the text around them.
    struct Frame {
        const Statement* function = nullptr;
        std::optional<std::size_t> results;
        std::set<std::string_view> assigned;  ///< the names that any path has set so far
        std::map<const Statement*, LoopShape> loops;
    };

    /// A `for` over a constant range, while its body is compiled.
    struct Counter {
        Operand value, every_pass;  ///< `every_pass` is the predicate at the start of the body
        std::array<std::int64_t, 2> ends;
    };

    // Terms.
    Bindings run_steps();
    Operands values_of(const Statement& statement);
    /// Does `work`, and gives its errors a place in the text.
    void at(std::size_t offset, const std::function<void()>& work);
    Operand expand(std::string_view text);
    std::optional<Operand> call_on_vector(std::string_view word, const Operands& operands);
    Operand choose(Operand index, std::span<const Operand> choices);
    Operand indexed(std::string_view word, Operand value, const Operands& indices);
    Operand gathered(std::string_view word, Operand vector, Operand index);
    std::optional<Operands> call_for_pair(const Term& term, const Operands& operands);
    Operand meaning(const Term& term, const Operands& operands);
    Operand apply(const Variable& function, Operand argument);
    Operand call(std::string_view word, const Operands& operands);
    Operand name(std::string_view word, const Operands& indices);
    Operand other_name(std::string_view word);
    Operand read(const Variable& variable, const Operands& indices);

    // Statements.
    Operand value_of(std::string_view text, Bindings names);
    /// The same for a text that the user wrote, to which its nodes then point.
    Operand value_of_script(std::string_view text, Bindings names);
    Operands results_of(const std::vector<Statement>& body, const Statement* function, Bindings names);
    Operands inlined(const Definition& function, const Operands& arguments, std::size_t offset);
    void run(const std::vector<Statement>& statements);
    void run(const Statement& statement);
    void assign(const Statement& statement, const Operands& values);
    void repeat(const Statement& loop, const std::function<void()>& start_of_pass);
    void bind_inputs(const std::vector<Statement>& body);
    void count(const Statement& loop, Operands range);

    // Effects.
    std::optional<std::size_t> array_named(std::string_view word);
    void declare_array(const Statement& statement, Operand length);
    static void choose_sums(Formula& kernel);
    Operand atomic(const Term& term, const Operands& operands);
    Operand access(Operation operation, std::string_view word, Operands operands);
    void check(Operand condition, std::uint32_t number, Operand a, Operand b);
    std::optional<Operand> call_in_kernel(std::string_view word, const Operands& operands);

    const std::vector<Variable>& variables_;
    const Options& options_;
    Builder builder_;
    Flow flow_;
    std::string_view text_, users_text_;
    std::string script_;  ///< ends with `users_text_`
    const Syntax* syntax_ = nullptr;
    std::vector<Frame*> frames_;
    std::map<std::string_view, Definition> definitions_;
    std::vector<Storage> arrays_;
    std::map<std::string_view, std::size_t> array_numbers_;
    std::vector<Formula> functions_;
    std::map<std::string_view, std::size_t> function_numbers_;
    std::vector<std::string> warnings_;
    std::map<std::string_view, Operand> expansions_;
    std::vector<Counter> counters_;
    std::size_t expanded_nodes_ = 0, steps_ = 0, depth_ = 0, unrolling_ = 0;
    bool wants_constant_ = false;  ///< the last index was no constant, which unrolling a loop may mend
};

}  // namespace lockstep::formula
