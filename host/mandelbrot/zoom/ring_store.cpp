#include "mandelbrot/zoom/ring_store.hpp"

#include "io/png_writer.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/formats/location.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot::zoom {
namespace {

constexpr int format_version = 1;

}  // namespace

RingStore::RingStore(std::filesystem::path folder, const Film& film, const ExponentialMap& map)
    : folder_(std::move(folder)), map_(map),
      film_text_(fmt::format("{}LockstepFrom: {}\r\n", to_kfr(film.last), film.from.text())) {
    io::make_folder(folder_);
}

std::filesystem::path RingStore::path(std::uint32_t index) const {
    return folder_ / fmt::format("ring-{:05}.png", index);
}

std::string RingStore::comment(std::uint32_t index, Precision precision) const {
    return fmt::format("{}LockstepRing: {} in {}, version {}\r\n", film_text_, index, to_string(precision),
                       format_version);
}

bool RingStore::has(std::uint32_t index, Precision precision) const {
    return io::is_png_with_comment(path(index), comment(index, precision));
}

void RingStore::save(std::uint32_t index, Precision precision, const std::function<bool(const BandSink&)>& draw) const {
    const Ring ring = map_.ring(index);
    io::OutputFile file(path(index));
    io::PngWriter png(file, ring.columns, ring.rows, io::PngWriter::Pixels::rgbx, {}, 8, comment(index, precision));
    const bool keep = draw([&](const Band& band) {
        for (std::uint32_t row = 0; row < band.rows; ++row) png.write_row(std::as_bytes(band.colours(row)));
    });
    if (!keep) return;
    png.finish();
    file.commit();
}

io::Picture RingStore::load(std::uint32_t index) const {
    io::InputFile file(path(index));
    io::Picture picture = io::read_png(file);
    const Ring ring = map_.ring(index);
    if (picture.width != ring.columns || picture.height != ring.rows || picture.channels * picture.sample_bytes != 3)
        throw InputError(fmt::format("{} was changed by another program; remove it and run again", file.name()));
    return picture;
}

void RingStore::remove(const std::filesystem::path& folder) {
    std::error_code ignored;  // the film is finished, whatever is left here
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with("ring-") && name.ends_with(".png")) std::filesystem::remove(entry, ignored);
    }
    std::filesystem::remove(folder, ignored);
}

}  // namespace lockstep::mandelbrot::zoom
