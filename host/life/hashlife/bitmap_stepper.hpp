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
        step_(diagrams_, square, generations, odd, &centre);
    }

    using Frames = std::array<Bitmap, Bitmap::side / 2>;
    /// The centre in each generation from an even one, which is the square's own, to `generations` later.
    void film(const Square& square, int generations, Frames& centres) const {
        film_(diagrams_, square, generations, false, centres.data());
    }

    using Diagrams = std::array<DecisionDiagram, 2>;  ///< for even and odd generations
    using Step = void (*)(const Diagrams&, const Square&, int, bool, Bitmap*);

private:
    Diagrams diagrams_;
    Step step_, film_;
};

}  // namespace lockstep::life::hashlife
