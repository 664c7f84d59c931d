#pragma once

#include "life/decision_diagram.hpp"
#include "life/quadtree.hpp"

namespace lockstep::life::hashlife {

/// HashLife's base case for a two-state rule, a row of cells to a word and several rows to a vector.
class BitmapStepper {
public:
    /// North-west, north-east, south-west, south-east.
    using Square = std::array<const Bitmap*, 4>;

    explicit BitmapStepper(const Rule& rule);

    /// The centre of the square after at most half a bitmap's side in generations. Under B0 the cells are the
    /// difference from the background, and so it matters whether the first generation is odd.
    void step(const Square& square, int generations, bool odd, Bitmap& centre) const {
        step_(logic_, square, generations, odd, &centre);
    }

    using Frames = std::array<Bitmap, Bitmap::side / 2>;
    /// The centre in each generation from an even one, which is the square's own, to `generations` later.
    void film(const Square& square, int generations, Frames& centres) const {
        film_(logic_, square, generations, false, centres.data());
    }

    struct Logic {
        std::array<DecisionDiagram, 2> diagrams;  ///< for even and odd generations
        /// For a rule that only counts, by the live cells of a block: all ones if a dead centre lives, and if a live
        /// one does otherwise.
        std::array<std::uint64_t, 10> if_dead{}, flip_if_alive{};
    };
    using Step = void (*)(const Logic&, const Square&, int, bool, Bitmap*);

private:
    Logic logic_;
    Step step_ = nullptr, film_ = nullptr;
};

}  // namespace lockstep::life::hashlife
