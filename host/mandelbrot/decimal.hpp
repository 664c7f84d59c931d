#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep::mandelbrot {

/// A real number kept as its decimal text, so that no digit is lost between a file and the reference orbit.
class Decimal {
public:
    static constexpr std::size_t max_digits = 120'000;
    static constexpr int max_exponent = 1'000'000;

    /// The shortest text that reads back as `value`. It is `finite` only if `value` is.
    Decimal(double value = 0);

    /// Reads digits with an optional sign, point and exponent, within the limits above. Otherwise it throws an
    /// InputError that calls the number `name` and says what is wrong with it.
    static Decimal read(std::string_view text, std::string_view name);

    [[nodiscard]] const std::string& text() const { return text_; }
    /// The nearest double: infinite or zero beyond the range of doubles.
    [[nodiscard]] double rounded() const { return rounded_; }
    [[nodiscard]] bool finite() const { return finite_; }

    /// This number times 2^octaves, to 17 digits.
    [[nodiscard]] Decimal scaled(double octaves) const;
    /// The logarithm to base 2 of a positive number.
    [[nodiscard]] double log2() const;
    [[nodiscard]] bool less_than(const Decimal& other) const;

    /// Two decimals are equal if their texts are.
    bool operator==(const Decimal& other) const { return text_ == other.text_; }

    void serialize(auto& archive) { archive(text_, rounded_, finite_); }

private:
    std::string text_;
    double rounded_;
    bool finite_;
};

}  // namespace lockstep::mandelbrot
