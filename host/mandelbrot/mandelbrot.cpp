#include "mandelbrot/mandelbrot.hpp"

#include "io/error.hpp"
#include "mandelbrot/band_store.hpp"
#include "mandelbrot/deep/accuracy.hpp"
#include "mandelbrot/preview.hpp"

namespace lockstep::mandelbrot {
namespace {

bool wants_distances(const Fractal& fractal, Channels channels) {
    return channels.distances || (channels.colours && fractal.colouring.uses_distances());
}

}  // namespace

runtime::Needs needs_of(const Fractal& fractal, Channels channels) {
    fractal.validate();
    if (fractal.precision != Precision::automatic && !needs_doubles(fractal.precision)) return {};
    const Lattice lattice(fractal.view, channels.colours ? fractal.colouring.supersample : 1);
    const bool shallow = cheapest_precision(fractal, lattice) == Precision::single;
    if (shallow && fractal.precision == Precision::automatic) return {};
    return {runtime::Needs::Doubles::exact,
            shallow ? format_message("[:precision=single:]") : format_message("[:precision=deep-single:]")};
}

bool Rendered::serves(const Fractal& wanted, Channels channels) const {
    return wanted.has_samples_of(fractal) && !channels.work && (has_distances || !wants_distances(wanted, channels));
}

SampleKeeper::SampleKeeper(Fractal fractal, Channels channels) {
    rendered_.has_distances = wants_distances(fractal, channels);
    rendered_.fractal = std::move(fractal);
    rendered_.samples = image_;
}

void SampleKeeper::add(const Band& band) {
    const std::size_t rows = rendered_.fractal.view.height * std::size_t{rendered_.fractal.colouring.supersample};
    image_->samples.reserve((rows + 1) * band.samples->columns);
    image_->append(*band.samples);
    rendered_.limit = band.limit;
    rendered_.precision = band.precision;
    rendered_.quantiles = band.quantiles;
}

namespace {

/// Finds the limit, the reference orbit and the quantiles that the picture needs.
Scene scene_to_iterate(const Fractal& fractal, const Colouring& colouring, bool needs_quantiles, OrbitCache& cache,
                       const runtime::Execution& execution, std::vector<std::string>& warnings) {
    const Lattice lattice(fractal.view, colouring.supersample);
    const Precision precision = resolve(fractal, lattice, warnings);
    SceneMaker maker(fractal.formula, lattice, cache);
    const runtime::Progress progress = execution.progress.part(0, is_deep(precision) ? 1 : 0);
    Preview preview{fractal.iterations.value_or(0)};
    if (!fractal.iterations || needs_quantiles)
        preview = take_preview(maker, lattice, fractal.iterations, precision, execution.unverified(progress));
    Scene scene = maker.make(lattice, fractal.iterations.value_or(preview.limit), precision, progress);
    scene.quantiles = preview.quantiles;
    return scene;
}

}  // namespace

Result render(const Fractal& fractal, Channels channels, const runtime::Execution& execution, const BandSink& sink,
              const Reuse& reuse) {
    constexpr double orbit_share = 0.2;  // of a deep picture's work
    fractal.validate();
    runtime::ComputeClock clock(execution);
    const bool recolours = reuse.rendered != nullptr && reuse.rendered->serves(fractal, channels);
    // Fractions come out of the kernels that colour, so on their own they take the cheapest colouring.
    const Colouring colouring =
        channels.colours ? fractal.colouring
                         : Colouring{.supersample = recolours ? fractal.colouring.supersample : 1, .cycle = 1};
    std::vector<std::string> warnings;
    OrbitCache own_cache;
    Scene scene = recolours ? Scene::of(*reuse.rendered)
                            : scene_to_iterate(fractal, colouring, is_fitted(colouring) || channels.samples,
                                               reuse.orbits != nullptr ? *reuse.orbits : own_cache,
                                               execution.with(execution.progress.part(0, orbit_share)), warnings);
    const CountRange range = colouring.transfer == Transfer::stretched
                                 ? find_count_range(scene, execution.unverified(execution.progress.part(0, 0)))
                                 : CountRange();
    if (channels.colours || channels.fractions || recolours)
        scene.set_colouring(colouring,
                            std::make_shared<Palette>(make_palette(colouring, scene.limit, scene.quantiles, range)));
    scene.counts = channels.counts;
    scene.fractions = channels.fractions;
    scene.keeps_samples = channels.samples;
    scene.distances = scene.distances || channels.distances;
    scene.count_work = channels.work && !scene.palette;

    // A verified run reads no bands, but it too finishes the picture that they were kept for.
    if (reuse.bands != nullptr && !recolours) reuse.bands->open(fractal, scene);
    BandStore* const bands = execution.verify || recolours ? nullptr : reuse.bands;
    scene.counts = scene.counts || execution.verify;
    const runtime::Progress drawing = execution.progress.part(scene.is_perturbed() ? orbit_share : 0, 1);
    Result result = draw(scene, execution.with(drawing), clock, sink, bands);
    result.recoloured = recolours;
    result.report.compute_seconds = clock.seconds();
    if (result.inside == std::uint64_t{fractal.view.width} * fractal.view.height)
        warnings.emplace_back(
            "every pixel is inside the set; if there should be more to see, give a higher iteration limit");
    result.report.warnings = std::move(warnings);
    auto& verification = result.report.verification;
    if (execution.verify && scene.is_perturbed() && (!verification || verification->passed())) {
        result.accuracy = deep::measure_accuracy(scene, 200, execution.progress.part(1, 1));
        if (!verification) verification = runtime::Verification::nothing();
        verification->difference = deep::shortfall(*result.accuracy, scene.precision);
    }
    return result;
}

}  // namespace lockstep::mandelbrot
