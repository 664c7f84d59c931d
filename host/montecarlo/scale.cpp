#include "montecarlo/scale.hpp"

#include "io/error.hpp"
#include "runtime/philox.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace lockstep::montecarlo {
namespace {

/// The integrand includes the scale as a factor, so its size at a fixed point of the cube is the integral's density
/// over the logarithm of the scale.
class ScaleSearch {
public:
    ScaleSearch(const Model& model, Case& chosen)
        : settings_(chosen.settings), reach_(model.real() == formula::Type::f32 ? 100 : 300),
          integrand_(model, model.integrand(), [this] {
              if (++long_loops_ > 1) throw TooLong();
          }) {
        for (std::uint64_t probe = 0; probe < points_.size(); ++probe) {
            std::vector<double>& point = points_.at(probe);
            for (std::uint64_t dimension = 0; dimension < model.dimensions(); ++dimension)
                point.push_back(
                    (runtime::philox_block(probe << 32 | dimension, runtime::PhiloxStream::scrambles, 0)[2] % 65536 +
                     0.5) /
                    65536);
            // These put a variable at about 0.6 to 1.5 times its scale, on either side of 0 if it has two.
            for (const Inputs::Unbounded& variable : model.inputs().unbounded()) {
                for (double& u : std::span(point).subspan(variable.first_dimension, variable.dimensions)) {
                    const double side = (&u == &point[variable.first_dimension] ? probe % 2 == 0 : u < 0.5) ? -1 : 1;
                    u = variable.is_whole_line ? 0.5 + side * (0.15 + 0.1 * u) : 0.4 + 0.2 * u;
                }
            }
        }
    }

    /// The integral's share up to each scale that is tried for these variables. Empty if it may diverge.
    std::vector<double> shares(std::span<const Inputs::Unbounded> variables) {
        std::vector<double> trial = settings_, densities;
        for (int exponent = -reach_; exponent <= reach_; exponent += step) {
            for (const Inputs::Unbounded& variable : variables) trial[variable.scale] = std::ldexp(1.0, exponent);
            densities.push_back(density_at(trial));
        }
        // The first and the last that could be computed must be small.
        const auto known = [](double density) { return std::isfinite(density); };
        const auto first = std::ranges::find_if(densities, known);
        if (first == densities.end()) return {};
        const double ends = std::max(*first, *std::find_if(densities.rbegin(), densities.rend(), known));
        std::ranges::replace_if(densities, std::not_fn(known), 0);
        std::partial_sum(densities.begin(), densities.end(), densities.begin());
        const double total = densities.back();
        if (!(ends < total / 1000) || !known(total)) return {};
        for (double& sum : densities) sum /= total;
        return densities;
    }

    /// The least scale with this share at or below it.
    [[nodiscard]] double scale_at(const std::vector<double>& shares, double share) const {
        return std::ldexp(1.0,
                          step * static_cast<int>(std::ranges::lower_bound(shares, share) - shares.begin()) - reach_);
    }

    /// Gives these variables one scale, if it finds one.
    void fit(std::span<const Inputs::Unbounded> variables) {
        const std::vector<double> found = shares(variables);
        if (found.empty()) return;
        for (const Inputs::Unbounded& variable : variables) settings_[variable.scale] = scale_at(found, 0.5);
    }

    /// Roughly the integral within `reach` of the coordinate `centre` of one dimension.
    double integral_near(std::uint32_t dimension, double centre, double reach) {
        const auto kept = points_;
        double sum = 0;
        for (double distance = reach; distance > 0x1p-50 * centre; distance /= 2) {
            for (const double u : {centre - 0.75 * distance, centre + 0.75 * distance}) {
                for (std::vector<double>& point : points_) point[dimension] = u;
                const double density = u > 0 && u < 1 ? density_at(settings_) : 0;
                if (std::isfinite(density)) sum += density / static_cast<double>(points_.size()) * distance / 2;
            }
        }
        points_ = kept;
        return sum;
    }

private:
    /// A loop's length may grow with the variable.
    struct TooLong {};

    static constexpr int step = 2;

    double density_at(const std::vector<double>& settings) {
        integrand_.set(settings);
        double sum = 0;
        std::size_t failed = 0;
        try {
            for (const std::vector<double>& point : points_) {
                long_loops_ = 0;
                const double value = std::abs(integrand_(point));
                sum += std::isfinite(value) ? value : 0;
                failed += std::isfinite(value) ? 0 : 1;
            }
        } catch (const TooLong&) {
            failed = points_.size();
        }
        return failed == points_.size() ? std::numeric_limits<double>::quiet_NaN() : sum;
    }

    std::vector<double>& settings_;
    int reach_;  ///< the largest exponent that is tried
    int long_loops_ = 0;
    Model::Evaluator integrand_;
    std::array<std::vector<double>, 4> points_;
};

constexpr std::size_t most_apart = 16;

/// The first few places where a sum that is linear in one parameter is 0, with both signs: 500 in exp(-(2*x - 1000)^2).
/// Any other sum gives its constant term.
std::set<double> offsets_in(const formula::Formula& formula) {
    using Op = formula::Operation;
    constexpr std::size_t most = 32;
    struct Line {
        double slope = 1, offset = 0;  ///< a node that is no line counts as a parameter of its own
    };
    std::vector<Line> lines(formula.nodes.size());
    std::set<double> offsets;
    for (std::size_t place = 0; place < lines.size(); ++place) {
        const formula::Node& node = formula.nodes[place];
        const Line a = lines[node.operands[0]], b = lines[node.operands[1]];
        const double sign = node.operation == Op::subtract ? -1 : 1;
        Line& line = lines[place];
        if (node.operation == Op::constant) line = {0, formula::Number{node.type, node.value}.real()};
        if (node.operation == Op::multiply && a.slope * b.slope == 0)
            line = {a.slope * b.offset + b.slope * a.offset, a.offset * b.offset};
        if (node.operation == Op::divide && b.slope == 0) line = {a.slope / b.offset, a.offset / b.offset};
        if ((node.operation != Op::add && node.operation != Op::subtract) || a.slope * b.slope != 0) continue;
        line = {a.slope + sign * b.slope, a.offset + sign * b.offset};
        if (const double root = line.offset / line.slope; std::isfinite(root) && offsets.size() < most)
            offsets.insert({root, -root});
    }
    return offsets;
}

/// The coordinate that `Inputs` maps to x. It is outside (0, 1) if there is none.
double coordinate_of(double x, const Variable& variable, double scale) {
    const double low = variable.arguments[0], high = variable.arguments[1];
    if (std::isinf(low) && std::isinf(high)) return 0.5 + x / scale / (2 + 2 * std::hypot(1, x / scale));
    const double distance = (std::isinf(high) ? x - low : high - x) / scale;
    return distance > 0 ? distance / (1 + distance) : -1;
}

void check_peaks(const Model& model, Case& scaled, const Result& result) {
    ScaleSearch search(model, scaled);
    const double spacing = 1 / static_cast<double>(result.samples);
    const double allowed = 4 * result.standard_error + 0.02 * std::abs(result.estimate);
    const std::set<double> offsets = offsets_in(model.alone(scaled.output));
    for (const Inputs::Unbounded& unbounded : model.inputs().unbounded()) {
        const Variable& variable = model.definition().binding.variables[unbounded.variable];
        if (variable.varies) continue;
        for (const double x : offsets) {
            const double u = coordinate_of(x, variable, scaled.settings[unbounded.scale]);
            // Near the middle of the cube samples are dense in x, and a singularity would pass for a peak.
            if (!(u > 0 && u < 1) || std::min(u, 1 - u) > 0.05) continue;
            if (scaled.volume * search.integral_near(unbounded.first_dimension, u, spacing) <= allowed) continue;
            throw input_error("part of the integral lies in a peak near {0} = {1:g}, which the samples miss; shift "
                              "{0}, or integrate over a finite interval around it",
                              variable.name, x);
        }
    }
}

}  // namespace

Case with_scales(const Model& model, Case chosen) {
    constexpr double near = 64;
    const std::span variables(model.inputs().unbounded());
    if (variables.empty()) return chosen;
    // Together first: while one variable is far from its scale, the integrand may be 0 for every scale of another.
    ScaleSearch search(model, chosen);
    search.fit(variables);
    for (std::size_t turn = 0; variables.size() > 1 && variables.size() <= most_apart && turn < 2 * variables.size();
         ++turn)
        search.fit(variables.subspan(turn % variables.size(), 1));
    for (const Inputs::Unbounded& variable : variables) {
        if (double& scale = chosen.settings[variable.scale]; scale >= 1 / near && scale <= near) scale = 1;
    }
    return chosen;
}

void check_reach(const Model& model, Case scaled, const Result& result) {
    const std::span variables(model.inputs().unbounded());
    if (variables.empty() || variables.size() > most_apart) return;
    // About one sample in f falls f times further out than the scale, or further in.
    const double reach = static_cast<double>(result.samples) / 4;
    // An integrand of one scale has a few samples' worth out there too, and they are counted well.
    const double share = std::max({1e-4, 32 / reach, 4 * result.standard_error / std::abs(result.estimate)});
    ScaleSearch search(model, scaled);
    for (const Inputs::Unbounded& variable : variables) {
        const std::vector<double> shares = search.shares({&variable, 1});
        if (shares.empty() || !(share < 0.5)) continue;
        const double own = scaled.settings[variable.scale];
        for (const double other : {search.scale_at(shares, share), search.scale_at(shares, 1 - share)}) {
            if (other > own / reach && other < own * reach) continue;
            throw input_error("part of the integral lies at a scale of {:.0e}, which samples at the scale {:.0e} do "
                              "not reach; split the infinite interval between the two",
                              other, own);
        }
    }
    check_peaks(model, scaled, result);
}

}  // namespace lockstep::montecarlo
