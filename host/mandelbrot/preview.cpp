#include "mandelbrot/preview.hpp"

namespace lockstep::mandelbrot {
namespace {

constexpr std::uint32_t first_limit = 1000, growth = 4;
/// Where the search ends while samples still escape, and where it ends if none has yet.
constexpr std::uint32_t last_limit = 262'144'000, last_deep_guess = 4'096'000, last_shallow_guess = 256'000;
/// A limit is enough when no more than one sample in this many escapes in the last three quarters of it.
constexpr std::size_t late_escape_ratio = 200;

/// The counts of a scene's samples that escape, in rising order.
std::vector<std::uint32_t> escaping_counts(const Scene& scene, const runtime::Execution& execution) {
    std::vector<std::uint32_t> counts;
    runtime::ComputeClock clock(execution);
    draw(scene, execution, clock,
         [&](const Band& band) { std::ranges::remove_copy(band.all_counts, std::back_inserter(counts), band.limit); });
    std::ranges::sort(counts);
    return counts;
}

}  // namespace

CountRange find_count_range(const Scene& scene, const runtime::Execution& execution) {
    CountRange range{scene.limit, 0};
    runtime::ComputeClock clock(execution);
    draw(scene, execution, clock, [&](const Band& band) {
        for (const std::uint32_t count : band.all_counts) {
            if (count != band.limit) range = {std::min(range.least, count), std::max(range.most, count)};
        }
    });
    return range.least <= range.most ? range : CountRange();
}

Preview take_preview(SceneMaker& maker, const Lattice& lattice, std::optional<std::uint32_t> most, Precision precision,
                     const runtime::Execution& execution) {
    const Lattice coarse = lattice.coarse();
    const std::size_t samples = std::size_t{coarse.width()} * coarse.height();
    const std::uint32_t end = std::min(most.value_or(last_limit), last_limit);
    const std::uint32_t last_guess = most.value_or(is_deep(precision) ? last_deep_guess : last_shallow_guess);
    const runtime::Execution waiting = execution.unverified(execution.progress.part(0, 0));
    const bool leaves_cores_free = !execution.target.is_cpu();
    for (std::uint32_t limit = std::min(first_limit, end);; limit = std::min(limit * growth, end)) {
        const auto counts = [&] {
            const Scene scene = maker.make(coarse, limit, precision, execution.progress);
            const auto extending = is_deep(precision) && limit < end && leaves_cores_free
                                       ? maker.extend_meanwhile(scene, std::min(limit * growth, end))
                                       : std::jthread();
            return escaping_counts(scene, waiting);
        }();
        if (counts.empty()) {
            if (limit >= std::min(last_guess, end)) return {std::min(first_limit, end)};
            continue;
        }
        const auto late = static_cast<std::size_t>(counts.end() - std::ranges::upper_bound(counts, limit / growth));
        if (limit == end || (late * late_escape_ratio <= samples && late < counts.size()))
            return {limit, Quantiles::of(counts)};
    }
}

}  // namespace lockstep::mandelbrot
