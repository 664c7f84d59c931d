#include "mandelbrot/mandelbrot.hpp"
#include "cli/figures.hpp"
#include "cli/mandelbrot_options.hpp"
#include "cli/session.hpp"
#include "io/text.hpp"
#include "mandelbrot/files.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

using namespace mandelbrot;

/// The picture that comes of asking for nothing is a showpiece, and is antialiased.
bool is_showpiece(const Arguments& arguments) {
    return std::ranges::none_of(std::array{"LOCATION", "--region", "--center", "--zoom", "--size", "--supersample"},
                                [&](const char* name) { return arguments.has(name); });
}

std::vector<std::string> output_paths(const Arguments& arguments) {
    std::vector<std::string> paths(arguments.all("--output").begin(), arguments.all("--output").end());
    if (const auto smooth = arguments.text("--smooth-counts")) {
        if (!io::lower_case(*smooth).ends_with(".npy")) arguments.reject("--smooth-counts", "a name that ends in .npy");
        paths.push_back(*smooth);
    }
    if (paths.empty() && !arguments.has("--json")) paths.emplace_back("mandelbrot.png");
    return paths;
}

Exit print_result(Session& session, Outputs& outputs, const View& view, const Result& result) {
    Json json{{"width", view.width},
              {"height", view.height},
              {"iterations", result.iterations},
              {"precision", to_string(result.precision)},
              {"total_iterations", result.total_iterations},
              {"inside", result.inside}};
    std::string text = fmt::format("{}x{} in {} precision, up to {}: {} in all, {} inside\n", view.width, view.height,
                                   to_string(result.precision), io::counted(result.iterations, "iteration"),
                                   io::with_commas(result.total_iterations), io::counted(result.inside, "pixel"));
    if (const auto& accuracy = result.accuracy) {
        json["accuracy"] = {{"sampled", accuracy->sampled},
                            {"stable", accuracy->stable},
                            {"equal", accuracy->equal},
                            {"conclusive", accuracy->conclusive},
                            {"share", accuracy->stable != 0 ? Json(1.0 * accuracy->equal / accuracy->stable) : Json()}};
        text += fmt::format("accuracy: {}{} of {} equal direct MPFR iteration ({} sampled)\n",
                            accuracy->conclusive ? "" : "inconclusive, with too few pixels to fail: ", accuracy->equal,
                            io::counted(accuracy->stable, "stable pixel"), accuracy->sampled);
    }
    text += speed(static_cast<double>(result.total_iterations), "iterations", result.report.compute_seconds);
    return session.finish(result.report, outputs, std::move(json), std::move(text));
}

Exit run_mandelbrot(const Arguments& arguments) {
    auto [fractal, warnings] = read_location(arguments);
    if (is_showpiece(arguments)) fractal.colouring.supersample = 3;

    Outputs outputs(output_paths(arguments), {"png", "npy", "kfr"});
    const auto smooth_path = arguments.text("--smooth-counts");
    const Channels channels{
        .counts = outputs.has("npy"), .colours = outputs.has("png"), .fractions = smooth_path.has_value()};
    std::vector<BandSink> sinks;
    for (auto& [format, file] : outputs) {
        if (format == "png") sinks.push_back(png_sink(file, fractal));
        if (format == "npy")
            sinks.push_back((smooth_path == file.path().string() ? smooth_npy_sink : npy_sink)(file, fractal.view));
    }

    Session session(arguments, needs_of(fractal, channels));
    for (const std::string& warning : warnings) session.warn(warning);
    const Result result = render(fractal, channels, session.execution(), [&](const Band& band) {
        for (const BandSink& sink : sinks) sink(band);
    });
    for (auto& [format, file] : outputs) {
        if (format == "kfr") file.write(to_kfr(fractal, result.iterations));
    }
    return print_result(session, outputs, fractal.view, result);
}

}  // namespace

Command mandelbrot_command() {
    return {"mandelbrot",
            "Draw the Mandelbrot set, at any depth",
            with_job_options(with_location_options({
                output_option("A .png picture, .npy counts or .kfr location (default mandelbrot.png)"),
                {"--smooth-counts", "FILE", "Also write continuous counts as a float64 .npy, for use in NumPy"},
            })),
            {"--center -0.7436438,0.1318259 --zoom 4e4 --iterations 3000 --supersample 2 -o spiral.png",
             "--center 0,1 --zoom 1e500 --size 960x540 --shading -o deep.png -o deep.kfr",
             "--size 900x600 --iterations 200 --region -2.2,0.8,-1,1 --verify -o counts.npy"},
            run_mandelbrot,
            true};
}

}  // namespace lockstep::cli
