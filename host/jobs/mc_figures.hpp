#pragma once
// Numbers rounded to the digits that their uncertainty supports, as the GUM's section 7.2.6 asks.

#include <array>
#include <cstdint>
#include <string>

namespace lockstep::jobs {

/// `value` down to the place of the last of `digits` significant digits of `unit`.
std::string rounded(double value, double unit, std::uint32_t digits);

/// To two digits of its own.
std::string error_text(double error);

/// The figures of one measurement, in one notation and to one place.
class MeasurementText {
public:
    MeasurementText(double mean, double sd, std::uint32_t digits);

    std::string operator()(double value) const;
    /// Where heavy tails make the sd far larger than an interval, that has the digits of its own half-width.
    std::string operator()(const std::array<double, 2>& ends) const;

private:
    double sd_;
    std::uint32_t digits_;
    int last_ = 0, exponent_ = 0;
};

}  // namespace lockstep::jobs
