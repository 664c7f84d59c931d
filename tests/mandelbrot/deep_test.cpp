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

Request at(std::string_view re, std::string_view im, std::string_view zoom, std::uint32_t limit) {
    return {{1, 1, Center{number(re), number(im), number(zoom)}}, limit};
}

/// Moves the centre to the right by a share of the view's height.
Request shifted(Request request, double heights) {
    auto& center = std::get<Center>(request.view.place);
    BigFloat re(4000, center.zoom);
    mpfr_d_div(re, 4 * heights, re, MPFR_RNDN);
    mpfr_add(re, re, BigFloat(4000, center.re), MPFR_RNDN);
    center.re = re.to_decimal(600);
    return request;
}

/// Devices equal the reference, and that is as close to direct iteration as the manual says.
void check_place(Request request) {
    request.view.width = 23;
    request.view.height = 14;
    request.picture = Picture{.shading = true, .fractions = true};
    for (const Precision precision : {Precision::deep, Precision::deep_single}) {
        INFO(to_string(precision), " at a zoom of ", request.view.center().zoom.text());
        request.precision = precision;
        const test::Image expected = image_of(request, nullptr);
        CHECK(std::set(expected.counts.begin(), expected.counts.end()).size() > 3);
        for (const auto shape : test::both_shapes) CHECK(image_of(request, &test::device(shape)) == expected);

        const Lattice lattice(request.view);
        OrbitCache cache;
        const Scene scene = SceneMaker(lattice, cache).make(lattice, request.iterations.value(), precision, {});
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
    Request request = at("0", "1", "1e5000", 20'000);
    request.view.width = request.view.height = 3;
    const Result result = render(request, {&test::device(), true});
    CHECK(result.report.verification.value().passed());
    CHECK(result.accuracy.value().stable >= 4);
    CHECK(result.accuracy.value().equal == result.accuracy.value().stable);
}

TEST_CASE("rotated and stretched views, and supersampled ones of several bands, equal the reference") {
    Request request = minibrot("small");
    std::get<Center>(request.view.place).transform = {true, 33, 70, 1.5};
    check_place(request);

    request = at("0", "1", "1e20", 90);
    request.view.width = 401;
    request.view.height = 173;
    request.picture = Picture{.supersample = 2, .shading = true};
    for (const auto shape : test::both_shapes)
        CHECK(render(request, {&test::device(shape), true}).report.verification.value().passed());
}

TEST_CASE("the inside of a minibrot takes no longer with a limit of two billion") {
    Request request = minibrot("below-floats");
    auto& center = std::get<Center>(request.view.place);
    request = {{9, 7, Center{center.re, center.im, center.zoom.scaled(5)}}, Request::max_iterations};
    for (const Precision precision : {Precision::deep, Precision::deep_single}) {
        request.precision = precision;
        for (const auto shape : test::both_shapes) CHECK(render(request, {&test::device(shape)}).inside == 9 * 7);
    }
}

TEST_CASE("no seam shows where auto changes precision") {
    const auto share_equal = [](const char* zoom, Precision other) {
        Request request = at("0", "1", zoom, 500);
        request.view.width = request.view.height = 64;
        const auto chosen = image_of(request, &test::device()).counts;
        request.precision = other;
        const auto counts = image_of(request, &test::device()).counts;
        return std::inner_product(chosen.begin(), chosen.end(), counts.begin(), 0.0, std::plus(), std::equal_to()) /
               (64 * 64);
    };
    CHECK(share_equal("2000", Precision::double_) > 0.98);
    CHECK(share_equal("1e12", Precision::deep) > 0.98);
}

TEST_CASE("a cached orbit changes no result") {
    Request request = minibrot("small");
    request.view.width = request.view.height = 20;
    OrbitCache cache;
    for (const std::uint32_t limit : {900U, 100U, 2000U}) {
        request.iterations = limit;
        CHECK(image_of(request, &test::device(), &cache) == image_of(request, &test::device()));
    }
}

TEST_CASE("the automatic limit does not depend on the size, and a higher one changes next to nothing") {
    Request request = minibrot("below-floats");
    request = {{64, 36, request.view.place}};
    const Result automatic = render(request, {&test::device()});
    CHECK(render({{32, 18, request.view.place}}, {&test::device()}).iterations == automatic.iterations);
    request.iterations = 16 * automatic.iterations;
    CHECK(automatic.inside - render(request, {&test::device()}).inside < 64 * 36 / 100);
}

TEST_CASE("a long reference orbit reports progress, and can be cancelled") {
    const Request request = at("-1.9", "0", "1e90000", 40'000'000);
    int reports = 0;
    CHECK_THROWS_AS(render(request, {nullptr, false, runtime::Progress([&](double) { return ++reports < 3; })}),
                    Cancelled);
}

TEST_CASE("the accuracy check notices the orbit of another place") {
    const Request request = minibrot("small");
    const Lattice right(View{16, 9, request.view.place}), wrong(View{16, 9, shifted(request, 0.5).view.place});
    OrbitCache cache;
    Scene scene = SceneMaker(wrong, cache).make(wrong, request.iterations.value(), Precision::deep, {});
    scene.lattice = right;
    CHECK_FALSE(deep::shortfall(deep::measure_accuracy(scene, 60, {}), Precision::deep).empty());
}
