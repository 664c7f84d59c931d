#pragma once
// Gosper, "Exploiting regularities in large cellular spaces", Physica D 10 (1984).

#include "life/hashlife/bitmap_stepper.hpp"
#include "life/hashlife/forest.hpp"
#include "runtime/job.hpp"
#include "runtime/stopwatch.hpp"

namespace lockstep::life::hashlife {

/// Why HashLife cannot run an automaton; nothing if it can.
std::optional<std::string> obstacle(const Automaton& automaton);

/// Evolves a pattern in steps of a power of two, which double as it goes. A step can be broken off at any point, for
/// time or to collect garbage: it then starts again, and finds the results that it had.
class HashLife {
public:
    HashLife(const Rule& rule, std::uint64_t max_bytes);

    /// Replaces the pattern, and keeps what is known of its rule. Throws OutOfNodes.
    void load(const Snapshot& pattern);

    /// Runs at most `most` generations, for about `seconds`, and returns how many. That is 0 while a step is under way.
    /// Throws OutOfNodes if even one generation does not fit.
    std::uint64_t advance(std::uint64_t most, double seconds);
    /// The length of the latest step, in generations.
    [[nodiscard]] std::uint64_t step() const { return std::uint64_t{1} << step_log_; }

    [[nodiscard]] const std::shared_ptr<const Quadtree>& tree() const;

    // For a caller that holds the nodes of a two-state rule without B0 itself, in place of loading a pattern. These
    // collect no garbage, and those with a `progress` throw OutOfNodes once the store is full.

    Forest& forest() { return forest_; }
    /// The pattern 2^`step_log` generations later.
    Root after(Root root, int step_log, const runtime::Progress& progress);
    /// A node's central half 2^`step_log` generations later, which is at most a quarter of its side.
    Id evolved(Id id, int level, int step_log, const runtime::Progress& progress);
    /// A node's central half as it is.
    Id centre(Id id, int level);
    /// The central half of a node of four bitmaps, in each generation up to `generations`.
    [[nodiscard]] BitmapStepper::Frames frames(Id id, int generations) const;
    /// The nine nodes of half the side that lie a quarter of the side apart, row by row.
    std::array<Id, 9> overlapping(const Quarters& quarters);

private:
    void choose_step(std::uint64_t most);
    bool take_step();
    bool make_room();
    bool must_stop();

    /// A node's result, or `unknown` if the step is broken off.
    Id result(Id id, int level) {
        const Node& node = forest_.store[id];
        if (level - 2 <= step_log_) return node.result != unknown ? node.result : compute(id, level);
        return id == 0 ? 0 : node.early_step == step_tag_ ? node.early_result : compute(id, level);
    }
    Id compute(Id id, int level);
    Id recurse(const Quarters& quarters, int level);
    template <std::size_t Count>
    bool results(const std::array<Id, Count>& nodes, int level, std::array<Id, Count>& found);
    template <std::size_t Count>
    std::array<Id, Count> join(const std::array<Quarters, Count>& squares);
    [[nodiscard]] BitmapStepper::Square square_of(const Quarters& quarters) const;
    Id step_bitmaps(const Quarters& quarters, int generations);
    Id step_cells(const Quarters& quarters);

    Rule rule_;
    Forest forest_;
    std::optional<BitmapStepper> stepper_;
    int base_level_;
    bool strobes_;  ///< odd generations follow another rule than even ones

    Root root_;
    std::uint64_t generation_ = 0;
    mutable std::shared_ptr<const Quadtree> tree_;

    int step_log_ = 0, max_step_log_ = 0;
    std::uint32_t step_tag_ = 0;
    double step_seconds_ = 0;
    unsigned step_collections_ = 0;
    std::vector<Id> unfinished_;  ///< the nodes whose results a step that was broken off will ask for

    runtime::Stopwatch watch_;
    double seconds_ = 0;
    unsigned until_check_ = 1;
};

}  // namespace lockstep::life::hashlife
