#include "mandelbrot/mandelbrot.hpp"
#include "api/arguments.hpp"
#include "api/job.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace lockstep;
using namespace lockstep::api;

namespace {

using mandelbrot::Band;
using mandelbrot::Channels;
using mandelbrot::Precision;

/// In the order of LOCKSTEP_PRECISION_...
constexpr std::initializer_list<Precision> precisions{Precision::automatic, Precision::single, Precision::double_,
                                                      Precision::deep, Precision::deep_single};

/// Checked here, so that a message names the field.
std::string decimal(const char* text, std::string_view name) {
    return mandelbrot::Decimal::read(io::trim(required_text(text, name)), name).text();
}

/// The request's fields and its list, as one set of settings.
mandelbrot::Settings settings_in(const lockstep_mandelbrot_request& request, bool coloured) {
    mandelbrot::Settings settings;
    const auto add = [&](std::string_view name, std::string_view text) {
        if (!settings.emplace(name, text).second)
            throw InputError(fmt::format("{} is given twice; drop one", io::printable(name)));
    };
    for (const char* entry : list_of(request.settings, request.setting_count, "settings")) {
        const std::string text = required_text(entry, "a setting");
        const std::size_t mark = text.find('=');
        if (mark == std::string::npos)
            throw InputError(fmt::format("a setting cannot be '{}'; it is NAME=VALUE", io::printable(text)));
        add(io::lower_case(io::trim(text.substr(0, mark))), io::trim(text.substr(mark + 1)));
    }
    add("size", fmt::format("{}x{}", request.width, request.height));
    if (request.iterations != 0) add("iterations", std::to_string(request.iterations));
    if (request.precision != 0) add("precision", to_string(chosen(request.precision, precisions, "precision")));
    if (!optional_text(request.center_re).empty() || !optional_text(request.center_im).empty())
        add("center", decimal(request.center_re, "center_re") + "," + decimal(request.center_im, "center_im"));
    if (!optional_text(request.zoom).empty()) add("zoom", decimal(request.zoom, "zoom"));
    if (request.xmin != 0 || request.xmax != 0 || request.ymin != 0 || request.ymax != 0)
        add("region", fmt::format("{},{},{},{}", request.xmin, request.xmax, request.ymin, request.ymax));
    if (!coloured) return settings;

    if (request.supersample != 0) add("supersample", std::to_string(request.supersample));
    if (chosen(request.coloring, {false, true}, "coloring")) add("coloring", "bands");
    if (request.palette_file == nullptr && !optional_text(request.palette).empty()) {
        add("palette", request.palette);
        settings.try_emplace("coloring", "smooth");  // the field's zero, which holds for the classic palette too
    }
    return settings;
}

mandelbrot::Fractal fractal_of(const lockstep_mandelbrot_request& request, Channels channels, Warnings& warnings) {
    const auto file = [](const void* contents, std::size_t bytes, const char* name) {
        check_not_null(contents, name);
        return io::InputFile(name, {static_cast<const char*>(contents), bytes});
    };
    std::optional<mandelbrot::Location> location;
    if (request.location != nullptr || request.location_bytes != 0) {
        io::InputFile contents = file(request.location, request.location_bytes, "location");
        location = mandelbrot::read_location(contents);
    }
    std::optional<mandelbrot::PaletteFile> palette;
    if (channels.colours && (request.palette_file != nullptr || request.palette_file_bytes != 0)) {
        io::InputFile contents = file(request.palette_file, request.palette_file_bytes, "palette_file");
        palette = mandelbrot::read_palette(contents, optional_text(request.palette));
    }
    mandelbrot::Location whole = combine(std::move(location), palette, settings_in(request, channels.colours));
    warnings.insert(warnings.end(), whole.warnings.begin(), whole.warnings.end());
    return std::move(whole.fractal);
}

lockstep_mandelbrot_result render(lockstep_device* device, const lockstep_mandelbrot_request& request,
                                  const lockstep_options* options, Channels channels, Warnings& warnings,
                                  const mandelbrot::BandSink& sink) {
    const mandelbrot::Fractal fractal = fractal_of(request, channels, warnings);
    const Job job(device, options, warnings, [&] { return needs_of(fractal, channels); });
    const mandelbrot::Result result = mandelbrot::render(fractal, channels, job.execution(), sink);
    const auto precision = std::ranges::find(precisions, result.precision) - precisions.begin();
    return job.finish(result.report, lockstep_mandelbrot_result{.total_iterations = result.total_iterations,
                                                                .inside = result.inside,
                                                                .iterations = result.iterations,
                                                                .precision = static_cast<std::uint32_t>(precision)});
}

}  // namespace

lockstep_status lockstep_mandelbrot_counts(lockstep_device* device, const lockstep_mandelbrot_request* request,
                                           const lockstep_options* options, uint32_t* counts, size_t count,
                                           lockstep_mandelbrot_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const lockstep_mandelbrot_request wanted = read_struct(request, "request");
        check_room(counts, count, wanted.height, wanted.width, "counts", "counts");
        answer.set(render(device, wanted, options, {}, warnings, [&](const Band& band) {
            std::ranges::copy(band.all_counts, counts + std::size_t{band.first_row} * band.width);
        }));
    });
}

lockstep_status lockstep_mandelbrot_picture(lockstep_device* device, const lockstep_mandelbrot_request* request,
                                            const lockstep_options* options, uint8_t* rgba, size_t bytes,
                                            lockstep_mandelbrot_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const lockstep_mandelbrot_request wanted = read_struct(request, "request");
        check_room(rgba, bytes, wanted.height, std::uint64_t{4} * wanted.width, "rgba", "bytes");
        answer.set(render(device, wanted, options, {.counts = false, .colours = true}, warnings, [&](const Band& band) {
            std::uint8_t* pixel = rgba + std::size_t{4} * band.first_row * band.width;
            for (std::uint32_t row = 0; row < band.rows; ++row) {
                for (const mandelbrot::Colour colour : band.colours(row)) {
                    const std::uint32_t opaque = colour | 0xff000000;
                    for (int byte = 0; byte < 4; ++byte) *pixel++ = static_cast<std::uint8_t>(opaque >> 8 * byte);
                }
            }
        }));
    });
}
