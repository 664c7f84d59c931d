#include "montecarlo/moments.hpp"
#include "montecarlo/study.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <boost/random/sobol.hpp>

#include <cmath>
#include <cstdlib>

using namespace lockstep;
using namespace lockstep::montecarlo;

namespace {

constexpr std::array methods{Method::plain, Method::sobol, Method::vegas};

double value_at(const Request& request, const std::vector<double>& point) {
    const Model model = make_model(request);
    return Model::Evaluator(model, model.integrand())(point);
}

}  // namespace

TEST_CASE("the estimate, its error and the histogram have the reference's bits in both shapes") {
    for (const Method method : methods) {
        Request request{"(mean(z) + z[-1]) * exp(-x)", {"z[2]~uniform(0,3)", "x=0..inf"}, {}, method, 5,
                        method == Method::sobol};
        for (const bool by_tolerance : {false, true}) {
            request.samples = by_tolerance ? std::nullopt : std::optional(20'011);
            request.relative_tolerance = by_tolerance ? std::optional(5e-3) : std::nullopt;
            const Result expected = integrate(request, {});
            CHECK(std::abs(expected.estimate - 3) < 4.5 * expected.standard_error);
            for (const auto shape : test::both_shapes) {
                const Result got = integrate(request, {&test::device(shape)});
                CHECK((got.estimate == expected.estimate && got.interval == expected.interval &&
                       got.samples == expected.samples));
                CHECK(got.distribution.histogram.shares == expected.distribution.histogram.shares);
            }
        }
    }
}

// Under the sanitizers its 2,400 runs take minutes, on paths that the test above takes too.
TEST_CASE("the 95% interval covers the truth in 92 to 98% of runs" *
          doctest::skip(std::getenv("LOCKSTEP_SANITIZED") != nullptr)) {
    const double truth = (std::exp(1) - 1) * (std::exp(2) - 1) / 2;
    for (const Method method : methods) {
        for (const bool by_tolerance : {false, true}) {
            Request request{"exp(x + 2 * y)", {"x=0..1", "y=0..1"}, {}, method};
            if (by_tolerance)
                request.relative_tolerance = method == Method::plain ? 5e-3 : method == Method::sobol ? 1e-6 : 5e-4;
            else
                request.samples = 4096;
            request.least_instructions = 0;  // as for a costly formula, whose run ends early
            constexpr int runs = 400;
            int covered = 0;
            for (request.seed = 0; request.seed < runs; ++request.seed) {
                const auto [low, high] = integrate(request, {&test::device()}).interval;
                covered += low <= truth && truth <= high ? 1 : 0;
            }
            INFO(to_string(method), by_tolerance ? " by tolerance" : "", ": ", covered, " of ", runs);
            CHECK((covered >= 0.92 * runs && covered <= 0.98 * runs));
        }
    }
}

TEST_CASE("Sobol's interval allows for a step that every replicate misses") {
    Request request{"x < 0.334 ? exp(x) : 0", {"x=0..1"}, {}, Method::sobol, 0, false, 10'000};
    int covered = 0;
    for (; request.seed < 100; ++request.seed) {
        const auto [low, high] = integrate(request, {}).interval;
        covered += low <= std::expm1(0.334) && std::expm1(0.334) <= high ? 1 : 0;
    }
    CHECK(covered >= 92);
}

TEST_CASE("heavy tails and rare events warn for nearly every seed, and a smooth integrand for none") {
    const auto warned = [](Request request) {
        int count = 0;
        request.samples = 100'000;
        for (request.seed = 0; request.seed < 40; ++request.seed) {
            const Result result = integrate(request, {&test::device()});
            CHECK(result.standard_error > 0);
            count += result.report.warnings.empty() ? 0 : 1;
        }
        return count;
    };
    for (const Method method : {Method::plain, Method::sobol}) {
        CHECK(warned({"x^-0.8", {"x=0..1"}, {}, method}) == 40);
        CHECK(warned({"x + b", {"x=0..1", "b~bernoulli(1e-6)"}, {}, method}) == 40);
        CHECK(warned({"z > 5", {"z~normal(0,1)"}, {}, method}) == 40);
        CHECK(warned({"exp(x + 2 * y)", {"x=0..1", "y=0..1"}, {}, method}) == 0);
    }
}

TEST_CASE("the direction numbers give Boost's Sobol sequence in all 1,000 dimensions") {
    boost::random::sobol engine(ScrambledSobol::tabulated_dimensions);
    for (unsigned bit = 0; bit < 40; bit += 3) {
        engine.seed((std::uint64_t{2} << bit) - 2);  // the next point's Gray code is this one bit
        for (std::uint32_t dimension = 0; dimension < ScrambledSobol::tabulated_dimensions; ++dimension)
            REQUIRE(engine() == ScrambledSobol::directions(dimension)[bit]);
    }
}

TEST_CASE("scrambled points stay stratified, also past 2^32") {
    const ScrambledSobol sobol(3, 7, 1);
    for (const std::uint64_t first : {0UL, 5UL << 32}) {
        std::vector<int> cells(256);
        for (std::uint64_t i = first; i < first + 256; ++i)
            ++cells[sobol.point(0, i) >> 60 << 4 | sobol.point(1, i) >> 60];
        CHECK(cells == std::vector(256, 1));
    }
    CHECK(sobol.point(2, 0) != sobol.point(2, 1UL << 32));
}

TEST_CASE("a device draws the reference's samples far into a sequence") {
    for (const Method method : {Method::plain, Method::sobol}) {
        const Model model = make_model({"exp(x + 2 * y)", {"x=0..1", "y=0..1"}});
        PointSource points{9};
        if (method == Method::sobol) points.sobol.emplace(2, 9, 0);
        // The first is short enough for work-items to share its chunks, and the second folds in three launches.
        for (const Batch& batch :
             {Batch{(1UL << 40) - 2 * chunk_length, 5}, Batch{(1UL << 40) - 21 * chunk_length, 603}}) {
            const auto expected = make_reference_sampler(model)->run({&points, 1}, batch, {});
            for (const auto shape : test::both_shapes)
                CHECK(make_device_sampler(model, method, test::device(shape))->run({&points, 1}, batch, {}) ==
                      expected);
        }
    }
}

TEST_CASE("replicates that share a launch keep their own sums and values, also when they need several launches") {
    for (const auto& [variable, batch] :
         {std::pair{"x[3]=0..1", Batch{chunk_length, 19}}, std::pair{"x[1000]=0..1", Batch{0, 1, 77}}}) {
        const Model model = make_model({"sum(x)", {variable}});
        std::vector<PointSource> replicates;
        for (std::uint32_t i = 0; i < 5; ++i) replicates.push_back({9, ScrambledSobol(model.dimensions(), 9, i)});
        const auto expected = make_reference_sampler(model)->run(replicates, batch, {true, true});
        CHECK(expected.front() != expected.back());
        for (const auto shape : test::both_shapes)
            CHECK(
                make_device_sampler(model, Method::sobol, test::device(shape))->run(replicates, batch, {true, true}) ==
                expected);
    }
}

TEST_CASE("the normal quantile inverts erfc out to the last uniform number") {
    const Model model = make_model({"z", {"z~normal(0,1)"}});
    Model::Evaluator quantile(model, model.integrand());
    double worst = 0;
    for (double u = 0x1p-53; u < 0.49; u *= 1.01) {
        const double z = quantile(std::array{u});
        const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::acos(-1.0));
        worst = std::max(worst, std::abs((std::erfc(-z / std::sqrt(2.0)) / 2 - u) / density / z));
    }
    CHECK(worst < 5e-12);
}

TEST_CASE("vectors are indexed, reduced and accumulated") {
    const auto at = [](const char* formula) {
        return value_at({formula, {"n=3", "v[n]=0..8"}}, {0.25, 0.125, 0.5});
    };  // 2, 1, 4
    CHECK(at("v[0] + 10 * v[n - 2] + 100 * v[-1]") == 412);
    CHECK(at("sum(v) + prod(v) + min(v) + max(v)") == 20);
    CHECK(at("s = cumsum(v); s[1] + mean(s) + sum(v > 1)") == 9);
    CHECK(at("prod(v > 0 ? 10^10 : 1)") == 1e30);
    CHECK(at("max(v - mean(max(v, 3)))") == 4 - 10.0 / 3);
    test::check_contains(test::error_of([&] { at("v + 1"); }), "the result is a vector");
    test::check_contains(test::error_of([&] { at("v[3]"); }), "from 0 to 2");
}

TEST_CASE("sums keep their accuracy over 1e12 samples, and when the mean dwarfs the standard deviation") {
    MomentTree tree;
    for (int i = 0; i < 1'000'000; ++i) tree.add({1'000'000, 1e9 + (i % 2 == 0 ? 0.1 : -0.1), 0});
    CHECK(tree.total().mean == 1e9);
    CHECK(std::sqrt(tree.total().variance()) == doctest::Approx(0.1).epsilon(1e-6));
    const Result result = integrate({"1e9 + x", {"x=0..1"}, {}, Method::plain, 0, false, 100'000}, {});
    CHECK(result.distribution.sd == doctest::Approx(std::sqrt(1.0 / 12)).epsilon(0.01));
}

TEST_CASE("a cancelled run gives the estimate so far") {
    for (const Method method : methods) {
        int reports = 0;
        const runtime::Progress progress([&](double) { return ++reports < (method == Method::plain ? 5 : 40); });
        const Result result = integrate({"exp(x + 2 * y)", {"x=0..1", "y=0..1"}, {}, method, 0, false, {}, 1e-14},
                                        {nullptr, false, progress});
        CHECK(result.stop == Result::Stop::cancelled);
        CHECK(std::abs(result.estimate - (std::exp(1) - 1) * (std::exp(2) - 1) / 2) < 4.5 * result.standard_error);
    }
}

TEST_CASE("an interval reads back exactly, and any damaged variable reads or is refused") {
    test::check_property([](std::int32_t low, std::uint16_t width) {
        const std::vector<double> ends{low / 4.0, low / 4.0 + width + 1};
        RC_ASSERT(parse_variables({{" x = " + std::to_string(ends[0]) + " .. " + std::to_string(ends[1]), ""}})
                      .front()
                      .arguments == ends);
        const std::string text = test::mutated(
            *rc::gen::element<std::string>("z[12]~normal(0,1/2)", "x=-inf..pi", "t~t(3,min(1,2))", "k=2.5", "w=[1,2/3]",
                                           "r[2]~resample([1,2])", "z[5]~bridge(0,1)"));
        const std::string message = test::error_of([&] { parse_variables({{text, ""}}); });
        RC_ASSERT(message == "no error" || message.starts_with("in the variable '"));
    });
}
