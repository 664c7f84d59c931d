#include "montecarlo/formats/model_file.hpp"
#include "montecarlo/study.hpp"
#include "montecarlo/sweep.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>

using namespace lockstep;
using namespace lockstep::montecarlo;

namespace {

const bool sanitized = std::getenv("LOCKSTEP_SANITIZED") != nullptr;

double first_output_at(const Request& request, const std::vector<double>& point) {
    const Model model = make_model(request);
    return Model::Evaluator(model, model.integrand())(point);
}

std::string refusal_of(const std::string& model) {
    return test::error_of(
        [&] { compile_request({.model = parse_model(model, "m.toml")}, [](const auto&) { return "1\n2\n"; }); });
}

/// Counts how often 95% intervals hold the truth.
struct Hits {
    int covered = 0, runs = 0;

    void add(double estimate, double error, double truth) {
        covered += std::abs(estimate - truth) <= student_factor(32) * error ? 1 : 0;
        ++runs;
    }
    [[nodiscard]] double share() const { return static_cast<double>(covered) / runs; }
};

/// All that a study found, to compare bit for bit.
std::vector<double> figures_of(const Study& study) {
    std::vector<double> all;
    for (const Row& row : study.rows) {
        all.insert(all.end(), row.correlation.begin(), row.correlation.end());
        for (const Result& result : row.outputs) {
            const Coverage& coverage = result.coverage.value();
            all.insert(all.end(), {result.estimate, result.standard_error, coverage.equal_tails[0],
                                   coverage.shortest[1], coverage.errors.sd});
        }
    }
    return all;
}

const std::string every_feature = R"x(version = 1
[constants]
k = 2
w = [1, 0.5, "1/4"]
v = ["k", 1, 0]
[inputs]
"z[3]" = "bridge(0, 1/k)"
a = "resample([1, 2, 4])"
b = "arcsine(0, k)"
[correlations]
"a,b" = 0.5
[intermediates]
path = "cumsum(z)"
[outputs]
x = """
s = 0.0;
for t in range(3) { s += w[t] * z[t] * v[t] + path[t]; }
s + a"""
y = "x * b + z[int(a) - 2]"
)x";

}  // namespace

TEST_CASE("a model with paths, data, a sweep and a coverage has the reference's bits in both shapes") {
    const CompiledRequest compiled = compile_request({.seed = 3,
                                                      .samples = 5000,
                                                      .model = parse_model(every_feature, "m.toml"),
                                                      .sweeps = {"k=2,3"},
                                                      .coverage = 0.9});
    const std::vector<double> expected = figures_of(run_study(compiled, {}));
    CHECK(expected.size() == 2 * (4 + 2 * 5));
    for (const auto shape : test::both_shapes) {
        const Study study = run_study(compiled, {&test::device(shape), true});
        CHECK(figures_of(study) == expected);
        CHECK(study.report.verification.value().passed());
    }
}

TEST_CASE("a loop indexes a vector, from the end too, and an index beyond it is refused or NaN") {
    const auto at = [](const char* formula) {
        return first_output_at({formula, {"n=3", "v[n]=0..8", "w=[1,10,100]"}}, {0.25, 0.125, 0.5});
    };  // 2, 1, 4
    CHECK(at("s = 0; for t in range(n) { s += w[t] * v[t]; } s") == 412);
    CHECK(at("s = 0; for t in range(n) { s += w[t] * v[-1 - t]; } s") == 214);
    CHECK(at("c = cumsum(v); s = 0; for t in range(n) { if t > 0 { s += c[t - 1] * w[t]; } } s") == 320);
    CHECK(at("s = 0; for t in range(9) { if t == n { break; } s += v[t]; } s") == 7);
    CHECK(at("w[int(v[0])] + choose(int(v[2]), v[0], v[1], v[2])") == 104);
    CHECK(std::isnan(at("w[int(v[2])]")));
    test::check_contains(test::error_of([&] { at("s = 0; for t in range(n) { s += v[t + 1]; } s"); }),
                         "the loop reaches v[3]");
    test::check_contains(test::error_of([&] { at("w[v[0]]"); }), "write int(...)");
}

TEST_CASE("a bridge of any length is an orthogonal map of normal numbers, whose first fixes the sum") {
    const double one_sd = std::erfc(-std::sqrt(0.5)) / 2;
    for (const std::size_t length : {1, 2, 7, 22, 37}) {
        const std::string variable = "z[" + std::to_string(length) + "]~bridge(0,1)";
        const std::size_t coarse = make_model({"z[0]", {variable}}).inputs().coarse_splits();
        std::vector zero(length, 0.5);  // the point at which all the normal numbers are 0
        for (std::size_t radius = coarse; radius < length; radius += 2) zero[radius] = 1;
        std::vector points(length, zero);  // and those at which one is 1, or a pair is two sides of a right angle
        for (std::size_t i = 0; i < coarse; ++i) points[i][i] = one_sd;
        for (std::size_t i = coarse; i < length; ++i) {
            const std::size_t second = (i - coarse) % 2;
            points[i][i - second] = std::exp(-0.5);
            points[i][i - second + 1] = second == 0 ? 0.74 : 0.99;
        }
        std::vector<std::vector<double>> columns(length);
        for (std::size_t i = 0; i < length; ++i) {
            const Model model = make_model({"z[" + std::to_string(i) + "]", {variable}});
            Model::Evaluator element(model, model.integrand());
            for (std::size_t dimension = 0; dimension < length; ++dimension)
                columns[dimension].push_back(element(points[dimension]));
        }
        for (std::size_t i = 0; i < length; ++i) {
            CHECK(columns[0][i] == doctest::Approx(1 / std::sqrt(length)));
            for (std::size_t j = 0; j < length; ++j)
                CHECK(std::abs(std::inner_product(columns[i].begin(), columns[i].end(), columns[j].begin(),
                                                  i == j ? -1.0 : 0.0)) < 1e-10);
        }
    }
}

TEST_CASE("the scale of an infinite interval is found, for each variable on its own") {
    const std::vector<Request> integrals_of_one{
        {"4*r^2/a^3*exp(-2*r/a)", {"a=5.29e-11", "r=0..inf"}},
        {"exp(-t/tau)/tau", {"tau=1e9", "t=0..inf"}},
        {"exp(-(x/s)^2) / s / sqrt(pi)", {"s=3e-25", "x=-inf..inf"}},
        {"1e12 / x^2", {"x=-inf..-1e12"}},
        {"exp(-x/1e-9 - y/1e9) * 2 * u", {"x=0..inf", "u=0..1", "y=0..inf"}},
        {"exp(-sum(v)/1e6) / 1e18", {"v[3]=0..inf"}},
        {"15 / pi^4 * k^4 * f^3 / (exp(k * f) - 1)", {"k=1.6e-13", "f=0..inf"}}};
    for (Request request : integrals_of_one) {
        request.samples = 16'384;
        const Result result = integrate(request, {});
        INFO(request.formula, " gives ", result.estimate);
        CHECK(std::abs(result.estimate - 1) < 4.5 * result.standard_error);
        CHECK(result.standard_error < 0.005);
        for (const std::string& warning : result.report.warnings) CHECK(warning.find("scale") == std::string::npos);
    }
}

TEST_CASE("what would make a figure wrong is refused") {
    const auto refusal = [](Request request) {
        request.samples = 65'536;
        return test::error_of([&] { integrate(request, {}); });
    };
    test::check_contains(refusal({"0.7*exp(-t/a)/a + 0.3*exp(-t)", {"a=1e-9", "t=0..inf"}}), "split the infinite");
    test::check_contains(refusal({"exp(-x^2) + exp(-(x + 1e4)^2)", {"x=-inf..inf"}}), "peak near x = -10000");
    test::check_contains(refusal({"exp(-x^2) + exp(-(2*x - 1e5)^2)", {"x=-inf..inf"}}), "peak near x = 50000");
    CHECK(test::error_of([] {
              run_study(compile_request(
                            {.formula = "a*exp(-x)", .variables = {"x=0..inf"}, .samples = 4096, .sweeps = {"a=0,1"}}),
                        {});
          }) == "no error");
    test::check_contains(refusal({"exp(-(x - 1e5)^2 - (y - 1e5)^2)", {"x=0..inf", "y=0..inf"}}), "0 at every sample");
    for (const char* const variable : {"x=1e15..inf", "x=1e15..1e15+4", "x~normal(1e15,1)"})
        test::check_contains(refusal({"exp(-abs(x - 1e15))", {variable}}), "steps of 0.125");
    Request fine{.formula = "f * (1 + e)", .variables = {"f=429228004229873", "e~normal(0,1e-13)"}, .coverage = 0.95};
    CHECK(refusal(fine) == "no error");
    fine.variables[1] = "e~normal(0,1e-16)";
    test::check_contains(refusal(fine), "a few roundings");
}

TEST_CASE("the error includes the bias of a variable that is rounded") {
    for (const char* const text : {"a=1e15", "a=1e13", "a=1e11"}) {
        const Result result = integrate({"exp(-(x - a))", {text, "x=a..a+1000"}}, {&test::device()});
        INFO(text, " gives ", result.estimate, " +- ", result.standard_error);
        CHECK(std::abs(result.estimate - 1) < 3 * result.standard_error);
        CHECK(result.standard_error < 0.01);
    }
}

TEST_CASE("a tolerance does not skip the cheap samples that meet a rare event") {
    for (const Method method : {Method::sobol, Method::plain}) {
        const Result result = integrate({.formula = "x + 1e6*(u<1e-5)",
                                         .variables = {"x~uniform(0,1)", "u~uniform(0,1)"},
                                         .method = method,
                                         .relative_tolerance = method == Method::sobol ? 1e-2 : 0.1},
                                        {&test::device()});
        CHECK(result.estimate == doctest::Approx(10.5).epsilon(method == Method::sobol ? 0.02 : 0.2));
    }
}

TEST_CASE("the error of an interval's end holds the truth where one input decides the value" *
          doctest::skip(sanitized)) {
    Request request{.formula = "a", .variables = {"a~normal(1,0.1)"}, .samples = 32'768, .coverage = 0.95};
    Hits hits;
    for (; request.seed < 150; ++request.seed) {
        const Coverage found = integrate(request, {}).coverage.value();
        hits.add(found.equal_tails[0], found.errors.equal_tails[0], 1 - 0.1959964);
        hits.add(found.equal_tails[1], found.errors.equal_tails[1], 1 + 0.1959964);
    }
    CHECK(hits.share() >= 0.9);
}

TEST_CASE("a sweep through zero meets it exactly") {
    const Sweep sweep({"k=-0.1..0.2:31"});
    CHECK(sweep.row(10) == std::vector{0.0});
    CHECK(sweep.row(11) == std::vector{0.01});
}

TEST_CASE("the errors of a coverage hold the truth for most seeds" * doctest::skip(sanitized)) {
    // The sum of two uniform numbers, whose shortest interval has equal tails.
    const double low = std::sqrt(0.1);
    for (const Method method : {Method::plain, Method::sobol}) {
        Request request{.formula = "x + y",
                        .variables = {"x=0..1", "y=0..1"},
                        .method = method,
                        .samples = 32'768,
                        .coverage = 0.9};
        Hits sd, equal_tails, shortest;
        for (; request.seed < 150; ++request.seed) {
            const Result result = integrate(request, {});
            const Coverage& found = result.coverage.value();
            REQUIRE(found.errors.sd < (method == Method::plain ? 2.5e-3 : 1e-4));
            sd.add(result.distribution.sd, found.errors.sd, std::sqrt(1.0 / 6));
            for (const std::size_t end : {0, 1}) {
                equal_tails.add(found.equal_tails.at(end), found.errors.equal_tails.at(end), end == 0 ? low : 2 - low);
                shortest.add(found.shortest.at(end), found.errors.shortest.at(end), end == 0 ? low : 2 - low);
            }
        }
        INFO(to_string(method), ": ", sd.share(), ", ", equal_tails.share(), ", ", shortest.share());
        CHECK(sd.share() >= 0.9);
        for (const Hits& hits : {equal_tails, shortest}) CHECK((hits.share() >= 0.9 && hits.share() < 0.995));
    }
}

TEST_CASE("coverage intervals end exactly on values that recur, and take one of two shortest") {
    const auto of = [](const char* formula, const char* variable) {
        return integrate({.formula = formula, .variables = {variable}, .samples = 32'768, .coverage = 0.9}, {})
            .coverage.value();
    };
    CHECK(of("x", "x~resample([1,2,2,3,7])").equal_tails == Coverage::Ends{1, 7});
    CHECK(of("x", "x~bernoulli(0.07)").shortest == Coverage::Ends{0, 0});
    CHECK(of("x * 0 + 5", "x=0..1").shortest == Coverage::Ends{5, 5});
    const auto [low, high] = of("x", "x~arcsine(-1,1)").shortest;
    CHECK(high - low == doctest::Approx(1 + std::cos(0.1 * std::numbers::pi)).epsilon(1e-3));
}

TEST_CASE("the numerical tolerance is half a unit of the uncertainty's last digit, after rounding") {
    CHECK(numerical_tolerance(0.00035, 2) == 0.000005);  // the examples of JCGM 101, 7.9.2
    CHECK(numerical_tolerance(0.00035, 1) == 0.00005);
    CHECK(numerical_tolerance(2, 1) == 0.5);
    CHECK(numerical_tolerance(0.0996, 2) == 0.005);
}

TEST_CASE("the errors of Sobol' indices hold the truth for most seeds" * doctest::skip(sanitized)) {
    // Of a variance of 13/9, x alone causes 1/3, and y alone 1.
    Request request{.formula = "x * y + sqrt(3) * y + x + 1e6",
                    .variables = {"x~uniform(-1,1)", "y~uniform(-1,1)"},
                    .samples = 2048,
                    .budget = true};
    Hits first_order, total;
    for (; request.seed < 200; ++request.seed) {
        const Result result = integrate(request, {});
        for (double alone = 3; const SobolIndex& index : result.budget) {
            first_order.add(index.first_order, index.first_order_error, alone / 13);
            total.add(index.total, index.total_error, (alone + 1) / 13);
            alone = 9;
        }
    }
    INFO(first_order.share(), ", ", total.share());
    for (const Hits& hits : {first_order, total})
        CHECK((hits.runs == 400 && hits.share() >= 0.9 && hits.share() < 0.995));
}

TEST_CASE("each row of a sweep is the run with that constant, wherever the constant is used") {
    Request request{"k2 * x + y * b + t",
                    {"k=1", "k2=k^2", "x=0..k", "y~triangular(0,1,2*k)", "b~bernoulli(1/k)", "t~t(9,k,k)"}};
    request.samples = 2000;
    request.sweeps = {"k=2..3:3"};
    const Study study = run_study(compile_request(request), {});
    REQUIRE(study.rows.size() == 3);
    request.sweeps = {};
    for (const Row& row : study.rows) {
        request.variables[0] = "k=" + std::to_string(row.constants.at(0));
        const Result alone = integrate(request, {});
        CHECK((row.outputs[0].estimate == alone.estimate &&
               row.outputs[0].distribution.quantiles == alone.distribution.quantiles));
    }
    CHECK(Sweep({"a=1,2", "b=0..1:11"}).row(14) == std::vector{2.0, 0.3});
}

TEST_CASE("a model's errors give the line") {
    const std::string start = "[inputs]\na = \"normal(0, 1)\"\nb = \"0..1\"\n", end = "[outputs]\ny = \"a\"\n";
    for (const auto& [model, message] : std::vector<std::pair<std::string, std::string>>{
             {start + "c = normal(0, 1)\n" + end, "m.toml:4:"},
             {start + "c = \"normal(0, -1)\"\n" + end, "m.toml:4: in the variable 'c~normal(0, -1)'"},
             {start + "c = true\n" + end, "m.toml:4: c must be a distribution"},
             {start + "\"c=1\" = \"0..1\"\n" + end, "m.toml:4: 'c=1' cannot be a name"},
             {start + "[input]\n" + end, "m.toml:4: 'input' is not a part of a model"},
             {start + "[correlations]\na.q = 0.5\n" + end, "m.toml:5: in the correlation 'a,q=0.5'"},
             {start + "[outputs]\ny = \"\"\"\nq = a;\nq + c\n\"\"\"\n", "m.toml:7: in y, line 2, column 5"},
             {start + "[outputs]\ny = \"x\"\nx = \"a\"\n", "m.toml:5: in y, column 1"},
             {start + "[outputs]\nb = \"a\"\n", "m.toml:5: b is a formula here"},
             {start + "\"z[2]\" = \"0..1\"\n[outputs]\ny = \"z\"\n", "m.toml:6: in y, column 1"},
             {start, "the model has no output"},
             {"version = 2\n" + start + end, "m.toml:1: this Lockstep reads only models with version = 1"}})
        test::check_contains(refusal_of(model), message);
}

TEST_CASE("a model reads the same however it was saved, and any damaged one reads or is refused with its name") {
    const std::vector point(5, 0.3);
    const double expected = first_output_at({.model = parse_model(every_feature, "m.toml")}, point);
    test::check_property([&](bool mark, bool returns, bool capitals, bool spaces) {
        std::string text = mark ? "\xef\xbb\xbf" : "";
        for (const char c : every_feature) {
            if (c == '\n') text += std::string(spaces ? " \t" : "") + (returns ? "\r\n\r" : "");
            text += capitals && text.ends_with("\n[") ? static_cast<char>(std::toupper(c)) : c;
        }
        RC_ASSERT(first_output_at({.model = parse_model(text, "m.toml")}, point) == expected);
        const std::string message = refusal_of(test::mutated(every_feature));
        RC_ASSERT(message == "no error" || message.starts_with("m.toml:"));
        const std::string refusal =
            test::error_of([] { Sweep({test::mutated(*rc::gen::element<std::string>("k=1,2.5", "k=0..1:5"))}); });
        RC_ASSERT(refusal == "no error" || refusal.starts_with("in the sweep '"));
    });
}
