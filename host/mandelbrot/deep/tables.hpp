#pragma once

#include "mandelbrot/deep/orbit.hpp"

namespace lockstep::mandelbrot::deep {

/// What perturbation looks up. A sample's z is the reference's Z plus a difference dz, and its point is the centre plus
/// dc. The structs are laid out as in kernels/mandelbrot/orbit.cl.
///
/// A place in the tables is an iteration of one of the orbits, each of which starts at a multiple of `stride`.
template <class Real>
struct Tables {
    /// Z as plain numbers. They serve only while |dz|^2 is at least `min_norm`.
    struct Plain {
        Real re, im, min_norm, unused;
    };
    /// Z and 4 - |Z|^2, each with an exponent.
    struct Exact {
        Real re, im, margin;
        std::int32_t exponent, margin_exponent;
    };
    /// What an absx or absy is applied to in the reference's iteration. It may be far smaller than Z's rounding.
    struct Fold {
        Real plain, mantissa;
        std::int32_t exponent, unused;
    };
    /// A bilinear approximation (BLA): iterations in which dz^2 is negligible and no fold is crossed, so that together
    /// they are dz = A dz + B dc. Where A and B are matrices, this has their first columns.
    struct Bla {
        Real a_re, a_im, b_re, b_im;
        std::int32_t a_exponent, b_exponent;
    };

    /// Plain iterations that a CPU's vectors make at a time, from an orbit's iteration 1 on. If |dz|^2 is between these
    /// bounds before them, and above the lower one after, none of them needs a test.
    struct Segment {
        Real min_norm = 1, max_norm = 0;
    };
    static constexpr std::uint32_t segment_length = 8;

    /// Reads the reference at any place, and fastest at the one after the last.
    class Cursor {
    public:
        explicit Cursor(const Tables& tables) : tables_(tables) {}

        Plain plain(std::uint32_t place);
        Exact exact(std::uint32_t place);

    private:
        /// The index of the place's entry, unless it lies between waypoints.
        std::optional<std::uint32_t> seek(std::uint32_t place);

        const Tables& tables_;
        std::uint32_t place_ = 0, waypoint_ = 0;
        Point z_;
    };

    Tables() = default;
    /// The tables for samples within 2^exponent of the centre.
    Tables(const Formula& formula, std::span<const Orbit::Part> orbits, int exponent,
           const runtime::Progress& progress);

    [[nodiscard]] bool is_compressed() const { return !waypoints.empty(); }
    [[nodiscard]] std::uint32_t block_length() const { return is_compressed() ? Orbit::waypoint_spacing : 4; }
    [[nodiscard]] std::uint32_t stride() const { return block_length() << top_level; }
    [[nodiscard]] std::uint32_t orbit_at(std::uint32_t place) const { return lasts.size() == 1 ? 0 : place / stride(); }
    /// The last place of the orbit that `place` is in.
    [[nodiscard]] std::uint32_t last(std::uint32_t place) const { return lasts[orbit_at(place)]; }

    /// The BLA of a level covers 2^level blocks of `block_length` iterations, or what is left of the orbit. It starts
    /// at a block whose number is a multiple of that. An orbit's first block starts at its iteration 1.
    static std::uint32_t bla_index(std::uint32_t block, std::uint32_t level) { return 2 * block + (1U << level) - 1; }

    void serialize(auto& archive) {
        archive(plain, exact, folds, lasts, waypoints, first_waypoints, blas, second_columns, max_exponents, segments,
                top_level);
    }

    std::vector<Plain> plain;  ///< like `exact`, an entry for each place, or for each waypoint
    std::vector<Exact> exact;
    std::vector<Fold> folds;  ///< `Formula::folds` for each place
    std::vector<std::uint32_t> lasts;
    std::vector<std::uint32_t> waypoints;        ///< the place of each waypoint, and then one past all places
    std::vector<std::uint32_t> first_waypoints;  ///< 0, and then the index of the waypoint at which each block starts
    std::vector<Bla> blas, second_columns;
    std::vector<std::int32_t> max_exponents;  ///< for each BLA, the largest exponent of a dz that it is valid for
    std::vector<Segment> segments;
    std::uint32_t top_level = 0;

private:
    void add_entries(const Orbit::Part& orbit, std::size_t folds_a_place);
};

}  // namespace lockstep::mandelbrot::deep
