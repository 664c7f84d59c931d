#include "jobs/mc_figures.hpp"

#include "montecarlo/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::jobs {

std::string rounded(double value, double unit, std::uint32_t digits) {
    if (unit == 0 || !std::isfinite(unit) || !std::isfinite(value)) return fmt::format("{}", value);
    const int last = montecarlo::last_place(unit, digits);
    const double step = std::pow(10, last), units = std::round(value / step);
    const int first = montecarlo::last_place(std::max(std::abs(units) * step, unit), 15) + 14;
    if (last <= 0 && first >= -7) return fmt::format("{:.{}f}", units == 0 ? 0 : value, -last);
    if (units == 0) return "0";
    const int decimals = static_cast<int>(fmt::format("{:.0f}", std::abs(units)).size()) - 1;
    return fmt::format("{:.{}e}", decimals < 15 ? units * step : value, std::min(decimals, 16));
}

std::string error_text(double error) {
    return rounded(error, error, 2);
}

MeasurementText::MeasurementText(double mean, double sd, std::uint32_t digits) : sd_(sd), digits_(digits) {
    if (!(sd_ > 0) || !std::isfinite(sd_)) return;
    last_ = montecarlo::last_place(sd_, digits);
    const int first = montecarlo::last_place(std::max(std::abs(mean), sd_), 15) + 14;
    if (first < -4 || first >= 15 || last_ > 3) exponent_ = first;
}

std::string MeasurementText::operator()(double value) const {
    if (!(sd_ > 0) || !std::isfinite(sd_ + value)) return fmt::format("{}", value);
    const double units = std::round(value / std::pow(10, last_)) + 0.0;
    const double shown = exponent_ == 0 && last_ <= 0 && units != 0 ? value : units * std::pow(10, last_ - exponent_);
    return fmt::format("{:.{}f}", shown, std::max(exponent_ - last_, 0)) +
           (exponent_ == 0 ? "" : fmt::format("e{:+03}", exponent_));
}

std::string MeasurementText::operator()(const std::array<double, 2>& ends) const {
    const double half = (ends[1] - ends[0]) / 2;
    const MeasurementText text = half > 0 && half < sd_ / 2 ? MeasurementText(ends[0] + half, half, digits_) : *this;
    return text(ends[0]) + " to " + text(ends[1]);
}

}  // namespace lockstep::jobs
