#pragma once

#include "runtime/target.hpp"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::mandelbrot {

class Lattice;
struct Fractal;

enum class Precision { automatic, single, double_, deep, deep_single };

inline constexpr std::array<std::string_view, 5> precision_names{"auto", "single", "double", "deep", "deep-single"};

constexpr std::string_view to_string(Precision precision) {
    return precision_names.at(static_cast<std::size_t>(precision));
}

constexpr bool is_deep(Precision precision) {
    return precision == Precision::deep || precision == Precision::deep_single;
}

constexpr bool needs_doubles(Precision precision) {
    return precision == Precision::double_ || precision == Precision::deep;
}

/// The cheapest of single, double and deep that draws the fractal well on a lattice, whatever precision it asks for.
Precision cheapest_precision(const Fractal& fractal, const Lattice& lattice);

/// The fractal's precision, or for `automatic` the cheapest. It adds a warning where the picture will suffer.
Precision resolve(const Fractal& fractal, const Lattice& lattice, std::vector<std::string>& warnings);

}  // namespace lockstep::mandelbrot
