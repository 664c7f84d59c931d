#include "io/input_file.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/formats/palette_file.hpp"
#include "mandelbrot/settings.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <cmath>

using namespace lockstep;
using namespace lockstep::mandelbrot;

namespace {

const std::string kfr = "Re: -1.25\nIm: 0.0625\nZoom: 2.5E30\nIterations: 5000\n";
const std::string toml = "program = \"fraktaler-3\"\nlocation.real = \"-1.25\"\nlocation.imag = \"0.0625\"\n"
                         "location.zoom = \"2.5E30\"\nbailout.iterations = 5000\n";

const std::string ugr = "; two gradients\nRed and blue {\ngradient:\n  title=\"R b\" smooth=no rotation=9 index=-100\n"
                        "  color=16711680 index=100 color=255\nopacity:\n  smooth=no index=0 opacity=255\n}\n"
                        "Soft {\ngradient:\n  smooth=yes index=0 color=0 index=200 color=160}\n";

const std::string par =
    "; two places\nValley { ; seahorses\n  reset=2004 type=mandel center-mag=-0.75/0.1/50 maxiter=9\\\n"
    "  00 colors=000<2>z00\n}\nDust {\n type=julia params=-0.8/0.156 corners=-2/2/-1.5/1.5 }\n";
const std::string xpf = ";Position file\n(initstate)\n(formula 'mandel3)\n(maxiter 300)\n(view 0.25 -0.5 0.5 0.5)\n";

Fractal read(const std::string& text) {
    io::InputFile file("place", text);
    return read_location(file).fractal;
}

std::vector<Colour> colours_of(const std::string& text, std::string_view entry = "") {
    io::InputFile file("a.map", text);
    return read_palette(file, entry).colours;
}

std::string field_file(const std::string& name) {
    return io::read_file(LOCKSTEP_TEST_DATA "/field/" + name, Location::max_bytes);
}

void check_refused(const std::string& text, const std::string& saying) {
    test::check_contains(test::error_of([&] { read(text); }), saying);
}

template <class T>
T between(T low, T high) {
    return *rc::gen::resize(100, rc::gen::inRange<T>(low, high + 1));
}

Decimal any_coordinate() {
    std::string text = between(0, 1) == 0 ? "-0." : "1.";
    for (int digits = between(1, 300); digits > 0; --digits) text += between('0', '9');
    return Decimal::read(text, "");
}

Fractal any_fractal() {
    Fractal fractal{
        {between(1U, 5000U), between(1U, 5000U)}, between(1U, 1'000'000U), Precision(between(0, 4)), Colouring()};
    if (between(0, 3) == 0) {
        fractal.view.place = Region{-2, any_coordinate(), any_coordinate(), 2};
    } else {
        const Transform transform{between(0, 1) == 0, between(-3600, 3600) / 10.0, between(-90, 90) / 7.0,
                                  between(-9, 9) / 3.0};
        fractal.view.place =
            Center{any_coordinate(), any_coordinate(), Decimal(1).scaled(between(0, 30'000)), transform};
    }
    Colouring& colouring = fractal.colouring;
    colouring.smooth = between(0, 1) == 0;
    colouring.supersample = between(1U, 8U);
    colouring.shading = between(0, 1) == 0;
    for (int count = between(0, 3); count > 0; --count) colouring.colours.push_back(between(0U, 0xffffffU));
    if (colouring.colours.empty()) colouring.palette = "ember";
    if (between(0, 1) == 0) colouring.cycle = between(1, 99'999) / 3.0;
    colouring.phase = between(0, 99) / 100.0;
    if (between(0, 1) == 0) colouring.slope = {between(1, 100) / 1.0, between(0, 360) / 7.0, between(1, 900) / 3.0};
    colouring.analytic = between(0, 1) == 0;
    fractal.formula = between(0, 3) == 0 ? Formula::parse("absx sqr rot{-0.1}; negy store sqr mul absy")
                                         : Formula::named(*rc::gen::elementOf(Formula::names()), between(2U, 16U));
    if (between(0, 3) == 0) fractal.formula.julia = {any_coordinate(), any_coordinate()};
    return fractal;
}

}  // namespace

TEST_CASE("a saved location reads back as the same fractal, with all its digits") {
    test::check_property([] {
        const Fractal fractal = any_fractal();
        RC_ASSERT(read(to_kfr(fractal)) == fractal);
    });
}

TEST_CASE("a fractal's settings make the same fractal, and a damaged one is read or refused") {
    test::check_property([] {
        const Fractal fractal = any_fractal();
        Settings settings = settings_of(fractal);
        RC_ASSERT(with_settings({}, settings) == fractal);
        std::string& text = std::next(settings.begin(), between<std::size_t>(0, settings.size() - 1))->second;
        text = test::mutated(text);
        test::error_of([&] { with_settings({}, settings); });
    });
}

TEST_CASE("a damaged location or palette is read or refused, and nothing else") {
    const std::string saved = to_kfr({{9, 9, Region{-2, 1, -1, 1}}, 9, {}, Colouring{.colours = {1, 2}, .cycle = 9}});
    const std::string turned = toml + "[transform]\nrotate = 3.0\nreflect = true\n[[formula]]\npower = 2\n";
    test::check_property([&] {
        for (const std::string& text : {kfr + "Rotate: 1\nRatio: 300\n", saved, turned, par, xpf})
            test::error_of([&] { read(test::mutated(text)).validate(); });
        test::error_of([&] { RC_ASSERT(!colours_of(test::mutated("0 0 0 black\n255 128 7\n")).empty()); });
    });
}

TEST_CASE("a decimal rounds as the standard library's does, and orders as its value does") {
    test::check_property([] {
        const Decimal a = any_coordinate(), longer = Decimal::read(a.text() + "1", "");
        RC_ASSERT(a.rounded() == std::stod(a.text()));
        RC_ASSERT(longer.less_than(a) == a.text().starts_with('-'));
        RC_ASSERT(a.less_than(longer) != longer.less_than(a));
        const std::string damaged = test::mutated("-12.5e+3");
        test::error_of(
            [&] { RC_ASSERT(Decimal::read(damaged, "").rounded() == std::strtod(damaged.c_str(), nullptr)); });
    });
    for (const char* text : {"", ".", "1,5", "1.2.3", "0x10", "nan", "inf", "1e", "--1", "1 2", "1e9999999"})
        CHECK(test::error_of([&] { Decimal::read(text, "the zoom"); }).starts_with("the zoom "));
}

TEST_CASE("the two formats agree on a place, but for the direction of the imaginary axis") {
    Center center = read(kfr).view.center();
    CHECK(center.transform.flip);
    center.transform = {};
    CHECK(read(toml).view.center() == center);
    CHECK(read(kfr + "ImagPointsUp: 1\n").view.center() == center);
    CHECK(read(toml).iterations == 5000U);
}

TEST_CASE("a location gives the same fractal however it was typed") {
    for (const std::string& text : {"\xEF\xBB\xBF" + kfr, "My place: seahorses\n\n" + kfr, kfr + "\n\nUnknownKey: 1",
                                    std::string("  RE : -1.25 \r\nim:0.0625\r\n\r\nZOOM:\t2.5E30\r\nIterations: 5000")})
        CHECK(read(text) == read(kfr));
    CHECK(read("\xEF\xBB\xBF# mine\r\n[location]\r\nreal = \"\"\"\r\n-1.\\\r\n25\"\"\"\r\nimag = '0.0625'\r\n"
               "zoom = '2.5E30'\r\n[bailout]\r\niterations = 5_000") == read(toml));
}

TEST_CASE("a .kfr's colours are blue, green and red, and cycle in 1024 times IterDiv") {
    const Colouring colouring = read(kfr + "Colors: 1,2,3,255,0,0,\nIterDiv: 0.5\nColorOffset: 256\n").colouring;
    CHECK(colouring.colours == std::vector<Colour>{0x010203, 0xff0000});
    CHECK(colouring.cycle == 512.0);
    CHECK(colouring.phase == 0.25);
}

TEST_CASE("other formulas are read, or refused by name") {
    CHECK(read(kfr + "FractalType: 1\n").formula == Formula::named("burning-ship"));
    CHECK(read(kfr + "FractalType: 3\nPower: 5\n").formula == Formula::named("celtic", 5));
    CHECK(read(toml + "[[formula]]\nabs_x = true\nabs_y = true\n").formula == Formula::named("burning-ship"));
    CHECK(read(toml + "[[formula]]\nneg_y = true\n[[formula]]\nopcodes = 'store sqr mul add'\n").formula.text() ==
          "negy sqr; store sqr mul");
    check_refused(kfr + "FractalType: 42\n", "place:5: Lockstep cannot draw this formula (FractalType: 42)");
    check_refused(kfr + "Power: 17\n", "from 2 to 16");
    check_refused(toml + "[[formula]]\nopcodes = 'sqr cube add'\n", "place:6: a formula has no opcode 'cube'");
    check_refused("a {\n type=lambda\n}\n", "Fractint's type 'lambda'");
    check_refused("(initstate)\n(formula 'newton)\n", "place:2: this is XaoS's formula 'newton'");
}

TEST_CASE("Fraktaler's subsampling makes the picture smaller") {
    const View view = read(toml + "image.width = 1920\nimage.height = 1080\nimage.subsampling = 4\n").view;
    CHECK(std::pair(view.width, view.height) == std::pair(480U, 270U));
}

TEST_CASE("a .par gives the place, the formula and the colours of any of its entries") {
    const Fractal first = read(par);
    CHECK(first.view.center() == Center{-0.75, 0.1, Decimal(50).scaled(1)});
    CHECK(first.iterations == 900U);
    CHECK(first.colouring.colours == std::vector<Colour>{0, 0x000055, 0x0000aa, 0x0000ff});
    const Fractal second = parse_fractint(par, "dust").fractal;
    CHECK(second.formula.julia == Formula::Constant{-0.8, 0.156});
    const Center corners = std::get<Center>(second.view.place);
    CHECK((corners.re == Decimal(0) && corners.im == Decimal(0)));
    CHECK(corners.zoom.log2() == doctest::Approx(std::log2(2 / 1.5)));
    check_refused(par.substr(0, par.find('}')), "cut short");
}

TEST_CASE("an .xpf gives the place and the formula") {
    const Fractal fractal = read(xpf);
    CHECK(fractal.formula == Formula::named("mandelbrot", 3));
    CHECK(fractal.view.center() == Center{0.25, -0.5, 8, {.flip = true}});
    CHECK(fractal.iterations == 300U);
}

TEST_CASE("what a .par leaves out is what Fractint takes") {
    CHECK(read(field_file("one-parameter.par")).formula.julia == Formula::Constant{-1, 0});
    CHECK(read("a { type=julia4 params=0.5 }").formula.julia == Formula::Constant{0.5, 0});
    CHECK(read("a { type=julia }").formula.julia == Formula::Constant{0.3, 0.6});
    check_refused("a { type=julzpower params=0.3/0.6 }", "third number of params");
    CHECK(read("a { type=mandel }").view.center().re.rounded() == -0.5);
    CHECK(read("a { type=manzpower }").view.center().re.rounded() == 0);
    CHECK(read("a { center-mag=-1/0/9 }").formula.is_plain());
    CHECK(read("a { center-mag=-1/0/9 corners=0/4/0/3 }").view.center().re.rounded() == 2);
}

TEST_CASE("Fractint's Burning Ship is the mirror image of everyone else's") {
    const Center center = read("a { type=burning-ship center-mag=-1.75/0.03/20 }").view.center();
    CHECK(center.im.rounded() == -0.03);
    CHECK(center.transform == Transform{.flip = true});
    CHECK(read("a { type=burning-ship }").view.center().im.rounded() == doctest::Approx(-0.3));
}

TEST_CASE("what an .xpf or a .kfr leaves out is what its own program takes") {
    CHECK(read("(initstate)\n(view 0 0 1 1)\n").iterations == 170U);
    CHECK(read("(view 0 0 1 1)\n").iterations == 1000U);
    CHECK(read("(initstate)\n").view.center() == Center{-0.75, 0, 4 / 2.5, {.flip = true}});
    const Fractal changed = read(xpf + "(julia #t)\n(formula 'mbar)\n");
    CHECK(changed.formula == Formula::named("tricorn"));
    CHECK(changed.view.center() == Center{0, 0, 4 / 3.5, {.flip = true}});
    CHECK(read(kfr + "Slopes: 1\n").colouring.slope == Slope{50, 45, 100});
}

TEST_CASE("a fault in a location is named, with its line") {
    check_refused("Re: 1\nZoom: 1\n", "no 'Im:' line");
    check_refused("Re: 1\nIm: 0,5\nZoom: 1\n", "place:2: Im cannot be '0,5'");
    check_refused("Re: 0.1234\n5678\nIm: 0\nZoom: 1\n", "place:1: Re goes on in the next line");
    check_refused(kfr + "Re: 0\n", "given twice");
    check_refused("Re: 0\nIm: 0\nZoom: 1e100001\n", "a zoom of 1e100000");
    check_refused("Re: 0." + std::string(120'001, '1') + "\nIm: 0\nZoom: 1\n", "the limit is 120,000");
    check_refused(kfr + "LockstepVersion: 3\n", "a later Lockstep");
    check_refused("location.real = -1.25\n", "in quotes");
    check_refused("location.rael = \"1\"\n", "no key location.rael");
    check_refused("location.real = \"1\n", "not TOML");
    check_refused("hello\n", "holds no location");
}

TEST_CASE("a limit above the highest is lowered with a warning, and a negative one is refused") {
    for (const Location& location : {parse_kfr("Re: 0\nIm: 1\nZoom: 1\nIterations: 10000000000\n"),
                                     parse_fraktaler("bailout.iterations = 10000000000")}) {
        CHECK(location.fractal.iterations == 2'000'000'000U);
        test::check_contains(location.warnings.at(0), "asks for 10,000,000,000 iterations");
    }
    CHECK(parse_fraktaler("bailout.iterations = 2000000000").warnings.empty());
    check_refused("Re: 0\nIm: 1\nZoom: 1\nIterations: -5\n", "a whole number");
    check_refused("bailout.iterations = -5\n", "a whole number");
}

TEST_CASE("a misspelt key of a .f3.toml gets a warning") {
    CHECK(parse_fraktaler(toml + "image.dpi = 300\n[[formula]]\npower = 2").warnings.empty());
    for (const char* more : {"[locaton]", "transform.rotation = 30", "bailout.iteration = 9", "[[formula]]\npowr = 3"})
        test::check_contains(parse_fraktaler(toml + more).warnings.at(0), "check its spelling");
}

TEST_CASE("a .map palette may have a title, comments and any line ends") {
    const std::vector<Colour> expected{0, 0x0780ff};
    CHECK(colours_of("0 0 0\n255 128 7\n") == expected);
    CHECK(colours_of("\xEF\xBB\xBF"
                     "Fire\r\n\r\n  0\t0   0  the inside\r\n255, 128, 7 ; orange\r\n\x1a") == expected);
    test::check_contains(test::error_of([] { colours_of("0 0 0\n65535 0 0\n"); }), "a.map:2:");
    test::check_contains(test::error_of([] { colours_of("0.5 0.5 0.5\n"); }), "a.map:1:");
    test::check_contains(test::error_of([] { colours_of(""); }), "no colours");
}

TEST_CASE("a .map's values count modulo 256, as in Fractint") {
    CHECK(colours_of(field_file("value-256.map")) == std::vector<Colour>{0, 0x004080, 0x008000});
}

TEST_CASE("a .ugr's comment block holds any text") {
    CHECK(colours_of(field_file("comment-block.ugr"))[200] == 0xff0000);
    for (const std::string text : {"2001 10 12", "a 5\" disk", "gradient: index=7 color=9", "Re: your color index"})
        CHECK(colours_of("comment {\n" + text + "\n}\n" + ugr) == colours_of(ugr));
}

TEST_CASE("a .kfp gives its colours, whatever its place and its fractal") {
    for (const std::string rest : {"", "FractalType: 1\nPower: 3\n", "Im: 0\nZoom: 0\nIterations: 0\n", "Re: 0,5\n"})
        CHECK(colours_of(rest + "Colors: 0,0,0,7,128,255,\r\n") == std::vector<Colour>{0, 0x0780ff});
    CHECK(colours_of("# Colors: 2\nColors: 2\n0 0 0\n").size() == 1);
    test::check_contains(test::error_of([] { colours_of("Re: 0\nColors: 1,2,\n"); }), "a.map:2: Colors");
    io::InputFile file("place", kfr);
    test::check_contains(read_palette(file).warnings.at(0), "holds no colours");
}

TEST_CASE("a .ugr's gradient runs through its points and round its ends, straight or smoothly") {
    const std::vector<Colour> first = colours_of(ugr), soft = colours_of(ugr, "SOFT");
    REQUIRE(first.size() == 400);
    CHECK(first[100] == 0x0000ff);
    CHECK(first[300] == 0xff0000);
    CHECK(first[140] == 0x3300cc);
    CHECK(first[20] == 0x660099);
    CHECK(colours_of(ugr, "r b") == first);
    CHECK(soft[50] == 25);  // 160 (3 t^2 - 2 t^3), at t = 1/4
    CHECK(soft[200] == 160);
    test::check_contains(test::error_of([] { colours_of(ugr, "hard"); }), "choose from Red and blue, Soft");
    test::check_contains(test::error_of([] { colours_of(ugr.substr(0, ugr.find('}'))); }), "cut short");
}

TEST_CASE("a damaged palette reads or is refused with its name") {
    const std::vector<std::string> files{ugr, kfr + "Colors: 1,2,3,", "1 2 3"};
    test::check_property(
        [&] {
            const std::string text = test::mutated(*rc::gen::elementOf(files));
            const std::string message = test::error_of([&] { colours_of(text); });
            RC_ASSERT(message == "no error" || message.starts_with("a.map:"));
        },
        2000);
}
