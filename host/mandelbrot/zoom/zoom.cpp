#include "mandelbrot/zoom/zoom.hpp"

#include "io/error.hpp"
#include "io/host_memory.hpp"
#include "io/text.hpp"
#include "mandelbrot/preview.hpp"
#include "mandelbrot/zoom/colours.hpp"
#include "mandelbrot/zoom/compositor.hpp"

#include <future>
#include <utility>

namespace lockstep::mandelbrot::zoom {
namespace {

/// A ring gets this many times the limit that its preview finds enough, so that no seam shows where the limit rises.
constexpr std::uint64_t headroom = 4;

class FilmRenderer {
public:
    FilmRenderer(const Film& film, const RingStore& store, const runtime::Execution& execution)
        : film_(film), colouring_(film.last.colouring), execution_(execution), clock_(execution), map_(film),
          store_(store),
          maker_(film.last.formula, lattice(map_.ring_count() - 1), cache_), result_{.rings = map_.ring_count()} {
        // Both are defined on a flat picture, and the rings are not.
        if (std::exchange(colouring_.slope, {}).strength != 0)
            result_.report.warnings.emplace_back("a video has no slope lighting");
        if (std::exchange(colouring_.analytic, false))
            result_.report.warnings.emplace_back(
                "a video is shaded by the neighbours' counts, and not by analytic distances");
    }

    /// Chooses each ring's precision and limit, and the palette.
    void plan(const runtime::Progress& progress) {
        const std::uint64_t most = film_.last.iterations.value_or(Fractal::max_iterations);
        std::vector<std::uint32_t> least;
        std::vector<std::string>& warnings = result_.report.warnings;
        for (std::uint32_t i = 0; i < result_.rings; ++i) {
            const Lattice ring = lattice(i);
            const Precision precision = resolve(film_.last, ring, warnings);
            warnings.erase(std::unique(warnings.begin(), warnings.end()), warnings.end());
            const Preview preview = take_preview(maker_, ring, film_.last.iterations, precision,
                                                 execution_.unverified(progress.step(i, result_.rings)));
            result_.iterations =
                std::max(result_.iterations, static_cast<std::uint32_t>(std::min(headroom * preview.limit, most)));
            plans_.push_back({precision, result_.iterations});
            least.push_back(preview.quantiles.least);
        }
        palette_ = std::make_shared<Palette>(steady_palette(colouring_, result_.iterations, least));
    }

    /// False if a ring differs from the reference.
    bool draw_rings(const runtime::Progress& progress) {
        const bool verify = execution_.compares();
        double share = 0;
        std::string difference;
        for (std::uint32_t i = 0; i < result_.rings && difference.empty(); ++i) {
            const runtime::Progress here = progress.step(i, result_.rings);
            here.report(0);
            if (!verify && store_.has(i, plans_[i].precision)) {
                ++result_.resumed_rings;
                continue;
            }
            Scene scene = maker_.make(lattice(i), plans_[i].limit, plans_[i].precision, here.part(0, 0));
            scene.set_colouring(colouring_, palette_);
            scene.counts = verify;
            scene.shading /= static_cast<float>(1 << map_.rendered_level(i));
            store_.save(i, scene.precision, [&](const BandSink& sink) {
                if (const auto checked = draw(scene, execution_.with(here), clock_, sink).report.verification) {
                    share += checked->share / result_.rings;
                    if (!checked->passed()) difference = fmt::format("in ring {}, {}", i, checked->difference);
                }
                return difference.empty();
            });
        }
        if (verify) {
            result_.report.verification = {
                std::min(share, 1.0),
                fmt::format("{:.3g}% of the pixels of {}", 100 * share, io::counted(result_.rings, "ring")),
                difference};
        }
        return difference.empty();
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
    struct Plan {
        Precision precision;
        std::uint32_t limit;
    };

    [[nodiscard]] Lattice lattice(std::uint32_t ring) const { return Lattice(map_.ring(ring), colouring_.supersample); }

    const Film& film_;
    Colouring colouring_;
    const runtime::Execution& execution_;
    runtime::ComputeClock clock_;
    ExponentialMap map_;
    const RingStore& store_;
    OrbitCache cache_;
    SceneMaker maker_;
    std::vector<Plan> plans_;
    std::shared_ptr<const Palette> palette_;
    FilmResult result_;
};

}  // namespace

void require_memory(const Film& film) {
    const View& view = film.last.view;
    const std::uint64_t two_frames = 2 * sizeof(io::Rgb) * view.width * view.height;
    io::require_host_memory(two_frames + Compositor::bytes_needed(view, ExponentialMap(film), film.octaves()),
                            fmt::format("a video of {}x{}", view.width, view.height),
                            format_message("choose a smaller [:size:]"));
}

FilmResult render(const Film& film, const RingStore& store, const runtime::Execution& execution, FrameSink& sink) {
    film.validate();
    FilmRenderer renderer(film, store, execution);
    renderer.plan(execution.progress.part(0, 0.03));
    if (renderer.draw_rings(execution.progress.part(0.03, 0.7)))
        renderer.cut_frames(sink, execution.progress.part(0.7, 1));
    return renderer.finish();
}

}  // namespace lockstep::mandelbrot::zoom
