#include "montecarlo/estimate.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// With a finite fourth moment the farthest sample's share of the variance falls quickly. With heavy tails it stays
/// large for ever, and for a rare event it is one over the number of hits.
constexpr double max_share_of_variance = 0.03;
constexpr std::uint64_t min_samples = 500;

std::string doubt_about(const Case& chosen, const Moments& all) {
    if (const double hits = chosen.rarest_outcome * static_cast<double>(all.count); hits < 30)
        return fmt::format("the rare outcome of a Bernoulli or counting variable is expected only {:.2g} times, which "
                           "is too few for a reliable error bar; use more samples",
                           hits);
    if (all.count < min_samples)
        return fmt::format("{} are too few for a reliable error bar", io::counted(all.count, "sample"));
    const double farthest = std::max(all.maximum - all.mean, all.mean - all.minimum);
    const double share = farthest * farthest / all.squares;
    if (share < max_share_of_variance) return {};
    return format_message(
        "one sample makes up {:.0f}% of the variance: the value has heavy tails, or rare events dominate it, and the "
        "error may be far larger than stated; use more samples, [:method=vegas:], or another parametrisation",
        100 * share);
}

/// What it does to the mean that the variables are rounded, which no number of samples mends. It is Sheppard's
/// correction, a twelfth of the square of the step, with the curvature of a peak that has these moments.
double bias_of_rounding(const Case& chosen, const Moments& all) {
    double squares = 0;
    for (const Case::Resolution& each : chosen.resolutions)
        squares += chosen.coarseness(each) * chosen.coarseness(each);
    const double range = all.maximum - all.minimum;
    return all.squares > 0 ? squares / 12 * range * (range / all.variance() * range) : 0;
}

}  // namespace

bool has_steps(const formula::Formula& integrand) {
    return std::ranges::any_of(integrand.nodes, [](const formula::Node& node) {
        return has_trait(node.operation, formula::trait::jumps) || (node.arity != 0 && !is_real(node.type));
    });
}

Estimate estimate_from(const Model& model, const Case& chosen, std::span<const MomentTree> replicates) {
    Moments all;
    Moments means;
    for (const MomentTree& replicate : replicates) {
        const Moments moments = replicate.total();
        all = all.merged(moments);
        means = means.merged({1, moments.mean});
    }
    const Moments& independent = replicates.size() > 1 ? means : all;
    const auto count = static_cast<double>(all.count);
    double error = std::sqrt(independent.variance() / static_cast<double>(independent.count));
    double factor = student_factor(independent.count);
    const bool single = model.real() == formula::Type::f32;
    const double rounding = std::max(std::abs(all.mean) * (single ? 0x1p-24 : 0x1p-52), bias_of_rounding(chosen, all));
    std::string doubt;
    const formula::Formula& integrand = model.alone(chosen.output);
    const auto is_random = [&](const formula::Parameter& parameter) {
        const Inputs::Source::Kind kind = model.inputs().source_of(parameter).kind;
        return kind == Inputs::Source::Kind::point || kind == Inputs::Source::Kind::bridge;
    };
    if (std::ranges::none_of(integrand.parameters, is_random) && all.minimum == all.maximum) {
        error = 0;  // the formula is a constant
    } else if (all.minimum == all.maximum) {
        // By the rule of three, an event that no sample hit has a probability below 3/n.
        error = (all.mean != 0 ? std::abs(all.mean) : 1) / count;
        factor = 3;
        doubt = fmt::format(
            "all {} gave {}, so the error is unknown; the interval allows for an unseen event of size {}, and no "
            "larger; use more samples",
            io::counted(all.count, "sample"), all.minimum, error * count);
    } else if (all.maximum - all.minimum < (single ? 1e-15 : 1e-140) || !std::isfinite(all.squares)) {
        throw input_error(
            "the squares of the formula's values are outside the range of the precision; scale the formula");
    } else {
        doubt = doubt_about(chosen, all);
        // Replicates agree with each other, and are all wrong, when each misses the same sliver beside a step.
        if (error == 0 || (replicates.size() > 1 && has_steps(integrand)))
            error = std::max(error, (all.maximum - all.minimum) / count);
        error = std::max(error, rounding);
    }
    const double volume = chosen.volume;
    if (!std::isfinite(volume * (std::abs(all.mean) + error * factor)))
        throw input_error("the result is outside the range of a double; scale the formula or the intervals");
    return {volume * all.mean, volume * error, volume * error * factor, all, doubt, error == rounding};
}

}  // namespace lockstep::montecarlo
