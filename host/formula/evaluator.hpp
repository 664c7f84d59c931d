#pragma once

#include "formula/binned_sum.hpp"
#include "formula/formula.hpp"

#include <functional>
#include <map>
#include <span>

namespace lockstep::formula {

/// What a kernel's nodes act on.
class Effects {
public:
    virtual ~Effects() = default;
    /// The address of an array's element; null for an index that is out of range.
    virtual std::byte* element(std::size_t array, std::uint64_t index) = 0;
    /// Null unless the array `is_summed`.
    virtual BinnedSum* sum(std::size_t array, std::uint64_t index) = 0;
    /// Comes before each access, and each barrier or fence that the thread takes part in. `repeats` says that a store
    /// brings the value which its element holds already.
    virtual void observe(const Node& node, std::uint64_t index, bool repeats) = 0;
    /// Throws, which ends the launch.
    virtual void fail(std::uint32_t check, Value a, Value b) = 0;
};

/// The serial reference: runs a formula on one set of values at a time. The formula must outlive it.
class Evaluator {
public:
    static constexpr std::uint32_t passes_between_calls = 4096;

    /// `now_and_then` is called while loops run, and may throw to end them.
    explicit Evaluator(const Formula& formula, std::function<void()> now_and_then = {});

    /// Runs the formula. `arguments` has a value for each parameter, and for each element of one that is a vector.
    Value operator()(std::span<const Value> arguments);

    /// Why a thread of a kernel has stopped. All threads of a group stop at the same nodes.
    enum class Pause { end, barrier, wants_pass, wants_no_pass };
    /// Runs on from the last pause, or from the start. `pass` says whether any thread of the group wanted another pass
    /// of the loop at which they paused.
    Pause resume(std::span<const Value> arguments, Effects* effects, bool pass);

private:
    /// Element `i` of a node; a single value stands for all elements.
    Value& at(std::uint32_t node, std::uint32_t i) {
        return values_[starts_[node] + (formula_.nodes[node].length != 0 ? i : 0)];
    }
    void fold(std::uint32_t place);
    void gather(std::uint32_t place, std::span<const Value> arguments);
    void plan_vectors();
    void compute(std::uint32_t place, std::span<const Value> arguments);
    void carry_out(std::uint32_t place, Effects* effects);

    const Formula& formula_;
    std::vector<std::size_t> starts_, argument_starts_;  ///< where each node's and each parameter's values start
    std::vector<Value> values_;
    /// A vector that no loop changes is computed once a run, and an argument that is only indexed is not copied.
    enum class Due : std::uint8_t { always, once, never };
    std::vector<Due> due_at_start_, due_;
    std::vector<Evaluator> functions_;
    std::map<std::uint32_t, std::vector<std::uint32_t>> exits_;  ///< Formula::exits_of each loop
    std::function<void()> now_and_then_;
    std::uint32_t next_ = 0, passes_ = 0;
    std::optional<std::uint32_t> voting_;  ///< the loop at which the thread has paused
};

/// Computes one node from the values of its operands, the first of which has the type `first`.
Value evaluate(const Node& node, Type first, const std::array<Value, 3>& operands);

}  // namespace lockstep::formula
