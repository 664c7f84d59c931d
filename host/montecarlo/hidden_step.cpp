#include "montecarlo/hidden_step.hpp"

#include "montecarlo/sampler.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// A formula at one sample, as a function of how far the constant has moved.
using Along = std::function<double(double)>;

/// The nearest place to a pole that bisection meets between 0 and `end`.
double pole_before(double end, const Along& nearness, int halvings) {
    std::array<std::pair<double, double>, 2> ends{{{nearness(0), 0}, {nearness(end), end}}};
    auto best = std::ranges::max(ends);
    for (int i = 0; i < halvings; ++i) {
        const double middle = (ends[0].second + ends[1].second) / 2;
        auto& farther = *std::ranges::min_element(ends);
        farther = {nearness(middle), middle};
        best = std::max(best, farther);
    }
    return best.second;
}

/// Whether the values on the two sides differ by far more than each side changes.
bool jumps_across(double place, double gap, const Along& value, double noise) {
    const double below = value(place - gap), above = value(place + gap);
    const double change = std::abs(value(place - 2 * gap) - below) + std::abs(value(place + 2 * gap) - above);
    return std::abs(above - below) > 64 * change + noise * std::abs(above + below);
}

}  // namespace

bool jumps_at_a_pole(const Model& model, std::size_t output, const formula::Formula& nearness,
                     std::span<const double> settings, std::span<const double> rates,
                     const std::function<void()>& now_and_then) {
    constexpr std::uint64_t trials = 16;
    // To first order a pole of the order n seems n times as near. With a round number, bisection would land on it.
    constexpr double reach = 4.3;
    const bool single = model.real() == formula::Type::f32;
    const formula::Formula value = model.value_of(output);
    Model::Evaluator values(model, value, now_and_then), nearnesses(model, nearness, now_and_then);
    std::vector<double> moved(settings.size());
    const auto along = [&](Model::Evaluator& evaluator, std::uint64_t trial) -> Along {
        return [&, point = point_at(model, {}, trial)](double offset) {
            for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = settings[i] + offset * rates[i];
            evaluator.set(moved);
            return evaluator(point);
        };
    };
    for (std::uint64_t trial = 0; trial < trials; ++trial) {
        const Along near = along(nearnesses, trial);
        const double distance = 1 / near(0), gap = distance * (single ? 0x1p-12 : 0x1p-24);
        if (!std::isnormal(distance)) continue;
        for (const double end : {-reach * distance, reach * distance}) {
            const double pole = pole_before(end, near, single ? 20 : 32);
            // A pole that all samples share, as in erf(x / k), is no step at any other value of the constant.
            const bool is_shared = along(nearnesses, trial + trials)(pole) * gap > 1;
            if (!is_shared && jumps_across(pole, gap, along(values, trial), single ? 0x1p-16 : 0x1p-40)) return true;
        }
    }
    return false;
}

}  // namespace lockstep::montecarlo
