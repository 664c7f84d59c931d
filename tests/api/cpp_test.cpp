// Each job through lockstep.hpp, and so through the C interface under it.

#include <lockstep/lockstep.hpp>

#include <doctest/doctest.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>
#include <ostream>
#include <thread>
#include <tuple>

namespace {

using namespace lockstep;
using Counts = std::vector<std::uint32_t>;
using Bytes = std::vector<std::uint8_t>;

Device& device() {
    static Device opened;
    return opened;
}

Counts counts_on(Device& where, const MandelbrotRequest& request) {
    Counts counts(std::size_t{request.width} * request.height);
    where.mandelbrot_counts(request, counts);
    return counts;
}

Bytes cells_of(const Pattern& pattern, const Rectangle& rectangle) {
    Bytes states(rectangle.width * rectangle.height, 9);
    pattern.cells(rectangle, states);
    return states;
}

TEST_CASE("a listed device opens by its index") {
    const std::vector<DeviceInfo> all = devices();
    const auto usable = std::ranges::find(all, true, &DeviceInfo::usable);
    REQUIRE(usable != all.end());
    CHECK(usable->compute_units > 0);
    CHECK(Device(std::to_string(usable->index)).name() == usable->name);
    CHECK(Device("reference").name() == "reference");
    CHECK_THROWS_WITH_AS(Device("abacus"), doctest::Contains("no device matches 'abacus'"), InputError);
}

TEST_CASE("Mandelbrot's counts are those of the documented loop, over several bands") {
    constexpr std::uint32_t width = 701, height = 403, limit = 20;
    Counts expected;
    for (std::uint32_t y = 0; y < height; ++y) {
        for (std::uint32_t x = 0; x < width; ++x) {
            const double re = -2 + 3.0 * x / width, im = 1.5 - 2.5 * y / height;
            std::uint32_t k = 0;
            for (double zr = 0, zi = 0; k < limit && zr * zr + zi * zi <= 4; ++k)
                std::tie(zr, zi) = std::pair((zr * zr - zi * zi) + re, 2 * zr * zi + im);
            expected.push_back(k);
        }
    }
    Counts counts(expected.size() + 1, 7777);
    const auto result = device().mandelbrot_counts(
        {.width = width, .height = height, .iterations = limit, .settings = {"precision=double", "region=-2,1,-1,1.5"}},
        counts, {.verify = true});
    CHECK(counts.back() == 7777);
    counts.pop_back();
    CHECK(counts == expected);
    CHECK(result.total_iterations == std::reduce(expected.begin(), expected.end()));
    CHECK(result.inside == std::ranges::count(expected, limit));
    CHECK(result.iterations == limit);
    CHECK(result.precision == Precision::double_);
    CHECK(result.report.verified_share > 0);
}

TEST_CASE("a deep view keeps every digit of its centre, in both deep precisions") {
    MandelbrotRequest request{32, 16, 0, "0", "1", "1e40"};
    Counts counts(32 * 16);
    const MandelbrotResult result = device().mandelbrot_counts(request, counts, {.verify = true});
    CHECK(result.precision == Precision::deep);
    CHECK(result.iterations == counts[8 * 32 + 16]);  // i is inside
    CHECK(counts[4 * 32 + 16] < result.iterations);

    request.center_im = "0." + std::string(40, '9');  // 4 pixels down, and still 1 as a double
    request.iterations = result.iterations;
    for (const Precision precision : {Precision::deep, Precision::deep_single}) {
        request.settings = {precision == Precision::deep ? "precision=deep" : "precision=deep-single"};
        Counts moved(counts.size());
        CHECK(device().mandelbrot_counts(request, moved).precision == precision);
        CHECK(std::equal(moved.begin(), moved.begin() + 4 * 32, counts.begin() + 4 * 32));
    }
    request.zoom = "deep";
    CHECK_THROWS_WITH_AS(counts_on(device(), request), doctest::Contains("zoom cannot be 'deep'"), InputError);
}

TEST_CASE("a picture is opaque, black exactly inside, and the reference's") {
    const MandelbrotRequest request{64, 48, 50, "-0.75", "0.1", "2", {}, {}, {"palette=classic"}};
    const Counts counts = counts_on(device(), request);
    Bytes rgba(4 * counts.size()), serial(rgba.size());
    device().mandelbrot_picture(request, rgba);
    Device("reference").mandelbrot_picture(request, serial);
    CHECK(rgba == serial);
    for (std::size_t i = 0; i < counts.size(); ++i) {
        REQUIRE(rgba[4 * i + 3] == 255);
        REQUIRE((rgba[4 * i] + rgba[4 * i + 1] + rgba[4 * i + 2] == 0) == (counts[i] == 50));
    }
}

TEST_CASE("a located minibrot is saved as samples, which give its picture in other colours") {
    const Minibrot found = locate({.center_re = "-1.75", .center_im = "0", .zoom = "50"});
    CHECK(found.period == 3);
    CHECK(found.center_re.starts_with("-1.7548776662466927600"));
    MandelbrotRequest request{.width = 40, .height = 30, .location = found.location};
    const auto path = std::filesystem::temp_directory_path() / ("lockstep-" + std::to_string(getpid()) + ".exr");
    Device reference("reference");
    reference.mandelbrot_save(request, path.string());
    CHECK_THROWS_AS(reference.mandelbrot_save(request, "a.jpg"), InputError);
    request.settings = {"palette=ember"};
    Bytes direct(std::size_t{4} * 40 * 30), recoloured(direct.size());
    reference.mandelbrot_picture(request, direct);
    std::ifstream file(path, std::ios::binary);
    request.location.assign(std::istreambuf_iterator<char>(file), {});
    file.close();
    std::filesystem::remove(path);
    reference.mandelbrot_picture(request, recoloured);
    CHECK(recoloured == direct);
}

TEST_CASE("a location file, a palette file and settings give the pixels that their values mean") {
    const auto picture = [](const MandelbrotRequest& request) {
        Bytes rgba(std::size_t{4} * request.width * request.height);
        device().mandelbrot_picture(request, rgba);
        return rgba;
    };
    MandelbrotRequest plain{40, 30, 99, "-0.75", "0.1", "2"};
    const Bytes upright = picture(plain);
    MandelbrotRequest file{
        .width = 40, .height = 30, .location = "Re: -0.75\nIm: 0.1\nZoom: 2\nIterations: 99\nImagPointsUp: 1\n"};
    CHECK(picture(file) == upright);
    for (const char* setting : {"rotate=30", "stretch=1,20", "flip=true", "Shading = true", "cycle=9"}) {
        plain.settings = {setting};
        CHECK(picture(plain) != upright);
    }
    plain.settings = {"rotate=30", "cycle=512", "shading=true", "supersample=2"};
    plain.palette_file = "3 2 1\n0 0 255\n";
    file.location +=
        "RotateAngle: -30\nColors: 1,2,3,255,0,0,\nIterDiv: 0.5\nLockstepShading: 1\nLockstepSupersample: 2";
    CHECK(picture(file) == picture(plain));

    using Case = std::pair<const char*, const char*>;
    for (const auto& [setting, saying] : std::initializer_list<Case>{{"turn=30", "no setting 'turn'"},
                                                                     {"rotate", "NAME=VALUE"},
                                                                     {"zoom=3", "given twice"},
                                                                     {"rotate=left", "rotate= cannot be 'left'"}}) {
        plain.settings = {setting};
        const doctest::Contains message(saying);
        CHECK_THROWS_WITH_AS(picture(plain), message, InputError);
    }
}

TEST_CASE("a request that names a gradient of its palette file serves for counts too") {
    const MandelbrotRequest plain{40, 30, 99};
    MandelbrotRequest coloured = plain;
    coloured.palette_file = "Dusk {\ngradient:\nindex=0 color=255\nindex=200 color=65280\n}\n";
    coloured.settings = {"palette=Dusk"};
    Bytes rgba(std::size_t{4} * 40 * 30);
    device().mandelbrot_picture(coloured, rgba);
    CHECK(counts_on(device(), coloured) == counts_on(device(), plain));
}

TEST_CASE("several devices share a picture, and give the counts of one") {
    const MandelbrotRequest request{600, 500, 60};
    const std::vector<DeviceInfo> all = devices();
    const std::string index = std::to_string(std::ranges::find(all, true, &DeviceInfo::usable)->index);
    for (const std::string& spec : {std::string("all"), index + "," + index}) {
        Device several(spec);
        CHECK(counts_on(several, request) == counts_on(device(), request));
    }
}

TEST_CASE("a glider moves one cell diagonally in four generations, and its start stays") {
    const Pattern start = Pattern::parse("bo$2bo$3o!");
    const Pattern end = device().life({start, 4}, {.verify = true}).end;
    CHECK(end.generation() == 4);
    CHECK(end.population() == 5);
    CHECK(end.rule() == "B3/S23");
    CHECK((end.extent().x == 1 && end.extent().y == 1 && end.extent().width == 3 && end.extent().height == 3));
    CHECK(cells_of(end, end.extent()) == Bytes{0, 1, 0, 0, 0, 1, 1, 1, 1});
    CHECK(cells_of(start, {1, -1, 2, 3}) == Bytes{0, 0, 1, 0, 0, 1});
    CHECK(Pattern::parse("x = 0, y = 0\n!").warnings() == std::vector<std::string>{"the pattern holds no cells"});
}

TEST_CASE("a glider is hashed to generation 2^60, and saved as a macrocell") {
    const Pattern start = Pattern::parse("bo$2bo$3o!");
    const Pattern end = device().life({start, 1ULL << 60, Algorithm::hashlife, 16 << 20}).end;
    CHECK(end.extent().x == 1LL << 58);
    const auto path = std::filesystem::temp_directory_path() / ("lockstep-" + std::to_string(getpid()) + ".mc");
    end.save(path.string());
    std::ifstream file(path);
    CHECK(Pattern::parse(std::string(std::istreambuf_iterator<char>(file), {})).extent().y == 1LL << 58);
    file.close();
    std::filesystem::remove(path);
    CHECK_THROWS_WITH_AS(end.save("a.png"), doctest::Contains("neither .rle nor .mc"), InputError);
    CHECK_THROWS_WITH_AS(device().life({start, 1, Algorithm::hashlife, 5}), doctest::Contains("16 MiB"), InputError);
}

TEST_CASE("a pattern is analysed, and a soup of a census is replayed") {
    const Analysis glider = Pattern::parse("xq4_153").analyze();
    CHECK((glider.kind == PatternKind::spaceship && glider.period == 4 && glider.dx == 1 && glider.dy == -1));
    const Pattern pentomino = Pattern::parse("b2o$2o$bo!");
    CHECK(pentomino.analyze().lifespan == 1103);
    CHECK(pentomino.analyze(100).kind == PatternKind::unresolved);
    CHECK_THROWS_AS((void)pentomino.analyze(0, {[](double) { return false; }}), Cancelled);

    const CensusResult found = device().census({.soups = 200, .seed = "test"}, {.verify = true});
    CHECK((found.objects == 4347 && found.unresolved.empty() && found.report.verified_share == 1));
    const ObjectCount& rarest = found.census.back();
    CHECK((rarest.apgcode == "xs8_69ic" && rarest.count == 1 && rarest.first_soup == 159));
    CHECK(std::ranges::count(Pattern::from_hash_soup("test159").analyze().objects, "xs8_69ic", &ObjectCount::apgcode) ==
          1);
    CHECK(device().census({1, "k_million", 14329}).census.back().apgcode.starts_with("yl144_1_16_"));
    const Analysis blinker = Pattern::parse("xp2_7").analyze();
    CHECK((blinker.heat == 4 && blinker.volatility == 0.8));
    CHECK_THROWS_WITH_AS(device().census({.soups = 1, .symmetry = "C3"}), doctest::Contains("no symmetry"), InputError);
}

TEST_CASE("a rule file is found in the caller's folders") {
    const auto folder = std::filesystem::temp_directory_path() / ("lockstep-rules-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    std::ofstream(folder / "Age.rule")
        << "@RULE Age\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1002";
    const Pattern parsed = Pattern::parse("o!", "Age", {folder.string()});
    CHECK(Pattern::from_cells(Bytes{0, 2}, 2, 1, "Age", {folder.string()}).rule() == "Age:T2,1");
    std::filesystem::remove_all(folder);
    CHECK(cells_of(Device("reference").life({parsed, 1}).end, {0, 0, 1, 1}) == Bytes{2});
    CHECK_THROWS_WITH_AS(Pattern::parse("o!", "Age"), doctest::Contains("no Age.rule"), InputError);
}

TEST_CASE("the caller's cells lie on a torus of their size, unless the rule says otherwise") {
    Bytes blinker(5 * 4);
    blinker[1] = blinker[2] = blinker[3] = 1;
    const Pattern wrapped = device().life({Pattern::from_cells(blinker, 5, 4), 1}).end;
    CHECK(wrapped.rule() == "B3/S23:T5,4");
    CHECK(cells_of(wrapped, wrapped.extent()) == Bytes{0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0});
    CHECK(device().life({Pattern::from_cells(blinker, 5, 4, ":P5,4"), 1}).end.population() == 2);
    CHECK_THROWS_WITH_AS(Pattern::from_cells(Bytes{0, 2}, 2, 1), doctest::Contains("[0, 1] is 2"), InputError);
}

TEST_CASE("pi has the program's hits, and an integral its closed form") {
    const PiResult pi = device().pi({2'000'000});
    CHECK(pi.hits == 1'570'568);
    CHECK((pi.interval[0] < pi.estimate && pi.estimate < pi.interval[1]));
    CHECK(device().pi({2'000'000, 1}).hits != pi.hits);

    const IntegrateResult sum = device().integrate({.formula = "a + b",
                                                    .variables = {"a~normal(1,1)", "b~normal(2,1)", "unused=0..1"},
                                                    .correlations = {"a,b=0.5"},
                                                    .samples = 1 << 16,
                                                    .probabilities = {0.5, 0.8413}});
    CHECK(sum.estimate == doctest::Approx(3).epsilon(1e-3));
    CHECK(sum.sd == doctest::Approx(std::sqrt(3)).epsilon(1e-2));
    CHECK(sum.quantiles.at(1) == doctest::Approx(3 + std::sqrt(3)).epsilon(1e-2));
    CHECK(sum.samples == 1 << 16);
    CHECK(sum.report.warnings == std::vector<std::string>{"the formula does not use unused"});
}

TEST_CASE("a study has each row's outputs with their coverage, budget and correlation, and can keep its samples") {
    StudyRequest request{.integral = {.samples = 1 << 15, .probabilities = {0.5}},
                         .model =
                             "[inputs]\na = 'normal(0, 1)'\nb = 'normal(0, s)'\n[outputs]\nx = 'a'\ny = 'a + b + 1'",
                         .sweeps = {"s=1,2"},
                         .coverage = 0.6827,
                         .budget = true};
    const StudyResult swept = Device("reference").study(request);
    const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-2); };
    CHECK(swept.rows.at(1).constants == std::vector{2.0});
    const StudyOutput& y = swept.rows.at(1).outputs.at(1);
    CHECK((y.name == "y" && y.estimate == near(1) && y.sd == near(std::sqrt(5)) && y.quantiles.at(0) == near(1)));
    CHECK((y.coverage_interval[1] == near(1 + std::sqrt(5)) && y.coverage_errors[1] > 0));
    CHECK(y.shortest_interval[1] - y.shortest_interval[0] == near(2 * std::sqrt(5)));
    CHECK((y.correlation.at(0) == near(1 / std::sqrt(5)) && y.correlation.at(1) == 1));
    CHECK((y.budget.at(1).name == "b" && y.budget.at(1).first_order == near(0.8) && y.budget.at(0).total == near(0.2)));

    request = {.integral = {.variables = {"s=0"}, .samples = 64}, .model = request.model, .keep_samples = true};
    const std::vector<double> samples = Device("reference").study(request).samples;
    REQUIRE(samples.size() == 128);
    CHECK(samples[127] == samples[126] + 1);
    request.model = "[outputs]\ny = 'q'";
    CHECK_THROWS_WITH_AS(Device("reference").study(request), doctest::Contains("model:2: in y"), InputError);
}

TEST_CASE("map broadcasts, folds, and converts to the output's type") {
    const std::vector<std::int16_t> column{-1, 2};
    const std::array<float, 3> row{1, 2, 3};
    MapRequest request{"c * r", {{"c", column, {2, 1}}, {"r", row}}};
    const Layout layout = map_layout(request);
    CHECK((layout.type == Type::float32 && layout.shape == std::vector<std::size_t>{2, 3} && layout.bytes == 24));

    std::vector<std::int64_t> table(6), sums(2);
    device().map(request, table);
    CHECK(table == std::vector<std::int64_t>{-1, -2, -3, 2, 4, 6});
    request.reduce = "sum";
    request.axis = -1;
    CHECK(device().map(request, std::span(sums), {.verify = true}).report.verified_share == 1);
    CHECK(sums == std::vector<std::int64_t>{-6, 12});
    device().map({.formula = "c", .inputs = {{"c", column}}, .scan = "sum"}, sums);
    std::vector<double> series{1, 2, 3, 4}, smoothed(4);
    MapRequest recurrence{.formula = "x", .inputs = {{"x", series}}, .scan = "0.5*a + 0.5*b"};
    device().map(recurrence, smoothed);
    CHECK(smoothed == std::vector{1.0, 1.5, 2.25, 3.125});
    recurrence.associative = true;  // which a trial refutes
    device().map(recurrence, smoothed);
    CHECK(smoothed.back() == 3.125);
    CHECK(sums == std::vector<std::int64_t>{-1, 1});
}

TEST_CASE("a stencil has each border, and takes steps") {
    using Row = std::vector<int>;
    const Row m{1, 2, 3, 4};
    const auto shifted = [&](Border border, std::uint32_t steps = 1) {
        Row result(m.size());
        Device("reference").stencil({"m[-2] + m[0]", {{"m", m}}, {}, border, 10, steps}, result);
        return result;
    };
    CHECK(shifted(Border::fill) == Row{10, 10, 4, 6});
    CHECK(shifted(Border::constant) == Row{11, 12, 4, 6});
    CHECK(shifted(Border::wrap) == Row{4, 6, 4, 6});
    CHECK(shifted(Border::nearest) == Row{2, 3, 4, 6});
    CHECK(shifted(Border::reflect) == Row{3, 3, 4, 6});
    CHECK(shifted(Border::mirror) == Row{4, 4, 4, 6});
    CHECK(shifted(Border::wrap, 2) == Row{8, 12, 8, 12});
    CHECK(stencil_layout({"m[0,1]", {{"m", m, {2, 2}}}}, Type::uint8).bytes == 4);
}

TEST_CASE("an output that is too small or overlaps an input is refused untouched") {
    std::vector<float> x{1, 2, 3}, small{7, 7};
    CHECK_THROWS_WITH_AS(device().map({"x", {{"x", x}}}, small), doctest::Contains("room for 8"), InputError);
    CHECK_THROWS_WITH_AS(device().map({"x + 1", {{"x", x}}}, x), doctest::Contains("overlaps"), InputError);
    CHECK_THROWS_WITH_AS(map_layout({"x", {{"x", x, {2, 2}}}}), doctest::Contains("the input x"), InputError);
    CHECK((small == std::vector<float>{7, 7} && x == std::vector<float>{1, 2, 3}));
}

TEST_CASE("each job can be cancelled, and the device works afterwards") {
    const Options stop{[](double) { return false; }};
    std::vector<float> x(9), y(9);
    Counts counts(9);
    CHECK_THROWS_AS(device().pi({1'000'000'000'000'000}, stop), Cancelled);
    CHECK_THROWS_AS(device().mandelbrot_counts({3, 3, 9}, counts, stop), Cancelled);
    CHECK_THROWS_AS(device().life({Pattern::parse("b2o$2o$bo!"), 1'000'000'000}, stop), Cancelled);
    CHECK_THROWS_AS(Device("reference").integrate({"x", {"x=0..1"}}, stop), Cancelled);
    CHECK_THROWS_AS(device().map({"x + 1", {{"x", x}}}, y, stop), Cancelled);
    CHECK_THROWS_AS(device().stencil({.formula = "x[1]", .inputs = {{"x", x}}, .steps = 1000}, y, stop), Cancelled);
    CHECK(device().pi({2'000'000}).hits == 1'570'568);
}

TEST_CASE("progress rises to 1 on the calling thread, and an exception from it reaches the caller") {
    std::vector<double> seen;
    const auto note = [&, caller = std::this_thread::get_id()](double done) {
        seen.push_back(done);
        return std::this_thread::get_id() == caller;
    };
    Counts counts(1024 * 8192);
    device().mandelbrot_counts({1024, 8192, 2}, counts, {note});
    CHECK((seen.size() > 1 && std::ranges::is_sorted(seen) && seen.back() == 1));
    CHECK_THROWS_AS(device().pi({1000}, {[](double) -> bool { throw std::domain_error("mine"); }}), std::domain_error);
}

TEST_CASE("a progress callback may use another device, and is refused its own") {
    const auto using_device = [](Device& inner) {
        return Options{[&inner](double) { return inner.pi({9}).hits > 0; }};
    };
    Device other("reference");
    CHECK(device().pi({1000}, using_device(other)).samples == 1000);
    CHECK_THROWS_WITH_AS(device().pi({1000}, using_device(device())), doctest::Contains("callback"), InputError);
}

TEST_CASE("threads that share a device and a pattern, and threads with their own, get the serial results") {
    Device serial("reference");
    const Pattern acorn = Pattern::parse("bo$3bo$2o2b3o!");
    const auto work = [&](Device& where, std::uint32_t seed) {
        Counts results = counts_on(where, {40 + seed, 30, 100});
        for (std::uint32_t i = 0; i < 10; ++i) {
            results.push_back(static_cast<std::uint32_t>(where.pi({5000 + i, seed}).hits));
            results.push_back(static_cast<std::uint32_t>(where.life({acorn, seed + i}).end.population()));
        }
        return results;
    };
    std::vector<std::future<Counts>> threads;
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
        threads.push_back(std::async(std::launch::async, [&, seed] {
            std::optional<Device> own;
            return work(seed < 4 ? device() : own.emplace(), seed);
        }));
    }
    for (std::uint32_t seed = 0; seed < threads.size(); ++seed) CHECK(threads[seed].get() == work(serial, seed));
}

TEST_CASE("the caller's rounding mode changes no result, and is kept") {
    const std::vector<double> x{1, 2, 5, 7};
    std::vector<double> thirds(x.size());
    std::fesetround(FE_UPWARD);
    Device("reference").map({"x / 3", {{"x", x}}}, thirds);
    const int afterwards = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(afterwards == FE_UPWARD);
    CHECK(thirds == std::vector<double>{1.0 / 3, 2.0 / 3, 5.0 / 3, 7.0 / 3});
}

TEST_CASE("a progress callback has the caller's rounding mode, and changing it changes no result") {
    const IntegrateRequest request{.formula = "x / 3", .variables = {"x=0..1"}, .samples = 1 << 12};
    Device serial("reference");
    const double expected = serial.integrate(request).estimate;
    std::vector<int> seen;
    const Options meddling{[&](double) {
        seen.push_back(std::fegetround());
        return std::fesetround(FE_DOWNWARD) == 0;
    }};
    std::fesetround(FE_UPWARD);
    const double estimate = serial.integrate(request, meddling).estimate;
    const int afterwards = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(seen.at(0) == FE_UPWARD);
    CHECK(afterwards == FE_DOWNWARD);
    CHECK(estimate == expected);
}

TEST_CASE("a job that waits for its device can be cancelled") {
    Device serial("reference");
    double seen = -1;
    const auto wait_in_vain = [&] {
        serial.pi({9}, {[&](double done) {
                      seen = done;
                      return false;
                  }});
    };
    serial.pi({9}, {[&](double) {
                  CHECK_THROWS_AS(std::async(std::launch::async, wait_in_vain).get(), Cancelled);
                  return true;
              }});
    CHECK(seen == 0);
}

TEST_CASE("a call works after the thread's own objects are destroyed, as in an atexit handler") {
    static std::vector<std::string> warnings;
    struct Late {
        ~Late() { warnings = Pattern::parse("x = 0, y = 0\n!").warnings(); }
    };
    std::thread([] {
        thread_local const Late late;  // made before the library's objects, and so destroyed after them
        Pattern::parse("x = 0, y = 0\n!");
    }).join();
    CHECK(warnings.size() == 1);
}

#ifndef _WIN32
TEST_CASE("a forked child is told to use spawn") {
    const auto says_spawn = [](const auto& action) {
        try {
            action();
        } catch (const SystemError& error) {
            return std::string_view(error.what()).find("spawn") != std::string_view::npos;
        }
        return false;
    };
    device().pi({9});
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const bool refused = says_spawn([] { device().pi({9}); }) && says_spawn([] { Device("0"); });
        _exit(refused && Device("reference").pi({9}).samples == 9 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
#endif

using Sides = std::vector<std::size_t>;
static_assert(std::is_constructible_v<Input, std::string, const Counts&>);
static_assert(std::is_constructible_v<Input, std::string, std::span<const float>, Sides>);
static_assert(std::is_constructible_v<Input, std::string, Type, std::span<std::byte>, Sides>);
static_assert(!std::is_constructible_v<Input, std::string, Counts>);
static_assert(!std::is_constructible_v<Input, std::string, const Counts, Sides>);
static_assert(!std::is_constructible_v<Input, std::string, Type, std::vector<std::byte>, Sides>);

TEST_CASE("a request with a part that would be ignored is refused") {
    const std::vector<double> six(6);
    CHECK_THROWS_WITH_AS(map_layout({"x", {{"x", six, {2, 2}}}}), doctest::Contains("covers only 32"), InputError);
    CHECK_THROWS_WITH_AS(Pattern::from_cells(Bytes(6), 2, 2), doctest::Contains("cover only 4"), InputError);
    CHECK_THROWS_WITH_AS(stencil_layout({.formula = "x[1]", .inputs = {{"x", six}}, .steps = 0}),
                         doctest::Contains("one step"), InputError);
    CHECK_THROWS_WITH_AS(device().pi({.samples = 9, .streams = 7}), doctest::Contains("xoroshiro"), InputError);
}

TEST_CASE("cells start at the stated origin, and a rectangle may cut across tiles") {
    Bytes states(150 * 70);
    for (std::size_t i = 0; i < states.size(); ++i) states[i] = static_cast<std::uint8_t>(i % 7 % 3);
    const Pattern pattern = Pattern::from_cells(states, 150, 70, "/2/3");
    CHECK(cells_of(pattern, {-75, -35, 150, 70}) == states);
    CHECK(cells_of(pattern, {-70, -34, 140, 1}) == Bytes(states.begin() + 155, states.begin() + 295));
    CHECK(cells_of(pattern, {0, 0, 0, 1ULL << 60}).empty());
    CHECK(cells_of(Pattern::from_cells(Bytes{1, 0, 0, 1}, 2, 2, "B3/S23:"), {0, 0, 2, 2}) == Bytes{1, 0, 0, 1});
}

TEST_CASE("any job runs by its name, from memory to memory") {
    const Outcome glider = device().run(
        {"life", {"pattern=-", "Generations=4", "until_stable=false"}, "bo$2bo$3o!", {"end.rle", "end.png"}});
    CHECK(glider.json.find(R"("population":5,"bounding_box":[1,1,3,3])") != std::string::npos);
    CHECK(glider.outputs.at(0).ends_with("bo$2bo$3o!\n"));
    CHECK(glider.outputs.at(1).starts_with("\x89PNG"));

    const Outcome samples =
        device().run({"mandelbrot", {"size=16x9", "shading=true"}, {}, {"a.exr"}}, {.verify = true});
    CHECK(samples.json.find(R"("passed":true)") != std::string::npos);
    const Outcome again =
        device().run({"mandelbrot", {"location=-", "shading=false"}, samples.outputs.at(0), {"a.kfr", "a.png"}});
    CHECK(again.json.find(R"("recoloured":true)") != std::string::npos);
    CHECK(again.outputs.at(0).find("LockstepShading: 0") != std::string::npos);

    using Case = std::pair<JobRequest, const char*>;
    for (const auto& [request, saying] :
         std::initializer_list<Case>{{{"doctor"}, "no job 'doctor'"},
                                     {{"pi", {"sample=9"}}, "no setting 'sample'"},
                                     {{"pi", {"seed=1", "seed=2"}}, "given twice"},
                                     {{"pi", {"device=cpu"}}, "an open device"},
                                     {{"pi", {}, {}, {"a.csv"}}, "no outputs"},
                                     {{"census"}, "census needs soups="},
                                     {{"pi", {"streams=9"}}, "only to rng=xoroshiro"}}) {
        const doctest::Contains message(saying);
        const JobRequest& wrong = request;
        CHECK_THROWS_WITH_AS(device().run(wrong), message, InputError);
    }
    CHECK_THROWS_AS(device().run({"pi", {"samples=1e15"}}, {.progress = [](double) { return false; }}), Cancelled);
}

TEST_CASE("advice names nothing that only the command line has") {
    Device serial("reference");
    Bytes rgba(4);
    const auto warning = [&](const MandelbrotRequest& request) {
        return serial.mandelbrot_picture(request, rgba).report.warnings.at(0);
    };
    CHECK(warning({1, 1, 9, "0", "1", "1e20", {}, {}, {"precision=single"}}).ends_with("use deep precision"));
    CHECK(warning({1, 1, 0, "0", "0", "100"}).ends_with("give a higher iteration limit"));
    try {
        warning({.width = 1, .height = 1, .settings = {"palette=plaid"}});
        FAIL("the palette was accepted");
    } catch (const InputError& error) {
        CHECK(std::string_view(error.what()).find(".map") == std::string_view::npos);
    }
    CHECK_THROWS_WITH_AS(Pattern::from_cells(Bytes{2}, 1, 1), doctest::Contains("a rule with more states"), InputError);
    CHECK_THROWS_WITH_AS(Pattern::parse({}), doctest::Contains("is empty"), InputError);
}

}  // namespace
