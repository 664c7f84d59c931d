#include "mandelbrot/decimal.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/big_float.hpp"

#include <cmath>

namespace lockstep::mandelbrot {

Decimal::Decimal(double value) : text_(fmt::format("{}", value)), rounded_(value), finite_(std::isfinite(value)) {}

Decimal Decimal::read(std::string_view text, std::string_view name) {
    text = io::trim(text);
    const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
    std::string_view mantissa = text.substr(0, mark);
    if (mantissa.starts_with('-') || mantissa.starts_with('+')) mantissa.remove_prefix(1);
    const auto digits = static_cast<std::size_t>(std::ranges::count_if(mantissa, io::is_digit));
    const std::size_t points = mantissa.find('.') == std::string_view::npos ? 0 : 1;
    const auto exponent = mark == text.size() ? 0 : io::to_integer<std::int64_t>(text.substr(mark + 1));
    if (digits == 0 || digits + points != mantissa.size() || !exponent) {
        throw input_error("{} cannot be '{}'; it is a decimal number, such as -0.75 or 1.5e300", name,
                          io::printable(text));
    }
    if (digits > max_digits) {
        throw input_error("{} has {}, and the limit is {}", name, io::counted(digits, "digit"),
                          io::with_commas(max_digits));
    }
    if (*exponent > max_exponent || *exponent < -max_exponent)
        throw input_error("{} has the exponent {}, and the limit is {}", name, *exponent, max_exponent);

    Decimal result;
    result.text_ = text;
    const auto in_range = io::to_real(text);
    result.rounded_ = in_range ? *in_range : mpfr_get_d(BigFloat(64, result), MPFR_RNDN);
    return result;
}

Decimal Decimal::scaled(double octaves) const {
    if (octaves == 0) return *this;
    BigFloat result(96, octaves);
    mpfr_exp2(result, result, MPFR_RNDN);
    mpfr_mul(result, result, BigFloat(96, *this), MPFR_RNDN);
    return result.to_decimal(17);
}

double Decimal::log2() const {
    BigFloat result(64, *this);
    mpfr_log2(result, result, MPFR_RNDN);
    return mpfr_get_d(result, MPFR_RNDN);
}

bool Decimal::less_than(const Decimal& other) const {
    if (rounded_ != other.rounded_) return rounded_ < other.rounded_;
    const long bits = BigFloat::bits_for(*this, other);
    return mpfr_less_p(BigFloat(bits, *this), BigFloat(bits, other)) != 0;
}

Decimal BigFloat::to_decimal(std::size_t digits) const {
    std::string text(digits + 8, '\0');
    mpfr_exp_t exponent = 0;
    mpfr_get_str(text.data(), &exponent, 10, digits, value_, MPFR_RNDN);
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    text.resize(first + digits);
    const std::size_t last = text.find_last_not_of('0');
    if (last == std::string::npos || last < first) return 0;
    text.resize(last + 1);
    if (last > first) text.insert(first + 1, ".");
    return Decimal::read(exponent == 1 ? text : fmt::format("{}e{}", text, exponent - 1), "a computed coordinate");
}

}  // namespace lockstep::mandelbrot
