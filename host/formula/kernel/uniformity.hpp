#pragma once
// How each value of a kernel differs between neighbouring threads (Karrenberg and Hack, "Whole-function
// vectorization", CGO 2011), and between all threads of a group.

#include "formula/kernel/facts.hpp"

#include <set>

namespace lockstep::formula {

/// A kernel's first variables are a thread's place in its group, along x, y and z.
inline constexpr std::size_t thread_variables = 3;

/// How a device runs the threads.
struct Mapping {
    /// Whether a work-item runs whole groups, with a loop over their threads from each barrier to the next (Stratton,
    /// Stone and Hwu, "MCUDA", LCPC 2008). Otherwise a work-item is a thread, or `turns` threads.
    bool loops_over_threads = false;
    unsigned lanes = 1;      ///< the threads in a vector
    std::size_t axis = 0;    ///< along which they are neighbours
    bool is_ragged = false;  ///< whether a row of threads ends within a vector
    /// The threads that a work-item runs in turn from one real barrier to the next, where a work-group cannot be as
    /// large as a group.
    unsigned turns = 1;

    /// Whether a work-item keeps the values of several threads, or vectors of them, across a barrier.
    [[nodiscard]] bool interleaves_threads() const { return loops_over_threads || turns > 1; }
};

class Uniformity {
public:
    /// All arguments must outlive this.
    Uniformity(const Formula& kernel, const Guards& guards, const Facts& facts, const Mapping& mapping);

    /// By how much the node's value grows from lane to lane. Nothing if that varies.
    [[nodiscard]] std::optional<std::int64_t> step(std::uint32_t place) const { return steps_[place]; }
    [[nodiscard]] bool is_uniform(std::uint32_t place) const { return steps_[place] == 0; }
    /// Whether all threads of a group compute the same value there, the idle ones too.
    [[nodiscard]] bool is_group_wide(std::uint32_t place) const { return group_wide_[place]; }
    /// Whether a whole group makes each of the loop's passes before any of its threads starts the next.
    [[nodiscard]] bool is_collective(const Loop& loop) const { return collective_.contains(loop.start); }
    /// Whether a grid-stride loop is, although it has no barrier.
    [[nodiscard]] bool has_grid_stride() const { return has_grid_stride_; }
    /// Whether the threads that enter the loop together leave it together: those of a vector or, if it is collective,
    /// those of a group.
    [[nodiscard]] bool is_uniform(const Loop& loop) const;
    /// Whether a thread that fails one of the checks in this range of nodes must go on, because all work-items of a
    /// group must meet each barrier.
    [[nodiscard]] bool failed_threads_stay(std::size_t from, std::size_t to) const;
    /// The literals that decide whether a running thread sets the latch.
    [[nodiscard]] Guard condition_of(std::uint32_t latch) const;
    /// Whether the node is a cast that leaves the value as it is.
    [[nodiscard]] bool keeps_value(const Node& node) const;

private:
    void find_group_wide();
    [[nodiscard]] bool is_the_same_everywhere(std::uint32_t place) const;
    void find_steps();
    [[nodiscard]] std::optional<std::int64_t> step_at(std::uint32_t place) const;
    [[nodiscard]] std::optional<std::int64_t> step_of_arithmetic(const Node& node) const;
    [[nodiscard]] bool strides_over_threads(const Loop& loop) const;

    const Formula& kernel_;
    const Guards& guards_;
    const Facts& facts_;
    const Mapping& mapping_;
    std::vector<std::optional<std::int64_t>> steps_;
    std::vector<bool> group_wide_;
    std::vector<bool> is_constant_array_;
    std::set<std::uint32_t> collective_;
    bool has_grid_stride_ = false;
    std::set<std::size_t> faults_between_barriers_;
};

/// Whether a loop has a fence, or reads what atomic operations change, as a lock does. Threads that wait for each other
/// like that cannot be the lanes of one vector.
bool may_spin(const Formula& kernel, const Guards& guards);

/// Roughly the processor's cycles for one thread, to compare mappings by.
double cycles_per_thread(const Formula& kernel, const Guards& guards, const Uniformity& uniformity, unsigned lanes);

/// Roughly the instructions for one node.
unsigned instructions_for(const Node& node);

}  // namespace lockstep::formula
