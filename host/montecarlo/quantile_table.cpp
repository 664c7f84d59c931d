// Numerical inversion from the density alone, as in Derflinger, Hormann and Leydold, "Random variate generation by
// numerical inversion when only the density is known", ACM TOMACS 20(4), 2010. Here the knots are evenly spaced normal
// quantiles, so that a sample finds its piece without a search, and the tails are as accurate as the middle.

#include "montecarlo/quantile_table.hpp"

#include "formula/elementary.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

namespace lockstep::montecarlo {
namespace {

double exact(formula::Operation function, double x) {
    return formula::elementary(function, x, 0.0);
}

/// The logarithm of a density over its peak's, with the first two derivatives. It is concave, with its peak at 0.
struct LogDensity {
    double value, slope, curvature;
};

/// The integral of such a density, from each tail inwards.
class Tails {
public:
    using Density = std::function<LogDensity(double)>;

    /// Further than 48 from `knee` the density's logarithm is a line.
    Tails(Density density, double knee) : density_(std::move(density)) {
        for (const int side : {0, 1}) {
            std::vector<double>& edges = edges_.at(side) = {0};
            for (LogDensity here = density_(0); here.value > -90; here = density_(edges.back())) {
                const double smooth = std::max(1.0, (std::abs(edges.back() - knee) - 48) / 4);
                edges.push_back(edges.back() + (2 * side - 1) / std::max({std::abs(here.slope),
                                                                          std::sqrt(-here.curvature), 1 / smooth}));
            }
            std::ranges::reverse(edges);
            std::vector<double>& masses = masses_.at(side) = {0};
            for (std::size_t i = 1; i < edges.size(); ++i)
                masses.push_back(masses.back() + std::abs(integral(edges[i - 1], edges[i])));
        }
        total_ = masses_[0].back() + masses_[1].back();
    }

    /// The value whose quantile is that of the standard normal number z.
    [[nodiscard]] double at(double z) const {
        const auto beyond = [&](double sign) {
            return total_ / 2 * exact(formula::Operation::erfc, sign * z / std::numbers::sqrt2);
        };
        // Where nearly all the mass is on one side of the peak, only the lesser tail is precise.
        const int near_side = z < 0 ? 0 : 1;
        const double mass = beyond(z < 0 ? -1 : 1);
        if (mass <= masses_.at(near_side).back()) return inverse(near_side, mass);
        return inverse(1 - near_side, total_ - mass);
    }

    /// The first two derivatives by z of the value x = at(z).
    [[nodiscard]] std::pair<double, double> slopes(double z, double x) const {
        const LogDensity here = density_(x);
        const double slope = total_ * std::numbers::inv_sqrtpi / std::numbers::sqrt2 *
                             exact(formula::Operation::exp, -z * z / 2 - here.value);
        return {slope, -slope * (z + slope * here.slope)};
    }

private:
    [[nodiscard]] double height(double x) const { return exact(formula::Operation::exp, density_(x).value); }

    [[nodiscard]] double integral(double from, double to) const {
        using Rule = boost::math::quadrature::gauss<double, 10>;
        const double middle = (from + to) / 2, half = (to - from) / 2;
        double sum = 0;
        for (std::size_t i = 0; const double offset : Rule::abscissa())
            sum += Rule::weights().at(i++) * (height(middle - half * offset) + height(middle + half * offset));
        return half * sum;
    }

    /// By Newton's method, within the panel that has the answer.
    [[nodiscard]] double inverse(int side, double mass) const {
        const std::vector<double>&edges = edges_.at(side), &masses = masses_.at(side);
        const std::size_t end = std::upper_bound(masses.begin() + 1, masses.end() - 1, mass) - masses.begin();
        const double from = edges[end - 1], width = edges[end] - from;
        const double wanted = std::copysign(mass - masses[end - 1], width);
        double x = from + width * (mass - masses[end - 1]) / (masses[end] - masses[end - 1]);
        for (int turn = 0; turn < 50; ++turn) {
            const double step = (wanted - integral(from, x)) / height(x);
            x = from + width * std::clamp((x + step - from) / width, 0.0, 1.0);
            if (std::abs(step) < 1e-8 * std::abs(width)) break;  // the next step would be its square
        }
        return x;
    }

    Density density_;
    std::array<std::vector<double>, 2> edges_, masses_;  ///< of the lower and the upper tail, from its far end
    double total_ = 0;
};

/// Hermite's quintic through two knots. Each has a value and its first two derivatives, for a piece of length 1.
std::array<double, piece_terms> quintic(const std::array<double, 3>& from, const std::array<double, 3>& to) {
    const double rise = to[0] - from[0] - from[1] - from[2] / 2, turn = to[1] - from[1] - from[2],
                 bend = (to[2] - from[2]) / 2;
    return {from[0],
            from[1],
            from[2] / 2,
            10 * rise - 4 * turn + bend,
            7 * turn - 15 * rise - 2 * bend,
            6 * rise - 3 * turn + bend};
}

/// Halves the pieces until the slope of each is right at its quarter, where a quintic's is furthest off.
std::vector<double> table_of(const Tails& tails) {
    constexpr int fewest_pieces = 16, most_pieces = 2048;
    constexpr double tolerance = 5e-9;
    for (int pieces = fewest_pieces;; pieces *= 2) {
        const double width = 1.0 / pieces;
        const auto knot = [&](int number) {
            const double z = number * width, x = tails.at(z);
            const auto [slope, curvature] = tails.slopes(z, x);
            return std::array{x, slope * width, curvature * width * width};
        };
        std::vector<double> table{static_cast<double>(pieces)};
        bool is_close = true;
        auto from = knot(-table_reach * pieces);
        for (int i = -table_reach * pieces; i < table_reach * pieces && is_close; ++i) {
            const auto to = knot(i + 1);
            const auto terms = quintic(std::exchange(from, to), to);
            table.insert(table.end(), terms.begin(), terms.end());
            double x = 0, slope = 0;
            for (std::size_t power = terms.size(); power-- > 0; x = x / 4 + terms.at(power)) slope = slope / 4 + x;
            const double expected = tails.slopes((i + 0.25) * width, x).first * width;
            is_close = pieces == most_pieces || std::abs(slope - expected) <= tolerance * expected;
        }
        if (is_close) return table;
    }
}

/// log(1 - share + share * e^x)
double log_of_mixture(double share, double x) {
    using enum formula::Operation;
    return x > 700 ? x + exact(log, share) : exact(log1p, share * exact(expm1, x));
}

/// `ratio` gives the probability of k + 1 over that of k.
std::vector<double> counting_table(double mode, double most, const std::function<double(double)>& ratio) {
    constexpr double negligible = 1e-24;
    std::vector<double> weights{1};
    double least = mode;
    while (least > 0 && weights.back() > negligible) weights.push_back(weights.back() / ratio(--least));
    std::ranges::reverse(weights);
    for (double k = mode; k < most && weights.back() > negligible;) weights.push_back(weights.back() * ratio(k++));

    std::vector<double> below(weights.size()), above(weights.size());
    std::partial_sum(weights.begin(), weights.end(), below.begin());
    std::partial_sum(weights.rbegin(), weights.rend(), above.rbegin());
    std::vector<double> table{least};
    for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
        const double total = below[i] + above[i + 1];
        const double share = below[i] < above[i + 1] ? below[i] / total : 1 - above[i + 1] / total;
        if (share < 0x1p-64) ++table.front();
        if (share >= 0x1p-64 && share < 1) table.push_back(share);
    }
    return table;
}

}  // namespace

std::vector<double> gamma_table(double shape) {
    using enum formula::Operation;
    const auto density = [shape](double x) {
        const double growth = exact(expm1, x);
        return LogDensity{shape * (x - growth), -shape * growth, -shape * (1 + growth)};
    };
    return table_of(Tails(density, -exact(log, shape)));
}

std::vector<double> beta_table(double a, double b) {
    using enum formula::Operation;
    const auto density = [a, b](double x) {
        const double p = a / (a + b), q = b / (a + b), lower = log_of_mixture(q, -x), upper = log_of_mixture(p, x);
        const double of_x = exact(exp, -lower), of_rest = exact(exp, -upper);  // x / p, and (1 - x) / q
        return LogDensity{-a * lower - b * upper, a * q * (of_rest - of_x), -a * q * of_x * of_rest};
    };
    return table_of(Tails(density, exact(log, b / a)));
}

std::vector<double> poisson_table(double mean) {
    return counting_table(std::floor(mean), HUGE_VAL, [mean](double k) { return mean / (k + 1); });
}

std::vector<double> binomial_table(double trials, double chance) {
    if (chance == 1) return {trials};
    return counting_table(std::min(trials, std::floor((trials + 1) * chance)), trials,
                          [=](double k) { return (trials - k) / (k + 1) * (chance / (1 - chance)); });
}

}  // namespace lockstep::montecarlo
