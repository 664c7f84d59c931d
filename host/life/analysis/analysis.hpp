#pragma once

#include "life/universe.hpp"

namespace lockstep::life::analysis {

enum class Kind { dies, still_life, oscillator, spaceship, gun, settles, unresolved, puffer, rake, grows };

std::string_view to_string(Kind kind);

/// How often one kind of object occurs.
struct ObjectCount {
    std::string apgcode;
    std::uint64_t count = 0;
    std::string_view name;  ///< such as "block", if it has a common one
};

/// What becomes of a pattern. Generations count as the pattern's own do.
struct Analysis {
    static constexpr std::uint64_t standard_generations = 100'000, max_generations = 100'000'000;
    static constexpr std::uint64_t max_population = std::uint64_t{1} << 22;  ///< the most cells at the start

    Kind kind = Kind::unresolved;
    /// The first generation that is nothing but the objects of the census; for a gun, a puffer or a rake, one in which
    /// it was seen to be one; else where it was given up.
    std::uint64_t generation = 0;
    std::optional<std::uint64_t> lifespan;  ///< the first generation from which the population is periodic
    /// The period of all that stays in place, or of the ships if nothing does. Nothing if that is past 2^63.
    std::optional<std::uint64_t> period;
    std::optional<Point> displacement;   ///< how far a spaceship, a puffer or a rake moves in one period
    std::vector<ObjectCount> census;     ///< the commonest first, ties by apgcode
    std::vector<ObjectCount> emits;      ///< what a gun, a puffer or a rake adds in one period
    std::optional<Box> ash;              ///< the box around all that stays in place
    std::optional<std::int64_t> growth;  ///< the cells gained in a period, if that stays the same
    /// Of an oscillator: the cells that change in a generation, on average, and the share of its cells that ever do.
    std::optional<double> heat, volatility;
    bool is_past = false;  ///< it starts after generation 0, and may have reached `generation`'s state earlier
    double seconds = 0;    ///< the time that the analysis took

    /// Whether the pattern goes round a cycle from `generation` on, with or without what it emits.
    [[nodiscard]] bool is_cyclic() const {
        return kind == Kind::oscillator || kind == Kind::spaceship || !emits.empty();
    }
    /// One line, such as "settles at generation 1,103 into 25 objects".
    [[nodiscard]] std::string summary() const;
};

/// Runs a pattern on the host until nothing is left but still lifes, oscillators and ships that will never meet, or
/// until it is periodic but for what it emits, or grows quadratically, or for `generations`. Throws InputError for a
/// bounded grid, and for a rule that `check_rule` refuses; of a History or Super form it takes the live cells and the
/// base rule.
Analysis analyze(const Start& start, std::uint64_t generations, const runtime::Progress& progress);

}  // namespace lockstep::life::analysis
