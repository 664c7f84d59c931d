#include "mandelbrot/zoom/colours.hpp"

#include "mandelbrot/reference.hpp"

#include <algorithm>

namespace lockstep::mandelbrot::zoom {
namespace {

constexpr std::size_t steps_a_turn = 1024, steps_an_octave = 160;
/// Counts are whole numbers, so the rise from one ring to the next is averaged over this many rings on each side.
constexpr std::size_t smoothing = 2;
/// In counts. Outside the set a count never rises more slowly towards it, and inside the ramp must still go on.
constexpr double slowest_rise = 0.75;
/// Past the last ring, each octave's worth of colour takes this many times the counts of the one before.
constexpr double slowing = 1.25;

/// The count at which each octave's colours start.
std::vector<double> knots_for(std::span<const std::uint32_t> least, std::uint32_t limit) {
    std::vector<double> rising;
    for (const double count : least) rising.push_back(std::max(count, rising.empty() ? 0 : rising.back()));
    std::vector<double> knots{0};
    for (std::size_t i = 1; i < rising.size(); ++i) {
        const std::size_t reach = std::min({smoothing, i, rising.size() - 1 - i});
        double sum = 0;
        for (std::size_t j = i - reach; j <= i + reach; ++j) sum += rising[j];
        knots.push_back(std::max(sum / static_cast<double>(2 * reach + 1), knots.back() + slowest_rise));
    }
    for (double rise = knots.back() - knots[knots.size() - 2]; knots.back() < limit + 16.0;) {
        rise *= slowing;
        knots.push_back(knots.back() + rise);
    }
    return knots;
}

/// The level at which each step of the steady rate starts.
std::vector<std::int64_t> steady_starts(std::span<const std::uint32_t> least, std::uint32_t limit) {
    const std::vector<double> knots = knots_for(least, limit);
    std::vector<std::int64_t> starts;
    for (std::size_t step = 0; step < (knots.size() - 1) * steps_an_octave; ++step) {
        const double from = knots[step / steps_an_octave], to = knots[step / steps_an_octave + 1];
        const double along = static_cast<double>(step % steps_an_octave) / steps_an_octave;
        starts.push_back(static_cast<std::int64_t>(256 * (from + (to - from) * along)));
    }
    return starts;
}

}  // namespace

Palette steady_palette(const Colouring& colouring, std::uint32_t limit, std::span<const std::uint32_t> least,
                       const Still* still) {
    const Still none;
    const auto& [preview, range] = still != nullptr ? *still : none;
    Palette cycle = make_palette(colouring, still != nullptr && is_classic(colouring) ? preview.limit : limit,
                                 preview.quantiles, range);
    if (!is_fitted(colouring)) return cycle;
    Palette ramp{.kind = Palette::Kind::ramp, .ramp_starts = steady_starts(least, limit)};
    // The still's colours start at its base, and the steady steps below lead up to the first of them.
    const std::int64_t base = std::int64_t{256} * cycle.base;
    if (still != nullptr) std::erase_if(ramp.ramp_starts, [&](std::int64_t start) { return start >= base; });
    const std::size_t steps = ramp.ramp_starts.size(),
                      first = still != nullptr ? steps_a_turn - steps % steps_a_turn : 0;
    for (std::size_t step = first; step < first + steps; ++step)
        ramp.colours.push_back(cycle.colours[step % steps_a_turn * (Palette::cycle_length / steps_a_turn)]);
    if (still == nullptr) return ramp;
    extend_ramp(ramp, cycle, base, std::max(std::int64_t{256} * limit, base + 1), [&](std::int64_t level) {
        return static_cast<double>(
            fitted_place(cycle, static_cast<std::uint32_t>(level / 256), static_cast<float>(level % 256) / 256));
    });
    return ramp;
}

}  // namespace lockstep::mandelbrot::zoom
