#include "mandelbrot/mandelbrot.hpp"
#include "cli/report.hpp"
#include "cli/session.hpp"
#include "io/text.hpp"
#include "mandelbrot/files.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

using namespace mandelbrot;

View read_view(const Arguments& arguments) {
    arguments.exclude("--region", "--center");
    arguments.exclude("--region", "--zoom");
    View view;
    if (const auto size = arguments.size("--size")) {
        view.width = (*size)[0];
        view.height = (*size)[1];
    }
    if (const auto edges = arguments.reals("--region", "XMIN,XMAX,YMIN,YMAX")) {
        view.place = Region{edges->at(0), edges->at(1), edges->at(2), edges->at(3)};
        return view;
    }
    Center center;
    if (const auto point = arguments.reals("--center", "RE,IM")) center = {point->at(0), point->at(1), 1};
    center.zoom = arguments.real("--zoom").value_or(center.zoom);
    view.place = center;
    return view;
}

Picture read_picture(const Arguments& arguments) {
    Picture picture;
    picture.palette = io::lower_case(arguments.text("--palette").value_or(picture.palette));
    picture.coloring =
        arguments.choice<Coloring>("--coloring", {{"smooth", Coloring::smooth}, {"bands", Coloring::bands}})
            .value_or(picture.palette == "classic" ? Coloring::bands : Coloring::smooth);
    // The picture that comes of asking for nothing is a showpiece, and is antialiased.
    const bool showpiece = !arguments.has("--region") && !arguments.has("--center") && !arguments.has("--zoom") &&
                           !arguments.has("--size");
    picture.supersample = arguments.count<std::uint32_t>("--supersample").value_or(showpiece ? 3 : 1);
    return picture;
}

Exit run(const Arguments& arguments) {
    Request request{.view = read_view(arguments), .picture = read_picture(arguments)};
    request.iterations = arguments.count<std::uint32_t>("--iterations").value_or(request.iterations);
    request.precision = arguments
                            .choice<Precision>("--precision", {{"auto", Precision::automatic},
                                                               {"single", Precision::single},
                                                               {"double", Precision::double_}})
                            .value_or(Precision::automatic);
    request.validate();

    const std::array<std::string, 1> standard{"mandelbrot.png"};
    Outputs outputs(arguments.has("--output") || arguments.has("--json") ? arguments.all("--output") : standard,
                    {"png", "npy"});
    if (!outputs.has("png")) request.picture.reset();
    std::vector<BandSink> sinks;
    for (auto& [format, file] : outputs) sinks.push_back((format == "png" ? png_sink : npy_sink)(file, request.view));

    Session session(arguments);
    const Result result = render(request, session.execution(), [&](const Band& band) {
        for (const BandSink& sink : sinks) sink(band);
    });

    const View& view = request.view;
    return session.finish(
        result.report, outputs,
        {{"width", view.width},
         {"height", view.height},
         {"iterations", request.iterations},
         {"precision", to_string(result.precision)},
         {"total_iterations", result.total_iterations},
         {"inside", result.inside}},
        fmt::format("{}x{} in {} precision: {} in all, {} inside\n{}", view.width, view.height,
                    to_string(result.precision), io::counted(result.total_iterations, "iteration"),
                    io::counted(result.inside, "pixel"),
                    speed(static_cast<double>(result.total_iterations), "iterations", result.report.compute_seconds)));
}

}  // namespace

Command mandelbrot_command() {
    return {"mandelbrot",
            "Draw the Mandelbrot set",
            with_job_options({
                {"--size", "WxH", "Pixels (default 1920x1080)"},
                {"--iterations", "N", "The limit at which a point counts as inside (default 1000)"},
                {"--region", "XMIN,XMAX,YMIN,YMAX", "The view, by its edges"},
                {"--center", "RE,IM", "The view, by its middle"},
                {"--zoom", "Z", "With --center: the view is 4/Z high (default 1)"},
                {"--precision", "auto|single|double", "Arithmetic (default: the cheapest that suits the view)"},
                {"--palette", "NAME", fmt::format("{} (default: the first)", fmt::join(palette_names(), ", "))},
                {"--coloring", "smooth|bands", "Blend between counts, or not (default smooth; bands for classic)"},
                {"--supersample", "N", "Average N x N samples for each pixel of the picture (1 to 8)"},
                output_option("A .png picture or .npy counts (default mandelbrot.png)"),
            }),
            {"--center -0.7436438,0.1318259 --zoom 4e4 --iterations 3000 --supersample 2 -o spiral.png",
             "--size 900x600 --iterations 200 --region -2.2,0.8,-1,1 --verify -o counts.npy"},
            run};
}

}  // namespace lockstep::cli
