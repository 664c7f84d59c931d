#include "mandelbrot/deep/jacobian.hpp"

#include "mandelbrot/lattice.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

/// A matrix is the sum of a rotation and a reflection, and these are their sizes.
std::pair<double, double> rotation_and_reflection(const Matrix& matrix) {
    const auto [a, b, c, d] = matrix.terms;
    return {std::sqrt(Point{a + d, c - b}.norm()) / 2, std::sqrt(Point{a - d, b + c}.norm()) / 2};
}

/// A number for `apply_line`: z with the linear map that has led to it.
struct LinearisedPoint : Linearised {
    FloatExp<double> z;
    const FloatExp<double>* next_folded = nullptr;

    void square() {
        jacobian = Matrix::of({z.re, z.im, z.exponent + 1}) * jacobian;
        z = (z * z).normalised();
    }
    void multiply(const LinearisedPoint& other) {
        jacobian = Matrix::of(other.z) * jacobian + Matrix::of(z) * other.jacobian;
        z = (z * other.z).normalised();
    }
    void rotate(float cos, float sin) {
        const FloatExp<double> factor{static_cast<double>(cos), static_cast<double>(sin), 0};
        jacobian = Matrix::of(factor) * jacobian;
        z = (z * factor).normalised();
    }
    void fold(Axis axis) {
        const FloatExp<double> x = *next_folded++, growth = jacobian.norm();
        const FloatExp<double> radius{growth.re == 0 ? 0 : std::abs(x.re) / growth.re, 0,
                                      x.exponent - growth.exponent - 1};
        unfolded_radius = smaller(unfolded_radius, radius.normalised());
        if (x.re < 0) negate(axis);
    }
    void negate(Axis axis) {
        part_of(z, axis) = -part_of(z, axis);
        for (double& term : std::span(jacobian.terms).subspan(axis == Axis::re ? 0 : 2, 2)) term = -term;
    }
};

}  // namespace

Matrix Matrix::normalised() const {
    const double largest = std::max({std::abs(terms[0]), std::abs(terms[1]), std::abs(terms[2]), std::abs(terms[3])});
    const FloatExp<double> size = FloatExp<double>{largest, 0, exponent}.normalised();
    if (size.re == 0) return {};
    Matrix result{terms, size.exponent};
    for (double& term : result.terms) term *= power_of_two<double>(exponent - size.exponent);
    return result;
}

FloatExp<double> Matrix::norm() const {
    const auto [rotation, reflection] = rotation_and_reflection(*this);
    return FloatExp<double>{rotation + reflection, 0, exponent}.normalised();
}

FloatExp<double> Matrix::least_growth() const {
    const auto [rotation, reflection] = rotation_and_reflection(*this);
    return FloatExp<double>{std::abs(rotation - reflection), 0, exponent}.normalised();
}

Matrix Matrix::inverse() const {
    const auto [a, b, c, d] = terms;
    const double determinant = a * d - b * c;
    if (std::abs(determinant) < 0x1p-500) return {};
    return Matrix{{d / determinant, -b / determinant, -c / determinant, a / determinant}, -exponent}.normalised();
}

Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product{{}, a.exponent + b.exponent};
    for (std::size_t i = 0; i < 4; ++i)
        product.terms[i] = a.terms[i & 2] * b.terms[i & 1] + a.terms[(i & 2) + 1] * b.terms[(i & 1) + 2];
    return product.normalised();
}

Matrix operator+(const Matrix& a, const Matrix& b) {
    Matrix sum{{}, std::max(a.exponent, b.exponent)};
    const auto factor = [&](const Matrix& m) { return FloatExp<double>{1, 0, m.exponent}.aligned(sum.exponent).re; };
    for (std::size_t i = 0; i < 4; ++i) sum.terms[i] = a.terms[i] * factor(a) + b.terms[i] * factor(b);
    return sum.normalised();
}

FloatExp<double> operator*(const Matrix& a, const FloatExp<double>& z) {
    const auto& t = a.terms;
    return FloatExp<double>{t[0] * z.re + t[1] * z.im, t[2] * z.re + t[3] * z.im, a.exponent + z.exponent}.normalised();
}

FloatExp<double> length(const FloatExp<double>& z) {
    return FloatExp<double>{std::sqrt(z.re * z.re + z.im * z.im), 0, z.exponent}.normalised();
}

FloatExp<double> smaller(const FloatExp<double>& x, const FloatExp<double>& y) {
    return is_shorter(x, y) ? x : y;
}

FloatExp<double> raised(const FloatExp<double>& x, unsigned power) {
    FloatExp<double> product{1, 0, 0};
    for (unsigned i = 0; i < power; ++i) product = (product * x).normalised();
    return product;
}

bool is_shorter(const FloatExp<double>& x, const FloatExp<double>& y) {
    return std::pair(x.exponent, x.re) < std::pair(y.exponent, y.re);
}

Linearised linearise(const Line& line, FloatExp<double> z, std::span<const FloatExp<double>> folded) {
    LinearisedPoint now{{Matrix::of({1, 0, 0})}, z, folded.data()}, stored{};
    apply_line(line, now, stored);
    return {now.jacobian, now.unfolded_radius};
}

}  // namespace lockstep::mandelbrot::deep
