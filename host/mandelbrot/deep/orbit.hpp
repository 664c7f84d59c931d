#pragma once

#include "mandelbrot/deep/floatexp.hpp"
#include "mandelbrot/lattice.hpp"
#include "runtime/job.hpp"

#include <memory>
#include <span>

namespace lockstep::mandelbrot {
class BigIteration;
}

namespace lockstep::mandelbrot::deep {

class SecondCore;

/// The bits that keep rounding far below the sample spacing of any picture whose offsets have this exponent.
long bits_for(int exponent);

/// The reference orbit: that of a centre, computed with MPFR as far as it is asked for.
class Orbit {
public:
    static constexpr std::uint32_t max_length = 50'000'000;

    struct Entry {
        FloatExp<double> z;
        double margin = 4;  ///< times 2^margin_exponent: 4 - |z|^2, from all of z's bits where it is small
        std::int32_t margin_exponent = 0;
        std::int32_t nucleus = 0;  ///< by Newton's estimate, a c with this period is within 2^nucleus of the centre
    };

    Orbit(const Center& center, long bits);
    ~Orbit();

    [[nodiscard]] bool is_for(const Center& center, long bits) const;

    /// The part, from z = 0, that samples within 2^exponent of the centre follow. It ends at `limit`, at its escape, or
    /// at the period of a minibrot among the samples: there each sample can start over without losing precision.
    /// The span lasts until the next call.
    std::span<const Entry> part_for(int exponent, std::uint32_t limit, const runtime::Progress& progress);

private:
    void extend(SecondCore* helper);

    Decimal re_, im_;
    long bits_;
    std::unique_ptr<BigIteration> z_;
    FloatExp<double> derivative_;  ///< of z by c
    std::vector<Entry> entries_;
};

}  // namespace lockstep::mandelbrot::deep
