#include "array/compiled.hpp"

#include "formula/opencl.hpp"
#include "runtime/source_log.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace lockstep::array {
namespace {

/// Numbers and texts, joined so that different lists never give the same bytes.
struct MemoKey {
    std::string bytes;

    template <class... Numbers>
    void add(Numbers... numbers) {
        const std::array words{static_cast<std::uint64_t>(numbers)...};
        bytes.append(reinterpret_cast<const char*>(words.data()), sizeof words);
    }
    void add_text(std::string_view text) {
        add(text.size());
        bytes += text;
    }
};

template <class Result, class Make>
Result remembered(const MemoKey& key, const Make& make) {
    constexpr std::size_t most_entries = 512;
    struct Memo {
        std::mutex mutex;
        std::unordered_map<std::string, Result> results;
    };
    static Memo& memo = *new Memo;  // an atexit handler may still run a job
    {
        const std::scoped_lock lock(memo.mutex);
        if (const auto known = memo.results.find(key.bytes); known != memo.results.end()) return known->second;
    }
    Result result = make();
    const std::scoped_lock lock(memo.mutex);
    if (memo.results.size() == most_entries) memo.results.clear();
    memo.results.emplace(key.bytes, result);
    return result;
}

}  // namespace

formula::Formula compile_once(std::string_view text, const std::vector<formula::Variable>& variables,
                              const formula::Options& options) {
    const auto is_plain = [](const formula::Variable& each) {
        return each.length == 0 && each.definition.empty() && !each.is_array;
    };
    if (!options.factor.empty() || !options.steps.empty() || options.is_kernel ||
        !std::ranges::all_of(variables, is_plain))
        return compile(text, variables, options);
    MemoKey key;
    key.add_text(text);
    key.add_text(options.then);
    key.add(options.real, options.result.has_value(), options.result.value_or(options.real), options.on_lost_integer);
    for (const formula::Variable& variable : variables) {
        key.add_text(variable.name);
        key.add(variable.type, variable.constant.has_value(), variable.constant.value_or(formula::Value()).bits,
                variable.least_indices, variable.most_indices);
    }
    return remembered<formula::Formula>(key, [&] { return compile(text, variables, options); });
}

std::string source_of(const formula::Formula& formula, std::string_view name) {
    if (!formula.functions.empty() || !formula.arrays.empty() || runtime::SourceLog::is_listening())
        return function_source(formula, name);
    MemoKey key;
    key.add_text(name);
    key.add(formula.parameters.size());
    for (const formula::Parameter& parameter : formula.parameters) key.add(parameter.type, parameter.length);
    for (const formula::Node& node : formula.nodes)
        key.add(node.operation, node.type, node.operands[0], node.operands[1], node.operands[2], node.value.bits,
                node.length);
    return remembered<std::string>(key, [&] { return function_source(formula, name); });
}

std::vector<formula::Number> take_constants(formula::Formula& formula, std::size_t first_variable, std::size_t most) {
    using formula::Node, formula::Operation;
    std::vector<formula::Number> numbers;
    if (std::cmp_greater(std::ranges::count(formula.nodes, Operation::constant, &Node::operation), most))
        return numbers;
    for (Node& node : formula.nodes) {
        if (node.operation != Operation::constant) continue;
        const formula::Number number{held_as(node.type), node.value};
        node.operation = Operation::parameter;
        node.value = {formula.parameters.size()};
        formula.parameters.push_back({first_variable + numbers.size(), number.type});
        numbers.push_back(number);
    }
    return numbers;
}

}  // namespace lockstep::array
