#include "montecarlo/estimate.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// With a finite fourth moment the farthest sample's share of the variance falls quickly. With heavy tails it stays
/// large for ever, and for a rare event it is one over the number of hits.
constexpr double max_share_of_variance = 0.03;
constexpr std::uint64_t min_samples = 500;

std::string doubt_about(const Moments& all) {
    if (all.count < min_samples)
        return fmt::format("{} are too few for a reliable error bar", io::counted(all.count, "sample"));
    const double farthest = std::max(all.most - all.mean, all.mean - all.least);
    const double share = farthest * farthest / all.squares;
    if (share < max_share_of_variance) return {};
    return fmt::format(
        "one sample makes up {:.0f}% of the variance: the value has heavy tails, or rare events dominate it, and the "
        "error may be far larger than stated; use more samples, --method vegas, or another parametrisation",
        100 * share);
}

}  // namespace

Estimate estimate_from(const Model& model, std::span<const MomentTree> replicates) {
    Moments all;
    Moments means;
    for (const MomentTree& replicate : replicates) {
        const Moments moments = replicate.total();
        all = all.joined(moments);
        means = means.joined({1, moments.mean});
    }
    const Moments& independent = replicates.size() > 1 ? means : all;
    const auto count = static_cast<double>(all.count);
    double error = std::sqrt(independent.variance() / static_cast<double>(independent.count));
    double factor = student_factor(independent.count);
    std::string doubt;
    if (model.integrand().parameters.empty() && all.least == all.most) {
        error = 0;  // the formula is a constant
    } else if (all.least == all.most) {
        // By the rule of three, an event that no sample hit has a probability below 3/n.
        error = std::max(1.0, std::abs(all.mean)) / count;
        factor = 3;
        doubt = fmt::format(
            "all {} gave {}, so the error is unknown; the interval allows for an unseen event of size {}, and no "
            "larger; use more samples",
            io::counted(all.count, "sample"), all.least, error * count);
    } else if (!(all.squares > 0 && std::isfinite(all.squares))) {
        throw InputError(
            "the squares of the formula's values are outside the range of the precision; scale the formula");
    } else {
        doubt = doubt_about(all);
        // Replicates can agree exactly while all of them miss the same sliver. No error is below the rounding.
        if (error == 0) error = (all.most - all.least) / count;
        error = std::max(error, std::abs(all.mean) * (model.real() == formula::Type::f32 ? 0x1p-24 : 0x1p-52));
    }
    const double volume = model.volume();
    return {volume * all.mean, volume * error, volume * error * factor, all, doubt};
}

}  // namespace lockstep::montecarlo
