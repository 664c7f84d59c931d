#include "mandelbrot/files.hpp"

#include "io/npy.hpp"
#include "io/png_writer.hpp"

namespace lockstep::mandelbrot {

BandSink png_sink(io::OutputFile& file, const View& view) {
    const auto png = std::make_shared<io::PngWriter>(file, view.width, view.height, io::PngWriter::Pixels::rgbx);
    return [png, height = view.height](const Band& band) {
        for (std::uint32_t row = 0; row < band.rows; ++row) png->write_row(std::as_bytes(band.colours(row)));
        if (band.first_row + band.rows == height) png->finish();
    };
}

BandSink npy_sink(io::OutputFile& file, const View& view) {
    io::write_npy_header(file, {'u', 4}, std::array<std::uint64_t, 2>{view.height, view.width});
    return [&file](const Band& band) {
        if (band.pitch == band.width) return file.write_array(band.all_counts);
        for (std::uint32_t row = 0; row < band.rows; ++row) file.write_array(band.counts(row));
    };
}

}  // namespace lockstep::mandelbrot
