#include "montecarlo/device_values.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <doctest/doctest.h>

#include <algorithm>

using namespace lockstep;

TEST_CASE("quantiles in any order are those of the sorted values, also with ties") {
    test::check_property([](const std::vector<std::int8_t>& numbers, const std::vector<std::uint8_t>& places) {
        std::vector<double> values(numbers.begin(), numbers.end());
        values.push_back(0);
        std::vector<double> probabilities{1, 0};
        for (const std::uint8_t place : places) probabilities.push_back(place / 255.0);
        const std::vector<double> quantiles =
            montecarlo::distribution_of(*montecarlo::host_values(values), probabilities).quantiles;

        std::ranges::sort(values);
        const auto last = static_cast<double>(values.size() - 1);
        values.push_back(values.back());
        for (std::size_t i = 0; i < probabilities.size(); ++i) {
            const auto rank = static_cast<std::size_t>(probabilities[i] * last);
            const double share = probabilities[i] * last - static_cast<double>(rank);
            RC_ASSERT(quantiles.at(i) == values[rank] + share * (values[rank + 1] - values[rank]));
        }
    });
}

TEST_CASE("a device finds the host's quantiles and histogram, among ties and zeros of both signs") {
    runtime::Device& device = test::device(runtime::Shape::gpu);
    const std::vector probabilities{0.0, 0.1, 0.45, 0.5, 0.55, 0.999, 1.0};
    for (const std::uint32_t each : {1U, 2U, 77U, 1000U}) {
        std::vector<double> all, taken;
        for (std::uint32_t i = 0; i < 3000; ++i) {
            all.push_back((i % 5 < 2 ? 0 : i * 7919 % 101 / 8.0) * (i % 2 == 0 ? -1 : 1));
            if (i % 1000 < each) taken.push_back(all.back());
        }
        const auto expected = montecarlo::distribution_of(*montecarlo::host_values(taken), probabilities);
        const auto found = montecarlo::distribution_of(
            *montecarlo::device_values(device, device.buffer_of<double>(all), each, 1000), probabilities);
        CHECK(found.histogram == expected.histogram);
        CHECK(std::ranges::equal(std::as_bytes(std::span(found.quantiles)),
                                 std::as_bytes(std::span(expected.quantiles))));
    }
}
