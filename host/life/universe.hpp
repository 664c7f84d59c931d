#pragma once

#include "life/algorithm.hpp"
#include "life/engines/engine.hpp"

namespace lockstep::life {

/// What a universe starts from.
struct Start {
    Pattern pattern;
    std::optional<Soup> soup;  ///< in place of the pattern's cells; each device makes its own part
    Algorithm algorithm;

    Start(Pattern given, Algorithm chosen = {}) : pattern(std::move(given)), algorithm(chosen) {}
    Start(const Soup& random, const Overrides& overrides) : pattern{random.automaton(overrides)}, soup(random) {}
};

/// Cells that evolve, whatever the algorithm and wherever they are kept: the reference, one device, strips on
/// several, or HashLife. It is what Golly calls a universe. A call that throws InputError changes nothing.
///
///     Universe universe(pattern, execution);
///     universe.advance(100);
///     show(universe.count().population, universe.window_values({.corner = {-40, -30}, .columns = 80, .rows = 60}));
class Universe {
public:
    /// The universe keeps the execution's target, and uses its progress only to make a soup.
    Universe(Start start, const runtime::Execution& execution);

    [[nodiscard]] const Automaton& automaton() const { return now_.automaton; }
    [[nodiscard]] std::uint64_t generation() const { return now_.generation; }

    [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
    /// The generations that HashLife has run since the universe was made or edited.
    [[nodiscard]] std::uint64_t hashed_generations() const { return engine_->hashed_generations(); }
    /// Whether HashLife has the cells now.
    [[nodiscard]] bool is_hashing() const { return engine_->tree() != nullptr; }

    /// Runs at most `most` generations, and returns how many; see `Engine::advance`.
    std::uint64_t advance(std::uint64_t most);
    /// Advances and counts populations on the way; see `Engine::advance_counting`.
    std::uint64_t advance_counting(std::uint64_t most, std::uint64_t every, Populations& populations);

    // Ways to read the cells, from the cheapest to the dearest.
    CellCount count();
    std::uint64_t tiles();  ///< counts the occupied tiles, which is cheap only on the plane
    std::vector<std::uint32_t> window_values(const Window& window);
    /// A view of the cells for writing or drawing. It gathers nothing from several devices.
    Snapshot snapshot();
    /// The host has the cells only from this call to the next `advance`, which keeps memory near two bits a cell.
    /// Throws InputError if HashLife has too many to expand.
    const Pattern& pattern();

    /// Gives the cells a state, on one device. Those outside the grid are left out. Returns whether any has changed.
    bool edit(std::span<const Point> cells, unsigned state);

    /// The clock runs during the calls above, and stands between them.
    [[nodiscard]] const runtime::ComputeClock& clock() const { return clock_; }
    [[nodiscard]] runtime::ComputeClock& clock() { return clock_; }
    /// A copy of the pattern, made off the clock. A large tree is not expanded.
    [[nodiscard]] Pattern copy() const;

private:
    std::uint64_t advance_by(std::uint64_t most, const std::function<std::uint64_t(std::uint64_t)>& run);

    [[nodiscard]] std::unique_ptr<Engine> engine_for(const Pattern& pattern) const;

    runtime::ComputeClock clock_;
    runtime::Target target_;  ///< without its pool
    Algorithm algorithm_;
    bool may_hash_;
    Pattern now_;
    bool cells_are_current_ = true;
    std::uint64_t generations_left_ = 0;  ///< a lower bound
    std::unique_ptr<Engine> engine_;
};

}  // namespace lockstep::life
