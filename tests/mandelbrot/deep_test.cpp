#include "mandelbrot/big_float.hpp"
#include "mandelbrot/deep/accuracy.hpp"
#include "mandelbrot/images.hpp"

#include <numeric>
#include <set>

using namespace lockstep;
using namespace lockstep::mandelbrot;
using test::image_of;
using test::minibrot;

namespace {

Decimal number(std::string_view text) {
    return Decimal::read(text, "a number");
}

Fractal at(std::string_view re, std::string_view im, std::string_view zoom, std::uint32_t limit) {
    return {{1, 1, Center{number(re), number(im), number(zoom)}}, limit};
}

/// Moves the centre to the right by a share of the view's height.
Fractal shifted(Fractal fractal, double heights) {
    auto& center = std::get<Center>(fractal.view.place);
    BigFloat re(4000, center.zoom);
    mpfr_d_div(re, 4 * heights, re, MPFR_RNDN);
    mpfr_add(re, re, BigFloat(4000, center.re), MPFR_RNDN);
    center.re = re.to_decimal(600);
    return fractal;
}

/// Devices equal the reference, and that is as close to direct iteration as the manual says.
void check_place(Fractal fractal) {
    fractal.view.width = 23;
    fractal.view.height = 14;
    fractal.colouring.shading = true;
    constexpr Channels all{.colours = true, .fractions = true};
    for (const Precision precision : {Precision::deep, Precision::deep_single}) {
        INFO(to_string(precision), " at a zoom of ", fractal.view.center().zoom.text());
        fractal.precision = precision;
        const test::Image expected = image_of(fractal, nullptr, all);
        CHECK(std::set(expected.counts.begin(), expected.counts.end()).size() > 3);
        for (const auto shape : test::both_shapes) CHECK(image_of(fractal, &test::device(shape), all) == expected);

        const Lattice lattice(fractal.view);
        OrbitCache cache;
        const Scene scene =
            SceneMaker(fractal.formula, lattice, cache).make(lattice, fractal.iterations.value(), precision, {});
        const Accuracy accuracy = deep::measure_accuracy(scene, 60, {});
        CHECK(accuracy.stable >= 20);
        CHECK(accuracy.equal >= (precision == Precision::deep ? 0.99 : 0.9) * accuracy.stable);
    }
}

}  // namespace

TEST_CASE("minibrots are right, also where floats and doubles underflow") {
    for (const char* name : {"small", "below-floats", "below-doubles"}) check_place(minibrot(name));
}

TEST_CASE("a reference that lies beside the minibrot, and escapes before most samples, serves as well") {
    check_place(shifted(minibrot("small"), 0.6));
    check_place(shifted(minibrot("below-doubles"), 0.6));
    check_place(at("1", "0", "1", 200));  // it escapes in three iterations
}

TEST_CASE("the real axis is right, and so is its tip, where every orbit runs along |z| = 2") {
    check_place(minibrot("on-the-axis"));
    check_place(at("-2", "0", "1e30", 300));
    check_place(at("-2", "0", "1e400", 1500));
    check_place(at("-1.5436890126920763615708559718017479865252032976509839", "0", "1e40", 1000));
}

TEST_CASE("nothing changes across the depths at which differences leave the range of plain numbers") {
    for (const char* zoom : {"1e7", "1e10", "1e36", "1e46", "1e74", "1e77", "1e154", "1e307", "1e325"})
        check_place(at("0", "1", zoom, 1200));
}

TEST_CASE("a zoom of 1e5000 is right") {
    Fractal fractal = at("0", "1", "1e5000", 20'000);
    fractal.view.width = fractal.view.height = 3;
    const Result result = render(fractal, {}, {&test::device(), true});
    CHECK(result.report.verification.value().passed());
    CHECK(result.accuracy.value().stable >= 4);
    CHECK(result.accuracy.value().equal == result.accuracy.value().stable);
}

TEST_CASE("rotated and stretched views, and supersampled ones of several bands, equal the reference") {
    Fractal fractal = minibrot("small");
    std::get<Center>(fractal.view.place).transform = {true, 33, 70, 1.5};
    check_place(fractal);

    fractal = at("0", "1", "1e20", 90);
    fractal.view.width = 401;
    fractal.view.height = 173;
    fractal.colouring = {.supersample = 2, .shading = true};
    for (const auto shape : test::both_shapes)
        CHECK(render(fractal, {.colours = true}, {&test::device(shape), true}).report.verification.value().passed());
}

TEST_CASE("the inside of a minibrot takes no longer with a limit of two billion") {
    Fractal fractal = minibrot("below-floats");
    auto& center = std::get<Center>(fractal.view.place);
    fractal = {{9, 7, Center{center.re, center.im, center.zoom.scaled(5)}}, Fractal::max_iterations};
    for (const Precision precision : {Precision::deep, Precision::deep_single}) {
        fractal.precision = precision;
        for (const auto shape : test::both_shapes) CHECK(render(fractal, {}, {&test::device(shape)}).inside == 9 * 7);
    }
}

TEST_CASE("the work of a deep pixel leaves out the iterations that approximation and cycle detection save") {
    Fractal fractal = minibrot("below-doubles");
    fractal = {{15, 9, fractal.view.place}, 1'000'000};
    const auto counts = image_of(fractal, &test::device()).counts;
    Fractal shallow = at("1", "0", "1", 200);  // nothing is saved round an orbit that escapes in three iterations
    shallow.view.width = shallow.view.height = 2;
    shallow.precision = Precision::deep;
    for (const auto shape : test::both_shapes) {
        const auto work = image_of(fractal, &test::device(shape), {.work = true}).counts;
        CHECK(work[4 * 15 + 7] < 100'000);
        CHECK(counts[4 * 15 + 7] == 1'000'000);
        CHECK(std::ranges::equal(work, counts, [](auto steps, auto count) { return steps > 0 && steps < count; }));
        CHECK(image_of(shallow, &test::device(shape), {.work = true}).counts[0] ==
              image_of(shallow, nullptr).counts[0]);
    }
}

TEST_CASE("no seam shows where auto changes precision") {
    const auto share_equal = [](const char* zoom, Precision other) {
        Fractal fractal = at("0", "1", zoom, 500);
        fractal.view.width = fractal.view.height = 64;
        const auto chosen = image_of(fractal, &test::device()).counts;
        fractal.precision = other;
        const auto counts = image_of(fractal, &test::device()).counts;
        return std::inner_product(chosen.begin(), chosen.end(), counts.begin(), 0.0, std::plus(), std::equal_to()) /
               (64 * 64);
    };
    CHECK(share_equal("2000", Precision::double_) > 0.98);
    CHECK(share_equal("1e12", Precision::deep) > 0.98);
}

TEST_CASE("a cached orbit changes no result") {
    Fractal fractal = minibrot("small");
    fractal.view.width = fractal.view.height = 20;
    OrbitCache cache;
    for (const std::uint32_t limit : {900U, 100U, 2000U}) {
        fractal.iterations = limit;
        CHECK(image_of(fractal, &test::device(), {}, &cache) == image_of(fractal, &test::device()));
    }
}

TEST_CASE("a compressed orbit keeps few waypoints, and gives the whole one's counts on every device") {
    Fractal fractal = minibrot("below-doubles");
    fractal.view.width = 23;
    fractal.view.height = 14;
    const auto whole = image_of(fractal, nullptr).counts;
    OrbitCache cache{.compress_after = 100};
    const auto counts = image_of(fractal, nullptr, {}, &cache).counts;
    const auto& tables = *std::get<SharedTables<double>>(cache.kept->tables);
    CHECK(tables.is_compressed());
    CHECK(tables.plain.size() < tables.last(0) / 4);
    CHECK(std::inner_product(whole.begin(), whole.end(), counts.begin(), 0, std::plus(), std::equal_to()) >
          0.95 * 23 * 14);
    CHECK(image_of(fractal, &test::device(), {}, &cache).counts == counts);
}

TEST_CASE("the automatic limit does not depend on the size, and a higher one changes next to nothing") {
    Fractal fractal = minibrot("below-floats");
    fractal = {{64, 36, fractal.view.place}};
    const Result automatic = render(fractal, {}, {&test::device()});
    CHECK(render({{32, 18, fractal.view.place}}, {}, {&test::device()}).iterations == automatic.iterations);
    fractal.iterations = 16 * automatic.iterations;
    CHECK(automatic.inside - render(fractal, {}, {&test::device()}).inside < 64 * 36 / 100);
}

TEST_CASE("a long reference orbit reports progress, and can be cancelled") {
    const Fractal fractal = at("-1.9", "0", "1e90000", 40'000'000);
    int reports = 0;
    CHECK_THROWS_AS(render(fractal, {}, {nullptr, false, runtime::Progress([&](double) { return ++reports < 3; })}),
                    Cancelled);
}

TEST_CASE("the accuracy check notices the orbit of another place") {
    const Fractal fractal = minibrot("small");
    const Lattice right(View{16, 9, fractal.view.place}), wrong(View{16, 9, shifted(fractal, 0.5).view.place});
    OrbitCache cache;
    Scene scene = SceneMaker({}, wrong, cache).make(wrong, fractal.iterations.value(), Precision::deep, {});
    scene.lattice = right;
    CHECK_FALSE(deep::shortfall(deep::measure_accuracy(scene, 60, {}), Precision::deep).empty());
}
