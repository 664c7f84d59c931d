#pragma once

#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/deep/jacobian.hpp"

namespace lockstep::mandelbrot::deep {

/// Encloses the orbits from 0 of every c in a parallelogram, as a Taylor model of the first order (Berz and Makino,
/// 1998): z is the middle's z, plus a linear map of the offset, plus a remainder within a ball.
class BallOrbit {
public:
    /// `cell` takes the square from -1 - i to 1 + i to the offsets from `middle`.
    BallOrbit(const Formula& formula, const BigComplex& middle, const Matrix& cell);

    void step();
    [[nodiscard]] std::uint32_t iteration() const { return n_; }

    /// Whether some c of the cell may have z = 0.
    [[nodiscard]] bool may_be_zero() const;
    /// Whether no c of the cell comes to 0 later: all have escaped, or a cycle attracts them all.
    [[nodiscard]] bool is_settled() const;
    /// Whether the enclosure is too large to say anything from here on.
    [[nodiscard]] bool is_vague() const { return radius_.exponent >= 4; }
    /// Whether z is so nearly linear in c that it has at most one zero in or near the cell.
    [[nodiscard]] bool is_linear() const;
    /// Whether Newton's first step from the middle stays near the cell, and can be trusted.
    [[nodiscard]] bool suits_newton() const;

private:
    using Number = FloatExp<double>;

    const Formula& formula_;
    BigIteration big_;
    Matrix cell_;
    std::uint32_t n_ = 0;
    Number z_, remainder_;
    Number radius_;           ///< no z is further than this from the middle's
    Number growth_{1, 0, 0};  ///< the most by which a change of the first z has grown
    Matrix linear_;           ///< the linear map from the square to z's offsets
    std::optional<Matrix>
        slope_;  ///< the middle's derivative, once a fold through the cell makes it differ from `linear_`
};

}  // namespace lockstep::mandelbrot::deep
