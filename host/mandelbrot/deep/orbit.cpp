#include "mandelbrot/deep/orbit.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/formula.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot::deep {
namespace {

/// Reaching the orbit's end takes a sample out of the fast loop, so it should not come round too often.
constexpr std::uint32_t min_length = 256;

/// From here on a multiplication takes longer than moving its operands between two cores.
constexpr long least_shared_bits = 2560;

FloatExp<double> to_floatexp(const BigFloat& x) {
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

Orbit::Orbit(const Center& center, long bits)
    : re_(center.re), im_(center.im), bits_(bits), z_(std::make_unique<BigIteration>(bits, center.re, center.im)),
      entries_(1) {}

Orbit::~Orbit() = default;

bool Orbit::is_for(const Center& center, long bits) const {
    return bits == bits_ && center.re == re_ && center.im == im_;
}

void Orbit::extend(SecondCore* helper) {
    derivative_ = derivative_at(entries_.back().z) * derivative_ + FloatExp<double>{1, 0, 0};
    z_->iterate(helper);
    const FloatExp<double> y = to_floatexp(z_->im);
    Entry entry{to_floatexp(z_->re) + FloatExp<double>{0, y.re, y.exponent}};
    const FloatExp<double> plain = entry.z.aligned(0);
    entry.margin = 4 - (plain.re * plain.re + plain.im * plain.im);
    if (std::abs(entry.margin) < 0x1p-8) {
        const FloatExp<double> margin = to_floatexp(z_->margin());
        entry.margin = margin.re;
        entry.margin_exponent = margin.exponent;
    }
    entry.nucleus = entry.z.exponent - derivative_.exponent + 2;
    entries_.push_back(entry);
}

std::span<const Orbit::Entry> Orbit::part_for(int exponent, std::uint32_t limit, const runtime::Progress& progress) {
    const auto report_every = static_cast<std::uint32_t>(std::max(1L, (1L << 18) / bits_));
    std::unique_ptr<SecondCore> helper;
    for (std::uint32_t n = 1;; ++n) {
        if (n > max_length) {
            throw InputError(fmt::format("the reference orbit is longer than the limit of {} iterations; lower "
                                         "the iteration limit, or centre the view on a minibrot",
                                         io::with_commas(max_length)));
        }
        if (n == entries_.size()) {
            if (!helper && bits_ >= least_shared_bits && n >= min_length && std::thread::hardware_concurrency() > 1)
                helper = std::make_unique<SecondCore>();
            extend(helper.get());
            if (n % report_every == 0) progress.report(static_cast<double>(n) / limit);
        }
        // Going on to |z| >= 4 serves the samples that stay within 2 where the centre only just leaves.
        const Entry& entry = entries_[n];
        if (n == limit || entry.z.exponent >= 2 || (n >= min_length && entry.nucleus <= exponent))
            return std::span(entries_).first(n + 1);
    }
}

}  // namespace lockstep::mandelbrot::deep
