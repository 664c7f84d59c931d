#include "mandelbrot/deep/accuracy.hpp"
#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/images.hpp"
#include "mandelbrot/locate.hpp"

#include <set>

using namespace lockstep;
using namespace lockstep::mandelbrot;

namespace {

/// The loop of the manual.
template <class Real>
std::uint32_t documented_count(const Formula& formula, Point point, std::uint32_t limit) {
    const Point c = formula.julia ? Point{formula.julia->re.rounded(), formula.julia->im.rounded()} : point;
    Real zr = formula.julia ? static_cast<Real>(point.re) : 0, zi = formula.julia ? static_cast<Real>(point.im) : 0;
    std::uint32_t k = 0;
    for (; k < limit && zr * zr + zi * zi <= 4; ++k) {
        if (formula.name == "burning-ship") std::tie(zr, zi) = std::pair(std::abs(zr), std::abs(zi));
        if (formula.name == "tricorn") zi = -zi;
        Real ar = zr * zr - zi * zi, ai = 2 * zr * zi;
        for (unsigned power = 2; power < formula.power; ++power)
            std::tie(ar, ai) = std::pair(ar * zr - ai * zi, ar * zi + ai * zr);
        zr = (formula.name == "celtic" ? std::abs(ar) : ar) + static_cast<Real>(c.re);
        zi = ai + static_cast<Real>(c.im);
    }
    return k;
}

Formula with_julia(Formula formula, double re, double im) {
    formula.julia = {re, im};
    return formula;
}

/// A deep view with detail and little chaos: each step goes to the sample that escapes soonest of those that lie within
/// half a pixel of the set.
Fractal dive(const Formula& formula, unsigned steps) {
    Fractal fractal{{15, 11, Center{0.01, 0.02, 1}}, 1000, Precision::deep, {.cycle = 9}, formula};
    const Channels channels{.colours = true, .samples = true, .distances = true};
    for (unsigned step = 0; step < steps; ++step) {
        SampleKeeper keeper(fractal, channels);
        render(fractal, channels, {}, [&](const Band& band) { keeper.add(band); });
        const auto& samples = keeper.rendered().samples->samples;
        const auto best = std::ranges::min_element(samples, {}, [](const Sample& sample) {
            return std::tuple(sample.distance.norm() == 0, std::max(sample.distance.norm(), 0.25F), sample.count);
        });
        const auto index = static_cast<std::uint32_t>(best - samples.begin());
        const Lattice lattice(fractal.view);
        auto& center = std::get<Center>(fractal.view.place);
        deep::BigComplex c(400);
        c.set(center.re, center.im);
        const Point offset = lattice.offset(index % 16, index / 16);
        c.add({offset.re, offset.im, lattice.exponent()});
        center = {c.re.to_decimal(100), c.im.to_decimal(100), center.zoom.scaled(2)};
        fractal.iterations = best->count + 200;
    }
    return fractal;
}

/// Whether the centre's orbit comes back to 0 after `period`, and no sooner. After a shift by the minibrot's `size`, z
/// is then about its square root.
bool is_nucleus(const Minibrot& found) {
    const Center center = found.fractal.view.center();
    const double log_size = found.size.log2();
    deep::BigIteration orbit(static_cast<long>(-2 * log_size) + 256, found.fractal.formula);
    orbit.place_at(center.re, center.im);
    const double small = log_size * (found.fractal.formula.degree() - 1) / found.fractal.formula.degree() - 20;
    for (std::uint32_t n = 1; n <= found.period; ++n) {
        orbit.iterate();
        if (orbit.z.rounded().exponent < std::max(small, log_size / 2 - 20)) return n == found.period;
    }
    return false;
}

}  // namespace

TEST_CASE("the reference gives the counts of the manual's loop for every formula, power and Julia set") {
    for (const std::string_view name : Formula::names()) {
        for (unsigned power = 2; power <= Formula::max_power; ++power) {
            for (const Formula& formula :
                 {Formula::named(name, power), with_julia(Formula::named(name, power), -0.4, 0.3)}) {
                INFO(name, " of power ", power);
                Fractal fractal{{17, 13, Center{0, 0, 1.2}}, 60, Precision::single, {}, formula};
                const auto singles = test::image_of(fractal, nullptr).counts;
                fractal.precision = Precision::double_;
                const auto doubles = test::image_of(fractal, nullptr).counts;
                const Lattice lattice(fractal.view);
                std::vector<std::uint32_t> in_singles, in_doubles;
                for (std::uint32_t i = 0; i < 17 * 13; ++i) {
                    in_singles.push_back(documented_count<float>(formula, lattice.point(i % 17, i / 17), 60));
                    in_doubles.push_back(documented_count<double>(formula, lattice.point(i % 17, i / 17), 60));
                }
                CHECK(singles == in_singles);
                CHECK(doubles == in_doubles);
            }
        }
    }
}

TEST_CASE("deep views of other formulas are as close to direct iteration as the manual says") {
    for (const Formula& formula :
         {Formula::named("mandelbrot", 3), Formula::named("burning-ship"), Formula::named("tricorn"),
          Formula::named("celtic", 4), Formula::parse("sqr; absx absy sqr; store sqr mul"),
          Formula::parse("sqr; sqr rot{-1}"), with_julia({}, -0.8, 0.156),
          with_julia(Formula::named("burning-ship"), -0.6, -0.7)}) {
        const Fractal fractal = dive(formula, 45);
        for (const Precision precision : {Precision::deep, Precision::deep_single}) {
            INFO(formula.text(), " of power ", formula.power, " in ", to_string(precision));
            const Lattice lattice(fractal.view);
            OrbitCache cache;
            const Scene scene = SceneMaker(formula, lattice, cache).make(lattice, *fractal.iterations, precision, {});
            const Accuracy accuracy = deep::measure_accuracy(scene, 60, {});
            const auto counts = test::image_of(fractal, nullptr).counts;
            CHECK(std::set(counts.begin(), counts.end()).size() > 3);
            CHECK(accuracy.stable >= 15);
            CHECK(accuracy.equal >= (precision == Precision::deep ? 0.99 : 0.9) * accuracy.stable);
        }
    }
}

TEST_CASE("ordinary views are drawn in single precision") {
    for (const Formula& formula : {Formula::named("mandelbrot", 16), Formula::named("burning-ship"),
                                   with_julia({}, -0.8, 0.156), with_julia({}, -1, 0), with_julia({}, 0, 1),
                                   with_julia({}, -0.75, 0), with_julia(Formula::named("mandelbrot", 3), 0.4, 0.1)}) {
        const Fractal fractal{{1920, 1080, Center{0, 0, 1.3}}, {}, {}, {}, formula};
        CHECK(cheapest_precision(fractal, Lattice(fractal.view)) == Precision::single);
    }
}

TEST_CASE("devices equal the reference on other formulas, with distances and slopes") {
    const auto check = [](Fractal fractal, Precision precision, runtime::Shape shape, bool analytic) {
        INFO(fractal.formula.text(), " in ", to_string(precision));
        fractal.view.width = 37;
        fractal.view.height = 21;
        fractal.precision = precision;
        fractal.colouring = {.shading = true, .analytic = analytic, .slope = {60}};
        const Channels channels{.colours = true, .fractions = true, .samples = true};
        const Result result = render(fractal, channels, {&test::device(shape), true});
        CHECK(result.report.verification.value().difference == "");
    };
    const auto whole = [](const Formula& formula) { return Fractal{{1, 1, Center{0, 0, 1.2}}, 300, {}, {}, formula}; };
    check(whole(Formula::named("burning-ship")), Precision::double_, runtime::Shape::cpu, false);
    check(whole(with_julia(Formula::named("celtic", 5), -0.4, 0.3)), Precision::single, runtime::Shape::gpu, true);
    check(dive(Formula::named("burning-ship"), 45), Precision::deep, runtime::Shape::cpu, false);
    check(dive(with_julia(Formula::named("mandelbrot", 3), 0.4, 0.1), 45), Precision::deep, runtime::Shape::gpu, true);
}

TEST_CASE("the distance estimate is within Koebe's factor of 4 of the way to the set's tip") {
    const Fractal fractal{{4, 2, Center{-2.01, 0, 2000}}, 100, Precision::double_};
    const Channels channels{.colours = true, .samples = true, .distances = true};
    SampleKeeper keeper(fractal, channels);
    render(fractal, channels, {}, [&](const Band& band) { keeper.add(band); });
    const auto [right, down] = keeper.rendered().samples->at(2, 1).distance;
    CHECK(-right > 10 / 4.0);  // pixels are 0.001 wide
    CHECK(-right < 10 * 4.0);
    CHECK(down == 0);
}

TEST_CASE("locate finds the known minibrot of period 3") {
    const Minibrot found = locate({{16, 9, Center{-1.75, 0, 50}}}, {}, {});
    CHECK(found.period == 3);
    CHECK(found.fractal.view.center().re.text().starts_with("-1.7548776662466927600"));
    CHECK(found.fractal.view.center().im.rounded() == 0);
    CHECK(found.size.rounded() == doctest::Approx(0.019).epsilon(0.01));
}

TEST_CASE("locate finds the lowest period where the centre does not lead to it") {
    // The periods are from Newton's method for every period, at each point of a fine grid.
    for (const auto& [center, period] : {std::pair(Center{-0.75, 0, 20}, 32U),
                                         {Center{0.26, 0, 100}, 15U},
                                         {Center{0.26, 0.001, 100}, 14U},
                                         {Center{-0.0386, 0.66, 210}, 20U},
                                         {Center{-0.5229, 0.5242, 81}, 16U}}) {
        const Minibrot found = locate({{1920, 1080, center}}, {.accepts_bulbs = true}, {});
        CHECK(found.period == period);
        CHECK(is_nucleus(found));
    }
}

TEST_CASE("locate finds a small minibrot in a corner of the view, also by its period") {
    io::InputFile file(LOCKSTEP_TEST_DATA "/field/spiral.kfr");
    const Fractal spiral = read_location(file).fractal;
    for (const Search& search : {Search(), Search{154}}) {
        const Minibrot found = locate(spiral, search, {});
        CHECK(found.period == 154);
        CHECK(found.fractal.view.center().re.text().starts_with("0.25498890881456"));
        CHECK(found.fractal.view.center().im.text().starts_with("-0.000566131782138"));
        CHECK(is_nucleus(found));
    }
}

TEST_CASE("locate finds a minibrot again from any view that holds it, unless there is a lower period") {
    for (const Formula& formula : {Formula(), Formula::named("mandelbrot", 5), Formula::named("tricorn")}) {
        Fractal start = dive(formula, 9);
        const Minibrot known = locate(start, {}, {});
        const Center nucleus = known.fractal.view.center();
        const double zoom = start.view.center().zoom.rounded();
        for (const Point corner : {Point{2.7, 1.99}, {-2.7, 1.99}, {0.1, -1.99}}) {
            start.view.place =
                Center{nucleus.re.rounded() + corner.re / zoom, nucleus.im.rounded() + corner.im / zoom, zoom};
            CHECK(locate(start, {}, {}).period <= known.period);
        }
    }
}

TEST_CASE("a given period's nucleus is found from within a bulb whose period divides it") {
    const Minibrot found = locate({{16, 9, Center{-1.75, 0, 1e4}}}, {6}, {});
    CHECK(found.fractal.view.center().re.text().starts_with("-1.7728929033816"));
}

TEST_CASE("a minibrot on the Burning Ship's axis has one size from any start") {
    io::InputFile file(LOCKSTEP_TEST_DATA "/field/ship-on-axis.kfr");
    Fractal ship = read_location(file).fractal;
    const Minibrot first = locate(ship, {}, {});
    // Along the real axis the ship is the Mandelbrot set.
    CHECK(first.size == locate({{16, 9, Center{-1.75, 0, 50}}}, {}, {}).size);
    for (const double im : {0.01, -0.01}) {
        ship.view.place = Center{-1.755, im, 100};
        CHECK(locate(ship, {}, {}).fractal == first.fractal);
    }
}

TEST_CASE("a nucleus past a zoom of 1e1000 has its period in MPFR, and can be reached part of the way") {
    const Fractal start{{16, 9, Center{0, 1, Decimal::read("1e600", "")}}};
    const Minibrot found = locate(start, {}, {});
    const double depth = found.fractal.view.center().zoom.log2();
    CHECK(depth > 3400);
    CHECK(is_nucleus(found));
    CHECK(locate(start, {.depth = 0.75}, {}).fractal.view.center().zoom.log2() == doctest::Approx(0.75 * depth));
}

TEST_CASE("a nucleus of a period past 10,000 has it in MPFR") {
    const Minibrot found = locate({{16, 9, Center{-0.75, 2.5e-4, 1e8}}}, {}, {});
    CHECK(found.period == 12'566);  // the centre leads only to 12,569
    CHECK(is_nucleus(found));
}

TEST_CASE("a located minibrot of any formula lies as the whole set does") {
    for (const Formula& formula : {Formula(), Formula::named("mandelbrot", 3), Formula::named("burning-ship")}) {
        INFO(formula.text(), " of power ", formula.power);
        Fractal start = dive(formula, 15);
        if (formula.name == "burning-ship") start.view.place = Center{1, -1, 1e9};
        Minibrot found = locate(start, {}, {});
        CHECK(is_nucleus(found));
        found.fractal.view.width = found.fractal.view.height = 40;
        const auto small = test::image_of(found.fractal, nullptr).counts;
        const auto large = test::image_of({{40, 40, Center{0, 0, 1}}, 300, {}, {}, formula}, nullptr).counts;
        unsigned both = 0, either = 0;
        for (std::size_t i = 0; i < small.size(); ++i) {
            both += small[i] == found.fractal.iterations && large[i] == 300 ? 1 : 0;
            either += small[i] == found.fractal.iterations || large[i] == 300 ? 1 : 0;
        }
        CHECK(both > (formula.is_conformal() ? 0.8 : 0.4) * either);  // a folded one may turn before it folds
    }
}

TEST_CASE("locate says when there is nothing to find, and can be cancelled") {
    test::check_contains(test::error_of([] {
                             locate({{16, 9, Center{1, 1, 100}}}, {}, {});
                         }),
                         "no minibrot in the view");
    test::check_contains(test::error_of([] {
                             locate({{16, 9, Center{1, 1, 1e9}}}, {99}, {});
                         }),
                         "no nucleus of period 99");
    const Fractal slow{{16, 9, Center{0, 1, Decimal::read("1e40000", "")}}};
    CHECK_THROWS_AS(locate(slow, {}, runtime::Progress([](double) { return false; })), Cancelled);
}
