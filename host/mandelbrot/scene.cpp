#include "mandelbrot/scene.hpp"

#include "mandelbrot/band_check.hpp"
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

void Scene::set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours) {
    palette = std::move(colours);
    smooth = colouring.smooth;
    shading = colouring.shading ? static_cast<float>(lattice.side()) : 0;
}

SceneMaker::SceneMaker(const Lattice& deepest, OrbitCache& cache)
    : bits_(deep::bits_for(deepest.exponent())), cache_(cache) {}

Scene SceneMaker::make(Lattice lattice, std::uint32_t limit, Precision precision, const runtime::Progress& progress) {
    Scene scene{std::move(lattice), limit, precision};
    if (!is_deep(precision)) return scene;
    const Center& center = scene.lattice.center();
    if (!cache_.kept || !cache_.kept->orbit.is_for(center, bits_))
        cache_.kept = std::make_shared<KeptOrbit>(center, bits_);
    KeptOrbit& kept = *cache_.kept;
    const int exponent = scene.lattice.exponent();
    const auto orbit = kept.orbit.part_for(exponent, limit, progress);
    if (const std::tuple wanted(orbit.size(), exponent, precision); wanted != kept.made_for) {
        kept.tables = {};
        kept.made_for = {};
        if (precision == Precision::deep)
            kept.tables = std::make_shared<const deep::Tables<double>>(orbit, exponent, progress);
        else
            kept.tables = std::make_shared<const deep::Tables<float>>(orbit, exponent, progress);
        kept.made_for = wanted;
    }
    scene.tables = kept.tables;
    return scene;
}

std::jthread SceneMaker::extend_meanwhile(const Scene& scene, std::uint32_t limit) {
    return std::jthread([kept = cache_.kept, exponent = scene.lattice.exponent(), limit](const std::stop_token& stop) {
        try {
            kept->orbit.part_for(exponent, limit, runtime::Progress([&](double) { return !stop.stop_requested(); }));
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `make` meets it again, if it goes that far
        }
    });
}

Result draw(const Scene& scene, const runtime::Execution& execution, runtime::ComputeClock& clock,
            const BandSink& sink) {
    Result result{.precision = scene.precision, .iterations = scene.limit};
    const std::uint32_t width = scene.lattice.width(), height = scene.lattice.height();
    runtime::Verifier verifier(execution, clock, "pixel");
    BandCheck band_check(scene, verifier);
    Delivery delivery(sink);
    runtime::Scheduler<BandTask> scheduler(execution, scene, std::uint64_t{width} * height <= small_job);
    scheduler.for_each_range(
        {}, {0, height}, width, execution.progress, [&](runtime::Range rows, const BandTask::Result& rendered) {
            const double done = static_cast<double>(rows.end()) / height;
            Band band = BandTask::band_of(scene, rows, rendered);
            result.total_iterations += rendered->iterations;
            result.inside += rendered->inside;
            verifier.off_the_clock([&] { band_check.check(band, *rendered, execution.progress.part(done, done)); });
            clock.delivering([&] { delivery.start(std::move(band), rows.end() == height); });
            execution.progress.report(done);
            return true;
        });
    clock.delivering([&] { delivery.finish(); });
    result.report.verification = verifier.result(std::uint64_t{width} * height);
    return result;
}

}  // namespace lockstep::mandelbrot
