#include "montecarlo/compiled_request.hpp"
#include "support/support.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <fmt/format.h>

using namespace lockstep::montecarlo;

namespace {

/// The probability below x, or for `is_upper` above it.
using Tail = std::function<double(double x, bool is_upper)>;

/// Calls `check` with each side's probabilities out to the last uniform number, and the variable's value there.
void for_tails(const std::string& declaration, const std::function<void(double, bool, double)>& check) {
    INFO(declaration);
    const Model model = make_model({"x", {declaration}});
    Model::Evaluator quantile(model, model.integrand());
    for (double p = 0x1p-53; p < 0.5; p = std::ceil(p * 0x1p53 * 1.17) * 0x1p-53) {
        check(p, false, quantile(std::array{p}));
        check(p, true, quantile(std::array{1 - p}));
    }
}

/// Each probability is that of a value within some roundings of the drawn one, to nine digits.
void check_continuous(const std::string& declaration, const Tail& tail, double largest = HUGE_VAL) {
    int wrong = 0;
    for_tails(declaration, [&](double p, bool is_upper, double x) {
        const double one = tail(std::max(0.0, x * (1 - 1e-15) - 1e-300), is_upper),
                     other = tail(std::min(largest, x * (1 + 1e-15) + 1e-300), is_upper);
        wrong += p >= std::min(one, other) * (1 - 2e-9) && p <= std::max(one, other) * (1 + 2e-9) ? 0 : 1;
    });
    INFO(declaration);
    CHECK(wrong == 0);
}

void check_counts(const std::string& declaration, const Tail& tail) {
    int wrong = 0;
    for_tails(declaration, [&](double p, bool is_upper, double k) {
        const double one = k == 0 ? (is_upper ? 1 : 0) : tail(k - 1, is_upper), other = tail(k, is_upper);
        const double slack = 1e-9 * p + (is_upper ? 0x1p-53 : 0);
        wrong += k == std::floor(k) && p >= std::min(one, other) - slack && p <= std::max(one, other) + slack ? 0 : 1;
    });
    INFO(declaration);
    CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("gamma and beta invert their distribution functions out to the last uniform number") {
    using namespace boost::math;
    for (const double a : {0.001, 0.03, 0.5, 2.5, 77.7, 1e6}) {
        check_continuous(fmt::format("x~gamma({})", a),
                         [&](double x, bool is_upper) { return is_upper ? gamma_q(a, x) : gamma_p(a, x); });
    }
    for (const auto& [first, second] :
         {std::pair{0.001, 0.001}, {0.5, 0.5}, {1, 1}, {2, 5}, {0.01, 1e5}, {300, 0.2}, {1e5, 3e5}}) {
        const double a = first, b = second;
        check_continuous(
            fmt::format("x~beta({}, {})", a, b),
            [&](double x, bool is_upper) { return is_upper ? ibetac(a, b, x) : ibeta(a, b, x); }, 1);
    }
}

TEST_CASE("Poisson's and the binomial counts are the least whose probability reaches the uniform number") {
    using namespace boost::math;
    for (const double mean : {1e-9, 0.3, 4.0, 1234.5, 1e7}) {
        check_counts(fmt::format("x~poisson({})", mean),
                     [&](double k, bool is_upper) { return is_upper ? gamma_p(k + 1, mean) : gamma_q(k + 1, mean); });
    }
    for (const auto& [trials, chance] : {std::pair{1.0, 0.3}, {20, 0.5}, {100, 0.999}, {1e6, 1e-5}, {1e7, 0.4}}) {
        const double n = trials, p = chance;
        check_counts(fmt::format("x~binomial({}, {})", n, p), [&](double k, bool is_upper) {
            if (k >= n) return is_upper ? 0.0 : 1.0;
            return is_upper ? ibeta(k + 1, n - k, p) : ibetac(k + 1, n - k, p);
        });
    }
}

TEST_CASE("a truncated normal keeps its precision in a far tail") {
    const auto above = [](double x) { return std::erfc(x / std::sqrt(2.0)); };
    for (const double low : {0.0, 6.0, 30.0}) {
        for_tails(fmt::format("x~truncnormal(0, 1, {}, inf)", low), [&](double p, bool is_upper, double x) {
            CHECK(above(x) / above(low) / (is_upper ? p : 1 - p) == doctest::Approx(1).epsilon(1e-11));
        });
    }
}
