#include "mandelbrot/deep/orbit.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/big_float.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot::deep {
namespace {

/// Reaching the orbit's end takes a sample out of the fast loop, so it should not come round too often.
constexpr std::uint32_t min_length = 256;

Wide<double> widened(const BigFloat& x) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, x, MPFR_RNDN);
    if (mantissa == 0 || exponent < zero_exponent) return {};
    return {mantissa, 0, static_cast<std::int32_t>(exponent)};
}

}  // namespace

long bits_for(int exponent) {
    // 21 bits for the samples across the largest picture, and the rest to spare.
    return runtime::round_up(std::max(-exponent, 0) + 64, 64);
}

struct Orbit::State {
    BigFloat c_re, c_im, re, im, a, b;
    Wide<double> derivative;  ///< of z by c

    State(const Center& center, long bits)
        : c_re(bits, center.re), c_im(bits, center.im), re(bits), im(bits), a(bits), b(bits) {}
};

Orbit::Orbit(const Center& center, long bits)
    : re_(center.re), im_(center.im), bits_(bits), state_(std::make_unique<State>(center, bits)), entries_(1) {}

Orbit::~Orbit() = default;

bool Orbit::is_for(const Center& center, long bits) const {
    return bits == bits_ && center.re == re_ && center.im == im_;
}

void Orbit::extend() {
    auto& [c_re, c_im, re, im, a, b, derivative] = *state_;
    derivative = Wide<double>{2, 0, 0} * entries_.back().z * derivative + Wide<double>{1, 0, 0};

    // Two multiplications: (re + im)(re - im), and 2 re im.
    mpfr_add(a, re, im, MPFR_RNDN);
    mpfr_sub(b, re, im, MPFR_RNDN);
    mpfr_mul(im, re, im, MPFR_RNDN);
    mpfr_mul_2ui(im, im, 1, MPFR_RNDN);
    mpfr_add(im, im, c_im, MPFR_RNDN);
    mpfr_mul(re, a, b, MPFR_RNDN);
    mpfr_add(re, re, c_re, MPFR_RNDN);

    const Wide<double> y = widened(im);
    Entry entry{widened(re) + Wide<double>{0, y.re, y.exponent}};
    const Wide<double> plain = entry.z.aligned(0);
    entry.margin = 4 - (plain.re * plain.re + plain.im * plain.im);
    if (std::abs(entry.margin) < 0x1p-8) {
        mpfr_fmma(a, re, re, im, im, MPFR_RNDN);
        mpfr_ui_sub(a, 4, a, MPFR_RNDN);
        entry.margin = widened(a).re;
        entry.margin_exponent = widened(a).exponent;
    }
    entry.nucleus = entry.z.exponent - derivative.exponent + 2;
    entries_.push_back(entry);
}

std::span<const Orbit::Entry> Orbit::part_for(int exponent, std::uint32_t limit, const runtime::Progress& progress) {
    const auto report_every = static_cast<std::uint32_t>(std::max(1L, (1L << 22) / bits_));
    for (std::uint32_t n = 1;; ++n) {
        if (n > max_length) {
            throw InputError(fmt::format("the reference orbit is longer than the limit of {} iterations; lower "
                                         "the iteration limit, or centre the view on a minibrot",
                                         io::with_commas(max_length)));
        }
        if (n == entries_.size()) {
            extend();
            if (n % report_every == 0) progress.report(static_cast<double>(n) / limit);
        }
        // Going on to |z| >= 4 serves the samples that stay within 2 where the centre only just leaves.
        const Entry& entry = entries_[n];
        if (n == limit || entry.z.exponent >= 2 || (n >= min_length && entry.nucleus <= exponent))
            return std::span(entries_).first(n + 1);
    }
}

}  // namespace lockstep::mandelbrot::deep
