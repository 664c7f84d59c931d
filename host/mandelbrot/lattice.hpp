#pragma once

#include "mandelbrot/view.hpp"

#include <cmath>
#include <optional>
#include <vector>

namespace lockstep::mandelbrot {

/// A complex number that, unlike std::complex, leaves the order of each rounding to its user.
template <class Real>
struct Complex {
    Real re = 0, im = 0;

    [[nodiscard]] Real norm() const { return re * re + im * im; }
    bool operator==(const Complex&) const = default;
};

using Point = Complex<double>;

/// Makes a tiny coordinate 0. Products with it could underflow in a float, which devices do not all do alike.
inline double flush_tiny(double coordinate) {
    return std::abs(coordinate) < 0x1p-70 ? 0 : coordinate;
}

/// The cosine and sine of a part of a whole turn: the same on every machine, and exact for quarters.
Point direction(double turns);

/// One octave of an exponential map round a centre. Columns go anticlockwise from the picture's right, and rows go
/// inwards from 2^octave picture heights to half of that. Pixels are sampled about their middles.
struct Ring {
    Center center;
    int octave = 0;
    std::uint32_t columns = 0, rows = 0;
};

/// Where the samples of a view or a ring lie. Columns and rows count samples, and may pass the edge by a few.
class Lattice {
public:
    Lattice() = default;
    /// `side` samples go along each side of a pixel. In a view, a pixel's first sample is the pixel's own point.
    explicit Lattice(View view, std::uint32_t side = 1);
    explicit Lattice(const Ring& ring, std::uint32_t side = 1);

    [[nodiscard]] std::uint32_t width() const { return view_.width; }
    [[nodiscard]] std::uint32_t height() const { return view_.height; }
    [[nodiscard]] std::uint32_t side() const { return side_; }

    /// A lattice of about a thousand pixels over the same part of the plane, whatever this one's size.
    [[nodiscard]] Lattice coarse() const;

    /// A sample in doubles.
    [[nodiscard]] Point point(std::uint32_t column, std::uint32_t row) const;
    /// Whether a point's real part depends on its column alone, and its imaginary part on its row.
    [[nodiscard]] bool upright() const { return upright_; }

    /// For perturbation, a sample is the centre plus its offset times 2^exponent. No offset is much longer than 1.
    [[nodiscard]] const Center& center() const { return center_; }
    [[nodiscard]] Point offset(std::uint32_t column, std::uint32_t row) const;
    [[nodiscard]] int exponent() const { return exponent_; }

    /// The terms of an offset. An offset is the matrix times the column's real part and the row's term in a view, and
    /// the matrix times the product of both terms and `ring_scale` in a ring.
    [[nodiscard]] Point column_term(std::uint32_t column) const;
    [[nodiscard]] double row_term(std::uint32_t row) const;
    [[nodiscard]] double ring_scale() const { return octave_ ? scale_ : 0; }
    [[nodiscard]] const std::array<double, 4>& matrix() const { return matrix_; }
    /// Whether an offset's real part depends on its column alone, and its imaginary part on its row.
    [[nodiscard]] bool has_separable_offsets() const { return !octave_ && matrix_[1] == 0 && matrix_[2] == 0; }

    /// A view's matrix, row by row, from samples rightwards and downwards to the plane, in units of 2^exponent.
    struct Steps {
        std::array<double, 4> matrix;
        int exponent;
    };
    [[nodiscard]] Steps steps() const;

    /// A vector of the picture, rightwards and downwards, as seen along a row and a column of samples.
    [[nodiscard]] Point along_axes(Point vector, std::uint32_t column) const;
    /// The spacing of the rows over that of the columns.
    [[nodiscard]] double row_spacing() const;

    [[nodiscard]] double largest_coordinate() const;
    /// The pixel spacing divided by the largest coordinate (at least 1): how much precision the samples need.
    [[nodiscard]] double relative_spacing() const;

    void serialize(auto& archive) {
        archive(view_, side_, center_, matrix_, upright_, scale_, exponent_, octave_, directions_, radii_);
    }

private:
    void set_scale(double radius, int octave);
    [[nodiscard]] Point transformed(double right, double up) const;

    View view_;
    std::uint32_t side_ = 1;
    Center center_;
    std::array<double, 4> matrix_{};
    bool upright_ = false;
    double scale_ = 0;  ///< from picture heights to offsets
    int exponent_ = 0;

    std::optional<int> octave_;  ///< only a ring has this and the members below
    std::vector<Point> directions_;
    std::vector<double> radii_;
};

}  // namespace lockstep::mandelbrot
