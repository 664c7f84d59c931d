#include "mandelbrot/scene.hpp"

#include "mandelbrot/band_check.hpp"
#include "mandelbrot/band_store.hpp"
#include "mandelbrot/band_task.hpp"
#include "runtime/scheduler/scheduler.hpp"

#include <future>

namespace lockstep::mandelbrot {
namespace {

/// In pixels. A preview is below it.
constexpr std::uint64_t small_job = 2048;

/// Hands each band to the sink on another thread, and releases it on this one.
class Delivery {
public:
    explicit Delivery(const BandSink& sink) : sink_(sink) {}

    /// Nothing can overlap the `last` band, so that one saves starting a thread.
    void start(Band band, bool last) {
        finish();
        if (!sink_) return;
        band_ = std::move(band);
        pending_ = std::async(last ? std::launch::deferred : std::launch::async, [this] { sink_(band_); });
    }

    void finish() {
        if (pending_.valid()) pending_.get();
        band_ = {};
    }

private:
    const BandSink& sink_;
    Band band_;
    std::future<void> pending_;  // last, so that an exception waits for the sink before the band goes
};

}  // namespace

Smoothing Smoothing::of(const Formula& formula) {
    std::vector<double> octaves{0};  // before each line, and after the last
    for (const Line& line : formula.lines) octaves.push_back(octaves.back() + Decimal(degree_of(line)).log2());
    const double mean = octaves.back() / static_cast<double>(formula.lines.size());
    // |z|^2 must stay a float in the last iteration.
    Smoothing smoothing{formula.degree() > 12 ? 128.0F : 1024.0F, static_cast<float>(1 / mean)};
    for (std::size_t i = 0; i < formula.lines.size(); ++i)
        smoothing.leads.push_back(static_cast<float>((octaves[i] - static_cast<double>(i) * mean + 1) / mean - 1));
    return smoothing;
}

Scene Scene::of(const Rendered& rendered) {
    return {.lattice = Lattice(rendered.fractal.view, rendered.fractal.colouring.supersample),
            .limit = rendered.limit,
            .precision = rendered.precision,
            .stored = rendered.samples,
            .quantiles = rendered.quantiles};
}

float Scene::unit() const {
    const int exponent = lattice.steps().exponent;
    return exponent < -100 ? 0 : std::ldexp(1.0F, exponent);
}

Point Scene::constant() const {
    return formula.julia ? Point{flush_tiny(formula.julia->re.rounded()), flush_tiny(formula.julia->im.rounded())}
                         : Point{};
}

Complex<float> Scene::light_at(std::uint32_t column) const {
    const Point turned = lattice.along_axes(light, column);
    return {static_cast<float>(turned.re),
            static_cast<float>(analytic ? turned.im : turned.im / lattice.row_spacing())};
}

void Scene::set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours) {
    set_colouring(colouring, std::move(colours), lattice.width(), lattice.side());
}

void Scene::set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours, std::uint32_t width,
                          std::uint32_t side) {
    palette = std::move(colours);
    smoothing = Smoothing::of(formula);
    smooth = colouring.smooth;
    shading = colouring.shading ? static_cast<float>(side) : 0;
    // Kalles Fraktaler's slopes and distances are the same in a picture of any size.
    const double steepness = colouring.slope.power * width * side / 640;
    const Point towards = direction(colouring.slope.angle / 360);
    light = {towards.re * steepness, towards.im * steepness};
    nearness = is_by_distance(colouring.transfer) ? static_cast<float>(width * side) / 640 : 0;
    traditional_differences = colouring.traditional_differences;
    inside = colouring.inside;
    slope_strength = static_cast<float>(colouring.slope.strength * 2.56);
    distances = analytic = colouring.uses_distances();
}

SceneMaker::SceneMaker(Formula formula, const Lattice& deepest, OrbitCache& cache)
    : formula_(std::move(formula)), bits_(deep::bits_for(deepest.exponent())), cache_(cache) {}

Scene SceneMaker::make(Lattice lattice, std::uint32_t limit, Precision precision, const runtime::Progress& progress) {
    Scene scene{std::move(lattice), limit, precision, formula_};
    if (!is_deep(precision)) return scene;
    const Center& center = scene.lattice.center();
    if (const std::tuple key(formula_, center.re, center.im, bits_); !cache_.kept || cache_.kept->key != key) {
        cache_.kept = std::make_shared<KeptOrbit>();
        cache_.kept->key = key;
        for (unsigned i = 0; i < formula_.lines.size() + (formula_.julia ? 1 : 0); ++i)
            cache_.kept->orbits.emplace_back(formula_, center, i, bits_,
                                             cache_.compress_after.value_or(deep::Orbit::max_whole_length));
    }
    KeptOrbit& kept = *cache_.kept;
    const int exponent = scene.lattice.exponent();
    std::vector<deep::Orbit::Part> parts;
    std::vector<std::uint32_t> lengths;
    for (deep::Orbit& orbit : kept.orbits) {
        parts.push_back(orbit.part_for(exponent, limit, progress.step(parts.size(), kept.orbits.size())));
        lengths.push_back(parts.back().last);
    }
    if (formula_.julia) {
        const long before = std::exchange(bits_, deep::bits_for_julia(formula_, parts.back(), exponent, bits_));
        if (bits_ != before) return make(std::move(scene.lattice), limit, precision, progress);
    }
    scene.orbit_bits = bits_;
    if (const std::tuple wanted(lengths, exponent, precision); wanted != kept.made_for) {
        kept.tables = {};
        kept.made_for = {};
        if (precision == Precision::deep)
            kept.tables = std::make_shared<const deep::Tables<double>>(formula_, parts, exponent, progress);
        else
            kept.tables = std::make_shared<const deep::Tables<float>>(formula_, parts, exponent, progress);
        kept.made_for = wanted;
    }
    scene.tables = kept.tables;
    return scene;
}

std::jthread SceneMaker::extend_meanwhile(const Scene& scene, std::uint32_t limit) const {
    return std::jthread([kept = cache_.kept, exponent = scene.lattice.exponent(), limit](const std::stop_token& stop) {
        try {
            const runtime::Progress progress([&](double) { return !stop.stop_requested(); });
            for (deep::Orbit& orbit : kept->orbits) orbit.part_for(exponent, limit, progress);
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `make` meets it again, if it goes that far
        }
    });
}

Result draw(const Scene& scene, const runtime::Execution& execution, runtime::ComputeClock& clock, const BandSink& sink,
            BandStore* store) {
    Result result{.precision = scene.precision, .iterations = scene.limit};
    const std::uint32_t width = scene.lattice.width(), height = scene.lattice.height();
    runtime::Verifier verifier(execution, clock, "pixel");
    BandCheck band_check(scene, verifier);
    Delivery delivery(sink);
    runtime::Scheduler<BandTask> scheduler(execution, scene, std::uint64_t{width} * height <= small_job);
    const auto part_for = [&](runtime::Range rows) {
        return execution.progress.part(static_cast<double>(rows.first) / height,
                                       static_cast<double>(rows.end()) / height);
    };
    const auto deliver = [&](runtime::Range rows, const BandTask::Result& rendered) {
        Band band = BandTask::band_of(scene, rows, rendered);
        result.total_iterations += rendered->iterations;
        result.inside += rendered->inside;
        verifier.off_the_clock([&] { band_check.check(band, *rendered, part_for(rows).part(1, 1)); });
        clock.delivering([&] { delivery.start(std::move(band), rows.end() == height); });
        part_for(rows).report(1);
    };
    for (std::uint32_t row = 0; row < height;) {
        if (const auto saved = store != nullptr ? store->load(row) : std::nullopt) {
            deliver({row, saved->rows}, saved->contents);
            result.resumed_rows += saved->rows;
            row += saved->rows;
            continue;
        }
        const runtime::Range missing{row, (store != nullptr ? store->next_after(row).value_or(height) : height) - row};
        double started = clock.seconds();
        scheduler.for_each_range(
            {}, missing, width, part_for(missing), [&](runtime::Range rows, const BandTask::Result& rendered) {
                if (store != nullptr && rows.end() != height)
                    clock.excluding([&] { store->offer(rows, *rendered, clock.seconds() - started); });
                deliver(rows, rendered);
                started = clock.seconds();
                return true;
            });
        row = static_cast<std::uint32_t>(missing.end());
    }
    clock.delivering([&] { delivery.finish(); });
    result.report.verification = verifier.result(std::uint64_t{width} * height);
    return result;
}

}  // namespace lockstep::mandelbrot
