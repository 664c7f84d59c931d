#include "mandelbrot/mandelbrot.hpp"

#include "mandelbrot/deep/accuracy.hpp"
#include "mandelbrot/preview.hpp"

namespace lockstep::mandelbrot {

runtime::Needs needs_of(const Fractal& fractal, Channels channels) {
    using Doubles = runtime::Needs::Doubles;
    fractal.validate();
    const Lattice lattice(fractal.view, channels.colours ? fractal.colouring.supersample : 1);
    std::vector<std::string> ignored;
    if (!needs_doubles(resolve(fractal.precision, lattice.relative_spacing(), nullptr, ignored))) return {};
    const bool shallow =
        resolve(Precision::automatic, lattice.relative_spacing(), nullptr, ignored) == Precision::single;
    return {fractal.precision == Precision::automatic ? Doubles::used_if_there : Doubles::required,
            shallow ? "--precision single" : "--precision deep-single"};
}

Result render(const Fractal& fractal, Channels channels, const runtime::Execution& execution, const BandSink& sink,
              OrbitCache* cache) {
    fractal.validate();
    runtime::ComputeClock clock(execution);
    // Fractions come out of the kernels that colour, so on their own they take the cheapest colouring.
    const Colouring colouring = channels.colours ? fractal.colouring : Colouring{.cycle = 1};
    const Lattice lattice(fractal.view, colouring.supersample);
    std::vector<std::string> warnings;
    const Precision precision = resolve(fractal.precision, lattice.relative_spacing(), execution.device, warnings);

    OrbitCache own_cache;
    SceneMaker maker(lattice, cache != nullptr ? *cache : own_cache);
    const double share = is_deep(precision) ? 0.2 : 0;  // of the work, before the first band
    Preview preview{fractal.iterations.value_or(0)};
    if (!fractal.iterations || is_fitted(colouring)) {
        preview = take_preview(maker, lattice, fractal.iterations, precision,
                               execution.unverified(execution.progress.part(0, share)));
    }
    const std::uint32_t limit = fractal.iterations.value_or(preview.limit);
    Scene scene = maker.make(lattice, limit, precision, execution.progress.part(0, share));
    if (channels.colours || channels.fractions)
        scene.set_colouring(colouring, std::make_shared<Palette>(make_palette(colouring, limit, preview.quantiles)));
    scene.counts = channels.counts || execution.verify;
    scene.fractions = channels.fractions;
    scene.count_work = channels.work && !scene.palette;

    Result result = draw(scene, execution.with(execution.progress.part(share, 1)), clock, sink);
    result.report.compute_seconds = clock.seconds();
    if (result.inside == std::uint64_t{lattice.width()} * lattice.height())
        warnings.emplace_back(
            "every pixel is inside the set; if there should be more to see, give a higher iteration limit");
    result.report.warnings = std::move(warnings);
    auto& verification = result.report.verification;
    if (execution.verify && is_deep(precision) && (!verification || verification->passed())) {
        result.accuracy = deep::measure_accuracy(scene, 200, execution.progress.part(1, 1));
        if (!verification) verification = runtime::Verification::nothing();
        verification->difference = deep::shortfall(*result.accuracy, precision);
    }
    return result;
}

}  // namespace lockstep::mandelbrot
