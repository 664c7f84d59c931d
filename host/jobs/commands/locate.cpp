#include "mandelbrot/locate.hpp"
#include "io/text.hpp"
#include "jobs/mandelbrot_options.hpp"

#include <fmt/format.h>

namespace lockstep::jobs {
namespace {

/// 0.75 or 3/4.
double read_depth(const Arguments& arguments) {
    const std::string text = arguments.text("depth").value_or("1");
    const auto parts = io::split(text, '/');
    const auto above = io::to_real(io::trim(parts.front())),
               below = parts.size() == 1 ? 1 : io::to_real(io::trim(parts.back()));
    if (parts.size() > 2 || !above || !below) arguments.reject("depth", "a share such as 0.75 or 3/4");
    return *above / *below;
}

std::optional<mandelbrot::Point> read_pixel(const Arguments& arguments) {
    const auto text = arguments.text("at");
    if (!text) return std::nullopt;
    const auto parts = io::split(*text, ',');
    const auto x = io::to_real(io::trim(parts.front())), y = io::to_real(io::trim(parts.back()));
    if (parts.size() != 2 || !x || !y) arguments.reject("at", "a pixel's column and row, such as 640,360");
    return mandelbrot::Point{*x, *y};
}

Exit run_locate(const Arguments& arguments) {
    const mandelbrot::Location location = read_location(arguments);
    location.require_place();
    const mandelbrot::Search search{arguments.count<std::uint32_t>("period"), read_depth(arguments),
                                    arguments.has("bulbs"), read_pixel(arguments)};
    Outputs outputs(arguments, {"kfr", "toml"});
    spare_location(outputs, arguments);
    spare_palette(outputs, arguments);
    Session session(arguments, {}, Session::Opening::deferred);
    for (const std::string& warning : location.warnings) session.warn(warning);

    const runtime::Stopwatch watch;
    const mandelbrot::Minibrot found = locate(location.fractal, search, session.execution().progress);
    const runtime::Report report{watch.seconds()};
    const std::uint32_t limit = found.fractal.iterations.value();
    write_locations(session, outputs, found.fractal, limit);

    const auto [re, im, zoom, transform] = found.fractal.view.center();
    const Json json{{"period", found.period},
                    {"center_re", re.text()},
                    {"center_im", im.text()},
                    {"size", found.size.text()},
                    {"zoom", zoom.text()},
                    {"iterations", limit},
                    {"rotate", transform.rotate},
                    {"flip", transform.flip},
                    {"stretch", {transform.stretch_amount, transform.stretch_angle}}};
    session.name_the_place("the host");
    session.finish(
        report, outputs, json,
        fmt::format("period {}, size {}, turned by {:.4g} degrees\nre = {}\nim = {}\nzoom {}, with {}\n{:.3g} s for {}",
                    io::with_commas(found.period), found.size.text(), transform.rotate, re.text(), im.text(),
                    zoom.text(), io::counted(limit, "iteration"), report.compute_seconds,
                    io::counted(found.newton_steps, "Newton step")));
    return Exit::done;
}

}  // namespace

Command locate_command() {
    return {"locate", "Find the minibrot of the lowest period in a view",
            with_device_options(with_location_options({
                {"at", "X,Y", "Search near this pixel of the view, counted from its top left"},
                {"bulbs", "", "Stop at a bulb too, and not only at a small copy of the set"},
                {"period", "N", "Find the nearest of this period"},
                {"depth", "SHARE", "Stop at this share of its depth, such as 3/4 (default 1)"},
                output_option("A .kfr or .f3.toml that frames it"),
            })),

            run_locate};
}

}  // namespace lockstep::jobs
