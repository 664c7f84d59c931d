// Every kernel against its reference, on sizes that fill no vector or work-group evenly.

#include "diagnostics/check.hpp"
#include "life/census/census.hpp"
#include "life/life.hpp"
#include "mandelbrot/mandelbrot.hpp"
#include "montecarlo/device_values.hpp"
#include "montecarlo/pi.hpp"
#include "montecarlo/study.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::diagnostics {
namespace {

using mandelbrot::Precision;

Check picture_check(const std::string& name, Precision precision, const mandelbrot::Center& center,
                    const mandelbrot::Colouring& colouring, const mandelbrot::Formula& formula = {}) {
    return {name, [=](const Trial& trial) {
                const std::uint32_t shrink = needs_doubles(precision) && !trial.device.info().fp64.is_exact() ? 4 : 1;
                const mandelbrot::View view{trial.tiny ? 7U : 211U / shrink, trial.tiny ? 5U : 131U / shrink, center};
                const auto result = mandelbrot::render({view, trial.tiny ? 40U : 700U, precision, colouring, formula},
                                                       {.colours = true}, trial.execution);
                return Outcome::of(result.report.verification.value());
            }};
}

/// A minibrot of period 29 near i. Its samples need every kind of move.
Check deep_check(const std::string& name, Precision precision) {
    using mandelbrot::Decimal;
    return picture_check(name, precision,
                         {Decimal::read("3.912803314177826225790647632810411e-11", ""),
                          Decimal::read("1.000000000013077897858666070506896", ""),
                          3.894e20,
                          {.rotate = 30}},
                         {.shading = true});
}

Outcome known_counts(const Trial& trial) {
    if (trial.tiny) return {Outcome::Status::skipped, "too large for --tiny"};
    const auto result = mandelbrot::render({{900, 600, mandelbrot::Region{-2.2, 0.8, -1, 1}}, 200, Precision::double_},
                                           {}, trial.execution);
    return Outcome::of(result.report.verification.value(), result.total_iterations, 30'157'528);
}

/// Around a cusp, where orbits take longer than one launch allows.
Outcome resumed_orbits(const Trial& trial) {
    if (trial.tiny) return {Outcome::Status::skipped, "too large for --tiny"};
    const mandelbrot::View view{19, 5, mandelbrot::Center{-0.75, 2e-5, 5e4}};
    return Outcome::of(
        mandelbrot::render({view, 300'000, Precision::single}, {}, trial.execution).report.verification.value());
}

Check pi_check(const std::string& name, const montecarlo::PiRequest& request, std::optional<std::uint64_t> known_hits) {
    return {name, [=](const Trial& trial) {
                montecarlo::PiRequest sized = request;
                if (trial.tiny) sized.samples = 301;
                const auto result = montecarlo::estimate_pi(sized, trial.execution);
                return Outcome::of(result.report.verification.value(), result.hits,
                                   trial.tiny ? result.hits : known_hits.value_or(result.hits));
            }};
}

Check integration_check(const std::string& name, const montecarlo::Request& request, bool has_loop = false) {
    return {name, [=](const Trial& trial) {
                if (has_loop && runtime::cuts_loops_short(trial.device.info()))
                    return Outcome{Outcome::Status::skipped, "the device cuts long loops short, so mc refuses them"};
                montecarlo::Request sized = request;
                const std::uint64_t usual = request.budget ? 3001 : 70'001;
                sized.samples = !trial.tiny ? usual : request.method == montecarlo::Method::vegas ? 1000 : 16;
                return Outcome::of(montecarlo::integrate(sized, trial.execution).report.verification.value());
            }};
}

/// What a GPU does with its sums and values. The chunks are short, so that a simulator can follow.
Outcome folding_and_sorting(const Trial& trial) {
    using namespace montecarlo;
    const Model model = make_model({"x * x", {"x=-1..1"}});
    const PointSource points{4};
    const Batch batch{std::uint64_t{3} * chunk_length, 37, 2};
    const BatchResult expected = make_reference_sampler(model)->run({&points, 1}, batch, {.values = true}).front();
    if (make_device_sampler(model, Method::plain, trial.device)->run({&points, 1}, batch, {.values = true}).front() !=
        expected)
        return {Outcome::Status::failed, "the moments of 37 chunks differ"};
    const std::vector probabilities{0.0, 0.3, 1.0};
    const auto values = trial.device.buffer_of<double>(expected.values);
    const Distribution found = distribution_of(*device_values(trial.device, values, 74, 74), probabilities);
    const Distribution wanted = distribution_of(*host_values(expected.values), probabilities);
    if (found.quantiles != wanted.quantiles || found.histogram != wanted.histogram)
        return {Outcome::Status::failed, "the quantiles or the histogram of 74 values differ"};
    return {Outcome::Status::passed, "equal for 74 samples"};
}

/// `grid` is a suffix in which W and H stand for the soup's sides.
Check soup_check(const std::string& name, const std::string& rule, const std::string& grid) {
    return {name, [=](const Trial& trial) {
                const life::Soup soup{trial.tiny ? 37 : grid.empty() ? 150 : 1021, trial.tiny ? 6 : 146, 0.37, 7};
                std::string text = rule + ":";
                for (const char c : grid)
                    text += c == 'W'   ? std::to_string(soup.width)
                            : c == 'H' ? std::to_string(soup.height)
                                       : std::string(1, c);
                return Outcome::of(
                    life::run({soup, {text}}, {trial.tiny ? 2U : 77U}, trial.execution).verification.value());
            }};
}

/// Tall enough to be cut into slabs on any device, and narrow enough for the reference.
Outcome several_slabs(const Trial& trial) {
    if (trial.tiny) return {Outcome::Status::skipped, "too large for --tiny"};
    const life::Soup soup{33, 300'007, 0.37};
    return Outcome::of(life::run({soup, {}}, {17}, trial.execution).verification.value());
}

Outcome windows(const Trial& trial, const life::Overrides& overrides) {
    const life::Soup soup{trial.tiny ? 37 : 1021, trial.tiny ? 6 : 146, 0.37, 7};
    life::Universe universe({soup, overrides}, trial.execution);
    universe.advance(1);
    for (const unsigned shift : {0U, 2U, 6U}) {
        const life::Window window{{-9, -4}, 23, 11, shift};
        if (universe.window_values(window) != window.values_of(universe.pattern().cells))
            return {Outcome::Status::failed, "blocks of " + std::to_string(1U << shift) + " cells a side differ"};
    }
    return {Outcome::Status::passed, "equal at 3 scales"};
}

Outcome r_pentomino(const Trial& trial) {
    if (trial.tiny) return {Outcome::Status::skipped, "too large for --tiny"};
    life::Pattern pattern{life::Overrides().apply("B3/S23")};
    for (const life::Point cell : {life::Point{1, 0}, {2, 0}, {0, 1}, {1, 1}, {1, 2}}) pattern.cells.set(cell, 1);
    auto result = life::run(pattern, {.generations = 1103}, trial.execution);
    return Outcome::of(result.verification.value(), static_cast<std::uint64_t>(result.universe.count().population),
                       116);
}

/// The counts are apgsearch's. Soup 131 settles in 24 generations. With short loops, a device runs a few soups a
/// second.
Outcome known_census(const Trial& trial) {
    using Known = std::array<std::uint64_t, 3>;
    const auto [first, soups, objects] = trial.tiny                                       ? Known{131, 1, 4}
                                         : runtime::cuts_loops_short(trial.device.info()) ? Known{0, 16, 268}
                                                                                          : Known{0, 200, 4347};
    const auto [tally, report] = life::census::take_census({{"test"}, first, soups}, trial.execution);
    if (tally.left_to_host > tally.soups / 10)
        return {Outcome::Status::failed, "the kernel gave up " + std::to_string(tally.left_to_host) + " of its soups"};
    return Outcome::of(report.verification.value(), tally.total(), objects);
}

}  // namespace

void add_mandelbrot_checks(Checks& checks) {
    checks.push_back(picture_check("mandelbrot: single, smooth", Precision::single, {}, {}));
    checks.push_back(picture_check("mandelbrot: single, classic, supersampled", Precision::single, {-0.16, 1.035, 90},
                                   {"classic", false, 2}));
    checks.push_back({"mandelbrot: single, resumed", resumed_orbits});
    checks.push_back(picture_check("mandelbrot: double, smooth", Precision::double_, {-0.7436438, 0.1318259, 3e4}, {}));
    checks.push_back({"mandelbrot: double, known sum", known_counts});
    checks.push_back(deep_check("mandelbrot: deep, rotated, shaded", Precision::deep));
    checks.push_back(deep_check("mandelbrot: deep-single, rotated, shaded", Precision::deep_single));
    checks.push_back(picture_check("mandelbrot: deep-single, below a float's range", Precision::deep_single,
                                   {0, 1, 1e100}, {.cycle = 40}));
    // One formula with every opcode, since each is a program of its own to build.
    const auto hybrid = mandelbrot::Formula::parse("absx absy sqr rot{20}; negy store sqr mul negx");
    const mandelbrot::Colouring lit{.shading = true, .analytic = true, .slope = {40}};
    checks.push_back(picture_check("mandelbrot: single, a hybrid with distances and slopes", Precision::single,
                                   {0, 0, 1.5}, lit, hybrid));
    checks.push_back(
        picture_check("mandelbrot: deep-single, that hybrid", Precision::deep_single, {0, 0, 1.5}, lit, hybrid));
}

void add_pi_checks(Checks& checks) {
    using montecarlo::Generator;
    checks.push_back(pi_check("pi: Philox, known hits", {2'000'000}, 1'570'568));
    checks.push_back(pi_check("pi: Philox, odd count", {1'000'003, 0x9E3779B97F4A7C15}, std::nullopt));
    checks.push_back(pi_check("pi: xoroshiro, known hits", {32'000, 42, Generator::xoroshiro, 64}, 24'938));
    // Enough points for some to lie so near the circle that the exact path runs.
    checks.push_back(
        pi_check("pi: xoroshiro, uneven streams", {20'000'003, 1, Generator::xoroshiro, 1021}, std::nullopt));
}

void add_integration_checks(Checks& checks) {
    using montecarlo::Method;
    checks.push_back(integration_check("mc: plain, single, a vector",
                                       {"max(cumsum(z)) + z[1]", {"z[3]~normal(0,1)"}, {}, Method::plain, 1, true}));
    checks.push_back(
        integration_check("mc: Sobol, double, correlated",
                          {"a * b", {"a~lognormal(0,1)", "b~normal(1,2)"}, {"a,b=0.6"}, Method::sobol, 2}));
    checks.push_back(
        integration_check("mc: VEGAS, single", {"1 / (0.01 + x * x)", {"x=-1..1"}, {}, Method::vegas, 3, true}));
    checks.push_back(integration_check("mc: a bridge, data and a budget, single",
                                       {.formula = "max(cumsum(z)) + k * sum(x * w)",
                                        .variables = {"z[20]~bridge(0,k)", "w=[1,2]", "x[2]~resample([1,2,5])"},
                                        .seed = 4,
                                        .single_precision = true,
                                        .sweeps = {"k=2"},
                                        .coverage = 0.9,
                                        .budget = true}));
    checks.push_back(integration_check(
        "mc: a path in a loop", {"s = 1; for t in range(4) { s *= 1 + z[t] / 9; } s", {"z[4]~uniform(-1,1)"}}, true));
    checks.push_back({"mc: folding and sorting", folding_and_sorting});
}

void add_life_checks(Checks& checks) {
    checks.push_back(soup_check("life: Conway, torus", "B3/S23", "TW,H"));
    checks.push_back(soup_check("life: Conway, Klein bottle", "B3/S23", "KW,H*+1"));
    checks.push_back(soup_check("life: Conway, cross-surface", "B3/S23", "CW,H"));
    checks.push_back({"life: Conway, several slabs", several_slabs});
    checks.push_back(soup_check("life: Generations, hexagonal, dead edges", "345/2/6H", "PW,H"));
    checks.push_back(soup_check("life: Conway, plane", "B3/S23", ""));
    checks.push_back(soup_check("life: Hensel with B0, plane", "B02-a3ik/S12c4-wz", ""));
    checks.push_back(soup_check("life: a rule tree, shifted torus", "LifeHistory", "TW+5,H"));
    checks.push_back(soup_check("life: a rule tree, plane", "LifeHistory", ""));
    checks.push_back(soup_check("life: Larger than Life, torus", "R3,C3,S6-12,B7-9,NN", "TW,H"));
    checks.push_back({"life: windows onto a grid", [](const Trial& trial) { return windows(trial, {}); }});
    checks.push_back({"life: windows onto the plane", [](const Trial& trial) { return windows(trial, {"B3/S23:"}); }});
    checks.push_back({"life: R-pentomino, known population", r_pentomino});
    checks.push_back({"life: a census, known count", known_census});
}

}  // namespace lockstep::diagnostics
