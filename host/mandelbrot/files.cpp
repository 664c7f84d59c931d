#include "mandelbrot/files.hpp"

#include "io/npy.hpp"
#include "io/png_writer.hpp"
#include "mandelbrot/formats/exr.hpp"

namespace lockstep::mandelbrot {
namespace {

BandSink npy_sink(io::OutputFile& file, const View& view) {
    file.require_space(sizeof(std::uint32_t) * view.width * view.height);
    io::write_npy_header(file, {'u', 4}, std::array<std::uint64_t, 2>{view.height, view.width});
    return [&file](const Band& band) { file.write_array(band.all_counts); };
}

}  // namespace

Channels channels_for(const std::function<bool(std::string_view)>& has) {
    return {.counts = has("npy"), .colours = has("png") || has("exr"), .samples = has("exr"), .distances = has("exr")};
}

BandSink sink_for(std::string_view format, io::OutputFile& file, const Location& location) {
    const Fractal& fractal = location.fractal;
    if (format == "png") return png_sink(file, fractal, location.has_place);
    if (format == "npy") return npy_sink(file, fractal.view);
    location.require_place();
    if (format == "exr") return exr_sink(file, fractal);
    if (format == "toml") check_fraktaler_has(fractal.formula);
    return [](const Band&) {};
}

std::string location_text(std::string_view format, const Fractal& fractal, std::uint32_t limit,
                          std::vector<std::string>& warnings) {
    if (format == "toml") return to_fraktaler(fractal, limit);
    if (!is_known_to_kalles_fraktaler(fractal.formula))
        warnings.emplace_back("Kalles Fraktaler does not have this formula, so only Lockstep draws it from the .kfr");
    return to_kfr(fractal, limit);
}

BandSink png_sink(io::OutputFile& file, const Fractal& fractal, bool has_place) {
    // The header waits for the first band, which tells the iteration limit.
    return [&file, fractal, has_place, png = std::shared_ptr<io::PngWriter>()](const Band& band) mutable {
        const View& view = fractal.view;
        if (!png) {
            png = std::make_shared<io::PngWriter>(file, view.width, view.height, io::PngWriter::Pixels::rgbx,
                                                  std::span<const io::Rgb>(), 8,
                                                  has_place ? to_kfr(fractal, band.limit) : "");
        }
        for (std::uint32_t row = 0; row < band.rows; ++row) png->write_row(std::as_bytes(band.colours(row)));
        if (band.first_row + band.rows == view.height) png->finish();
    };
}

BandSink smooth_npy_sink(io::OutputFile& file, const View& view) {
    file.require_space(sizeof(double) * view.width * view.height);
    io::write_npy_header(file, {'f', 8}, std::array<std::uint64_t, 2>{view.height, view.width});
    return [&file](const Band& band) {
        std::vector<double> levels(band.width);
        for (std::uint32_t row = 0; row < band.rows; ++row) {
            for (std::uint32_t x = 0; x < band.width; ++x)
                levels[x] = band.counts(row)[x] + static_cast<double>(band.fractions(row)[x]);
            file.write_array(std::span(levels));
        }
    };
}

}  // namespace lockstep::mandelbrot
