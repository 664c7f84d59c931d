#pragma once

#include "mandelbrot/deep/jacobian.hpp"
#include "mandelbrot/lattice.hpp"
#include "runtime/job.hpp"

#include <memory>
#include <span>

namespace lockstep::mandelbrot::deep {

class BigIteration;
class SecondCore;

/// The bits that keep rounding far below the sample spacing of any picture whose offsets have this exponent.
long bits_for(int exponent);

/// The step by which a compressed orbit goes on from one entry to the next. The kernel does the same.
inline Point next_in_doubles(Point z, Point c) {
    return {(z.re * z.re - z.im * z.im) + c.re, 2 * z.re * z.im + c.im};
}

/// A reference orbit, computed with MPFR as far as it is asked for.
///
/// A very long one of z^2 + c is compressed, as in Zhuoran's Imagina ("Reference compression", fractalforums.org,
/// 2023): it keeps only waypoints, which are the entries that iterating in doubles from the last one would miss.
class Orbit {
public:
    static constexpr std::uint32_t max_whole_length = 50'000'000, max_waypoints = 12'000'000;
    /// In a compressed orbit, iteration 1 and every so many after it are waypoints.
    static constexpr std::uint32_t waypoint_spacing = 512;

    struct Entry {
        FloatExp<double> z;
        double margin = 4;  ///< times 2^margin_exponent: 4 - |z|^2, from all of z's bits where it is small
        std::int32_t margin_exponent = 0;
        std::uint32_t iteration = 0;

        static Entry of(Point z, std::uint32_t iteration);
        /// z without an exponent, for `next_in_doubles`.
        [[nodiscard]] Point plain() const;
    };

    /// The stretch of an orbit that a picture follows. It lasts until the orbit is next used.
    struct Part {
        std::span<const Entry> entries;            ///< all entries, or only the waypoints
        std::span<const FloatExp<double>> folded;  ///< for each entry, `Formula::folds` of `BigIteration::folded`
        std::uint32_t last = 0;                    ///< the last iteration
        std::optional<Point> c;                    ///< set if the orbit is compressed
    };

    /// Orbit i starts from z = 0 with the formula's line i, and is where a sample rebases to before that line. A Julia
    /// set has one more, which starts at the centre.
    Orbit(const Formula& formula, const Center& center, unsigned number, long bits,
          std::uint32_t most_whole = max_whole_length);
    ~Orbit();

    /// The part that samples within 2^exponent of the centre follow. It ends at `limit`, at its escape, or at the
    /// period of a minibrot among the samples: there each sample can start over without losing precision.
    Part part_for(int exponent, std::uint32_t limit, const runtime::Progress& progress);

private:
    void restart();
    [[nodiscard]] Entry current_entry(std::uint32_t iteration) const;
    /// By Newton's estimate, a c with this period is within 2^that of the centre.
    std::int32_t next_nucleus(const Entry& before, const Entry& entry);
    void extend(SecondCore* helper);
    void compress();
    void add_if_waypoint(const Entry& entry, std::vector<Entry>& waypoints);
    [[nodiscard]] std::optional<std::uint32_t> end_for(int exponent, std::uint32_t limit) const;

    Formula formula_;
    Center center_;
    unsigned number_, folds_;
    long bits_;
    std::uint32_t most_whole_;
    bool is_plain_;

    std::unique_ptr<BigIteration> z_;
    FloatExp<double> derivative_;  ///< of z by c, for z^2 + c; other formulas use `jacobian_`
    Matrix jacobian_;
    Entry latest_;
    std::vector<Entry> entries_;
    std::vector<FloatExp<double>> folded_;
    /// Each nearest one so far, and its iteration.
    std::vector<std::pair<std::int32_t, std::uint32_t>> nearest_nuclei_;
    std::optional<Point> compressed_c_;
    Point in_doubles_;
};

/// The bits that a Julia set's orbits need, given the centre's orbit with `bits`. That is `bits`, if they are enough. A
/// view that passes near 0 shrinks to its power there, and the orbits must still resolve it.
long bits_for_julia(const Formula& formula, const Orbit::Part& centre, int exponent, long bits);

}  // namespace lockstep::mandelbrot::deep
