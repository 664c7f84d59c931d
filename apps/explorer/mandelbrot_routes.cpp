#include "explorer/mandelbrot_request.hpp"
#include "explorer/routes.hpp"
#include "explorer/wording.hpp"
#include "io/text.hpp"
#include "mandelbrot/files.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/formats/palette_file.hpp"
#include "mandelbrot/locate.hpp"
#include "mandelbrot/renderer.hpp"
#include "mandelbrot/samples.hpp"
#include "mandelbrot/settings.hpp"
#include "runtime/open_device.hpp"

namespace lockstep::explorer {
namespace {

using namespace mandelbrot;

/// 512 MB, which holds a window of 1440 x 2560 with 3 x 3 samples a pixel.
constexpr std::uint64_t max_kept_samples = 1U << 25;

Reuse reuse_in(Workbench& workbench) {
    auto& rendered = workbench.rendered();
    return {&workbench.orbits(), rendered ? &*rendered : nullptr};
}

/// The width and height of the pixels that wait for each other: a work-item's tile on a CPU, and a work-group on a GPU.
/// Null for the reference, which has no lanes, and for the deep kernel, which does not work in tiles.
Json waiting_group(runtime::Target target, Precision precision) {
    if (target.is_reference() || is_deep(precision)) return {};
    const runtime::Device& device = target.device();
    const unsigned width = device.lanes(precision == Precision::double_ ? sizeof(double) : sizeof(float));
    const unsigned height = direct_tile_height(device);
    if (device.shape() == runtime::Shape::cpu) return {width, height};
    for (const runtime::Tunable& tunable : tunables(device)) {
        if (tunable.name == "mandelbrot.group_side")
            return {width * device.value_of(tunable), height * device.value_of(tunable)};
    }
    return {};
}

}  // namespace

void mandelbrot_render(const Work& work) {
    const Fractal fractal = read_fractal(work.call);
    const bool counts = work.call.flag("counts");
    Channels channels{.counts = counts, .colours = !counts, .work = counts};
    std::optional<Rendered>& rendered = work.workbench.rendered();
    const std::uint64_t side = fractal.colouring.supersample;
    channels.samples = work.call.flag("keep") && !counts && !(rendered && rendered->serves(fractal, channels)) &&
                       side * side * fractal.view.width * fractal.view.height <= max_kept_samples;
    if (channels.samples) rendered.reset();
    SampleKeeper keeper(fractal, channels);
    const runtime::Execution execution = work.execution();
    const auto send_band = [&](const Band& band) {
        work.reply.send_array({{"row", band.first_row}, {"rows", band.rows}},
                              channels.colours ? band.all_colours : band.all_counts);
        if (channels.samples) keeper.add(band);
    };
    Result result = render(fractal, channels, execution, send_band, reuse_in(work.workbench));
    if (!execution.target.is_reference() && !execution.target.device().info().fp64.is_exact())
        warn_of_slow_doubles(execution.target.device(), needs_of(fractal, channels), result.report.warnings);
    if (channels.samples) rendered = keeper.rendered();
    work.reply.send({{"precision", to_string(result.precision)},
                     {"iterations", result.iterations},
                     {"total", result.total_iterations},
                     {"seconds", result.report.compute_seconds},
                     {"recoloured", result.recoloured},
                     {"kept", result.recoloured || channels.samples},
                     {"warnings", for_page(result.report.warnings)},
                     {"matrix", fractal.view.center().transform.matrix()},
                     {"group", waiting_group(execution.target, result.precision)}});
}

void mandelbrot_locate(const Work& work) {
    const Search search{.depth = work.call.real("depth"),
                        .at = mandelbrot::Point{work.call.real("x"), work.call.real("y")}};
    const Fractal fractal = read_fractal(work.call);
    try {
        const Minibrot found = locate(fractal, search, work.progress);
        work.reply.send({{"location", to_view(found.fractal)}, {"period", found.period}});
    } catch (const InputError& miss) {
        work.reply.send({{"miss", for_page(miss)}});
    }
}

void mandelbrot_open(const Work& work) {
    io::InputFile file(io::printable(work.call.text("name")), work.call.attachment());
    const Location location = read_location(file);
    location.require_place();
    work.reply.send({{"location", to_view(location.fractal)}, {"warnings", for_page(location.warnings)}});
}

void mandelbrot_palette(const Work& work) {
    io::InputFile file(io::printable(work.call.text("name")), work.call.attachment());
    const PaletteFile palette = read_palette(file);
    Fractal fractal;
    palette.apply_to(fractal.colouring);
    const Json view = to_view(fractal);
    Json changes;
    for (const Setting& setting : all_settings()) {
        const std::string name(setting.name);
        const bool is_given = palette.made_for ? setting.is_colour && name != "supersample"
                                               : name == "palette" || name == "colours" || name == "transfer";
        if (is_given && view.contains(name)) changes[name] = view[name];
    }
    work.reply.send({{"changes", changes}, {"warnings", for_page(palette.warnings)}});
}

void mandelbrot_png(const Work& work) {
    const Fractal fractal = read_fractal(work.call);
    std::string png;
    io::OutputFile file("the picture", png);
    render(fractal, {.counts = false, .colours = true}, work.execution(), png_sink(file, fractal),
           reuse_in(work.workbench));
    work.reply.send(Json::object(), png);
}

void mandelbrot_kfr(const Work& work) {
    const auto limit =
        work.call.has("limit") ? std::optional(work.call.integer("limit", 1U, Fractal::max_iterations)) : std::nullopt;
    work.reply.send(Json::object(), to_kfr(read_fractal(work.call), limit));
}

}  // namespace lockstep::explorer
