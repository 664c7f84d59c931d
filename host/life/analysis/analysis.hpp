#pragma once

#include "life/universe.hpp"

namespace lockstep::life::analysis {

enum class Kind { dies, still_life, oscillator, spaceship, gun, settles, unresolved };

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
    /// The first generation that is nothing but the objects of the census; for a gun, one in which it was seen to be
    /// one; else where it was given up.
    std::uint64_t generation = 0;
    std::optional<std::uint64_t> lifespan;  ///< the first generation from which the population is periodic
    /// The period of all that stays in place, or of the ships if nothing does. Nothing if that is past 2^63.
    std::optional<std::uint64_t> period;
    std::optional<Point> displacement;  ///< how far a spaceship moves in one period
    std::vector<ObjectCount> census;    ///< the commonest first, ties by apgcode
    std::vector<ObjectCount> emits;     ///< what a gun sends off in one period
    std::optional<Box> ash;             ///< the box around all that stays in place
    double seconds = 0;                 ///< the time that the analysis took

    /// One line, such as "settles at generation 1,103 into 25 objects".
    [[nodiscard]] std::string summary() const;
};

/// Runs a pattern on the host until nothing is left but still lifes, oscillators and ships that will never meet, or
/// until it is periodic but for the ships that it emits, or for `generations`. Throws InputError for a bounded grid,
/// and for a rule that `check_rule` refuses; of a History or Super form it takes the live cells and the base rule.
Analysis analyze(const Start& start, std::uint64_t generations, const runtime::Progress& progress);

}  // namespace lockstep::life::analysis
