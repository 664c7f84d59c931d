#include "mandelbrot/zoom/zoom.hpp"

#include "io/error.hpp"
#include "io/host_memory.hpp"
#include "io/text.hpp"
#include "mandelbrot/preview.hpp"
#include "mandelbrot/zoom/colours.hpp"
#include "mandelbrot/zoom/compositor.hpp"
#include "mandelbrot/zoom/levels.hpp"

#include <future>
#include <utility>

namespace lockstep::mandelbrot::zoom {
namespace {

/// A ring gets this many times the limit that its preview finds enough, so that no seam shows where the limit rises.
constexpr std::uint64_t headroom = 4;

class FilmRenderer {
public:
    FilmRenderer(const Film& film, const RingStore& store, const SampleFolder* samples,
                 const runtime::Execution& execution)
        : film_(film), colouring_(film.last.colouring), execution_(execution), clock_(execution), map_(film),
          store_(store), samples_(samples), verifies_(execution.compares()),
          maker_(film.last.formula, lattice(map_.ring_count() - 1), cache_), result_{.rings = map_.ring_count()} {}

    /// Chooses each ring's precision and limit, and the palette.
    void plan(const runtime::Progress& progress) {
        std::optional<Still> still;
        std::vector<std::uint32_t> least;
        for (std::uint32_t i = 0; i < result_.rings; ++i) {
            if (is_kept(i)) still = samples_->plan(i).value().still;
            plans_.push_back(is_kept(i) ? samples_->plan(i).value() : preview_ring(i, progress.step(i, result_.rings)));
            result_.iterations = std::max(result_.iterations, plans_.back().limit);
            least.push_back(plans_.back().least);
        }
        if (!still && (film_.ends_on_still || samples_ != nullptr)) still = preview_still(progress.part(1, 1));
        for (RingPlan& each : plans_) each.still = still.value_or(Still());
        palette_ = std::make_shared<Palette>(
            steady_palette(colouring_, result_.iterations, least, film_.ends_on_still ? &still.value() : nullptr));
    }

    /// False if a ring differs from the reference.
    bool draw_rings(const runtime::Progress& progress) {
        for (std::uint32_t i = 0; i < result_.rings && difference_.empty(); ++i) {
            const runtime::Progress here = progress.step(i, result_.rings);
            here.report(0);
            if (!verifies_ && store_.has(i, plans_[i].precision) && (samples_ == nullptr || is_kept(i))) {
                ++result_.resumed_rings;
                continue;
            }
            store_.save(i, plans_[i].precision, [&](const BandSink& sink) {
                draw_ring(i, sink, here);
                return difference_.empty();
            });
        }
        if (verifies_) {
            result_.report.verification = {
                std::min(checked_share_, 1.0),
                fmt::format("{:.3g}% of the pixels of {}", 100 * checked_share_, io::counted(result_.rings, "ring")),
                difference_};
        }
        return difference_.empty();
    }

    /// One frame is written while the next is composed.
    void cut_frames(FrameSink& sink, const runtime::Progress& progress) {
        const View& view = film_.last.view;
        Compositor compositor(view, map_, store_);
        std::vector<io::Rgb> pixels(std::size_t{view.width} * view.height), written(pixels.size());
        std::future<void> writing;
        const auto wait = [&] {
            if (writing.valid()) clock_.excluding([&] { writing.get(); });
        };
        for (std::uint32_t i = 0; i < film_.frames; ++i) {
            progress.report(static_cast<double>(i) / film_.frames);
            if (!sink.wants(i)) continue;
            compositor.compose(film_.remaining(i), pixels);
            wait();
            pixels.swap(written);
            writing = std::async(std::launch::async, [&sink, &written, i] { sink.write(i, written); });
        }
        wait();
    }

    FilmResult finish() {
        result_.report.compute_seconds = clock_.seconds();
        return result_;
    }

private:
    /// A verified run reads no samples.
    [[nodiscard]] bool is_kept(std::uint32_t ring) const {
        return samples_ != nullptr && !verifies_ && samples_->plan(ring);
    }

    Precision precision_for(const Lattice& samples) {
        std::vector<std::string>& warnings = result_.report.warnings;
        const Precision precision = resolve(film_.last, samples, warnings);
        warnings.erase(std::unique(warnings.begin(), warnings.end()), warnings.end());
        return precision;
    }

    RingPlan preview_ring(std::uint32_t ring, const runtime::Progress& progress) {
        const Lattice samples = lattice(ring);
        const Precision precision = precision_for(samples);
        const Preview preview =
            take_preview(maker_, samples, film_.last.iterations, precision, execution_.unverified(progress));
        const std::uint64_t limit =
            std::min<std::uint64_t>(headroom * preview.limit, film_.last.iterations.value_or(Fractal::max_iterations));
        return {precision, std::max(result_.iterations, static_cast<std::uint32_t>(limit)), preview.quantiles.least};
    }

    Still preview_still(const runtime::Progress& progress) {
        const Lattice samples(film_.last.view, colouring_.supersample);
        const Precision precision = precision_for(samples);
        const runtime::Execution unverified = execution_.unverified(progress);
        Still still{take_preview(maker_, samples, film_.last.iterations, precision, unverified)};
        still.preview.limit = film_.last.iterations.value_or(still.preview.limit);
        if (colouring_.transfer == Transfer::stretched || samples_ != nullptr)
            still.range = find_count_range(maker_.make(samples, still.preview.limit, precision, progress), unverified);
        return still;
    }

    /// `weight` is the share of the ring's pixels that the scene stands for.
    void draw_checked(std::uint32_t ring, Scene scene, double weight, const BandSink& sink,
                      const runtime::Progress& progress) {
        if (!difference_.empty()) return;
        scene.counts = verifies_;
        if (const auto checked = draw(scene, execution_.with(progress), clock_, sink).report.verification) {
            checked_share_ += weight * checked->share / result_.rings;
            if (!checked->passed()) difference_ = fmt::format("in ring {}, {}", ring, checked->difference);
        }
    }

    Scene scene_to_iterate(std::uint32_t ring, const runtime::Progress& progress) {
        return maker_.make(lattice(ring), plans_[ring].limit, plans_[ring].precision, progress.part(0, 0));
    }

    /// Iterates a ring, unless its samples are kept.
    Rendered samples_of(std::uint32_t ring, const runtime::Progress& progress) {
        if (is_kept(ring)) {
            ++result_.recoloured_rings;
            return samples_->load(ring);
        }
        Scene scene = scene_to_iterate(ring, progress);
        const Colouring cheapest{.supersample = colouring_.supersample, .cycle = 1};
        scene.set_colouring(cheapest, std::make_shared<Palette>(make_palette(cheapest, scene.limit, {})));
        scene.keeps_samples = true;
        scene.distances = samples_ != nullptr || colouring_.uses_distances();
        const Lattice& shape = scene.lattice;
        const auto image = std::make_shared<SampleImage>();
        image->samples.reserve((shape.width() * shape.side() + std::size_t{1}) * (shape.height() * shape.side() + 1));
        draw_checked(
            ring, scene, 1, [&](const Band& band) { image->append(*band.samples); }, progress);
        if (scene.distances) to_ring_axes(*image, shape);
        const View view{shape.width(), shape.height(), shape.center()};
        const std::uint32_t least = plans_[ring].least;
        Rendered rendered{{view, scene.limit, scene.precision, {.supersample = shape.side()}, film_.last.formula},
                          scene.limit,
                          scene.precision,
                          Quantiles::of({&least, 1}),
                          scene.distances,
                          image};
        if (samples_ != nullptr && difference_.empty())
            clock_.excluding([&] { samples_->save(ring, plans_[ring], rendered); });
        return rendered;
    }

    void draw_ring(std::uint32_t ring, const BandSink& sink, const runtime::Progress& progress) {
        const int first = map_.rendered_level(ring);
        const auto draw_level = [&](Scene scene, int level, double weight, const runtime::Progress& part) {
            const std::uint32_t side = scene.lattice.side() << std::max(level - map_.top_level(), 0);
            scene.set_colouring(colouring_, palette_, film_.last.view.width, side);
            if (!film_.paints_levels()) scene.shading /= static_cast<float>(1 << level);
            draw_checked(ring, std::move(scene), weight, sink, part);
        };
        if (samples_ == nullptr && !film_.paints_levels())
            return draw_level(scene_to_iterate(ring, progress), first, 1, progress);
        const Rendered rendered = samples_of(ring, progress.part(0, 0.8));
        for (int level = first; level <= map_.last_painted_level(ring); ++level)
            draw_level(level_scene(map_, ring, level, rendered, !colouring_.analytic), level, 0, progress.part(1, 1));
    }

    [[nodiscard]] Lattice lattice(std::uint32_t ring) const { return Lattice(map_.ring(ring), colouring_.supersample); }

    const Film& film_;
    const Colouring& colouring_;
    const runtime::Execution& execution_;
    runtime::ComputeClock clock_;
    ExponentialMap map_;
    const RingStore& store_;
    const SampleFolder* samples_;
    bool verifies_;
    OrbitCache cache_;
    SceneMaker maker_;
    std::vector<RingPlan> plans_;
    double checked_share_ = 0;
    std::string difference_;
    std::shared_ptr<const Palette> palette_;
    FilmResult result_;
};

}  // namespace

void require_memory(const Film& film, bool keeps_samples) {
    const View& view = film.last.view;
    const std::uint64_t two_frames = 2 * sizeof(io::Rgb) * view.width * view.height;
    const ExponentialMap map(film);
    const std::uint64_t side = film.last.colouring.supersample;
    // Writing or reading an EXR takes up to two copies more.
    const std::uint64_t copies = keeps_samples ? 3 : film.paints_levels() ? 1 : 0;
    const std::uint64_t samples = copies * sizeof(Sample) * side * side * map.columns(0) * map.rows(0);
    io::require_host_memory(std::max(samples, two_frames + Compositor::bytes_needed(view, map, film.octaves())),
                            fmt::format("a video of {}x{}", view.width, view.height),
                            format_message("choose a smaller [:size:]"));
}

FilmResult render(const Film& film, const RingStore& store, const SampleFolder* samples,
                  const runtime::Execution& execution, FrameSink& sink) {
    film.validate();
    FilmRenderer renderer(film, store, samples, execution);
    renderer.plan(execution.progress.part(0, 0.03));
    if (renderer.draw_rings(execution.progress.part(0.03, 0.7)))
        renderer.cut_frames(sink, execution.progress.part(0.7, 1));
    return renderer.finish();
}

}  // namespace lockstep::mandelbrot::zoom
