#include "mandelbrot/zoom/ring_store.hpp"

#include "io/error.hpp"
#include "io/png_writer.hpp"
#include "mandelbrot/checksum.hpp"
#include "mandelbrot/formats/location.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot::zoom {
namespace {

constexpr int format_version = 1;

}  // namespace

RingStore::RingStore(std::filesystem::path folder, const Film& film)
    : folder_(std::move(folder)), map_(film), ending_(film.ends_on_still ? " to a still" : ""),
      film_text_(fmt::format("{}LockstepFrom: {}\r\nLockstepRing: ", kfr_identity(film.last), film.from.text())) {
    std::error_code absent;
    owns_folder_ = !std::filesystem::exists(folder_, absent) || is_own(path(0));
    io::make_folder(folder_);
}

RingStore::~RingStore() {
    std::error_code not_empty;
    if (owns_folder_) std::filesystem::remove(folder_, not_empty);
}

/// Where another file has the plain name, the ring's name also tells the film.
std::filesystem::path RingStore::path(std::uint32_t index) const {
    const std::filesystem::path plain = folder_ / fmt::format("ring-{:05}.png", index),
                                tagged = folder_ / fmt::format("ring-{:05}-{}.png", index, checksum_text(film_text_));
    std::error_code absent;
    const auto is_taken = [&](const auto& name) { return exists(std::filesystem::symlink_status(name, absent)); };
    return is_taken(tagged) || (is_taken(plain) && !is_own(plain)) ? tagged : plain;
}

std::string RingStore::comment(std::uint32_t index, Precision precision) const {
    return fmt::format("{}{} in {}{}, version {}\r\n", film_text_, index, to_string(precision), ending_,
                       format_version);
}

std::uint32_t RingStore::height(std::uint32_t index) const {
    std::uint64_t pixels = 0;
    for (int level = map_.rendered_level(index); level <= map_.last_painted_level(index); ++level)
        pixels += std::uint64_t{map_.columns(level)} * map_.rows(level);
    return static_cast<std::uint32_t>(runtime::divide_up(pixels, std::uint64_t{map_.ring(index).columns}));
}

bool RingStore::is_own(const std::filesystem::path& ring) const {
    return with_current_version(io::png_comment_at(ring)).starts_with(film_text_);
}

bool RingStore::has(std::uint32_t index, Precision precision) const {
    const std::filesystem::path ring = path(index);
    return with_current_version(io::png_comment_at(ring)) == comment(index, precision) && io::is_whole_png(ring);
}

void RingStore::save(std::uint32_t index, Precision precision, const std::function<bool(const BandSink&)>& draw) const {
    const Ring ring = map_.ring(index);
    io::OutputFile file(path(index));
    io::PngWriter png(file, ring.columns, height(index), io::PngWriter::Pixels::rgbx, {}, 8, comment(index, precision));
    std::vector<Colour> line;
    const bool keep = draw([&](const Band& band) {
        for (std::uint32_t row = 0; row < band.rows; ++row) {
            std::ranges::copy(band.colours(row), std::back_inserter(line));
            if (line.size() < ring.columns) continue;
            png.write_row(std::as_bytes(std::span(line)));
            line.clear();
        }
    });
    if (!keep) return;
    if (!line.empty()) {
        line.resize(ring.columns);
        png.write_row(std::as_bytes(std::span(line)));
    }
    png.finish();
    file.commit();
}

io::Picture RingStore::load(std::uint32_t index) const {
    io::InputFile file(path(index));
    io::Picture picture = io::read_png(file);
    const Ring ring = map_.ring(index);
    if (picture.width != ring.columns || picture.height != height(index) ||
        picture.channels * picture.sample_bytes != 3)
        throw input_error("{} was changed by another program; remove it and run again", file.name());
    return picture;
}

void RingStore::remove() {
    std::error_code ignored;  // the film is finished, whatever is left here
    for (std::uint32_t i = 0; i < map_.ring_count(); ++i) {
        if (const std::filesystem::path ring = path(i); is_own(ring)) std::filesystem::remove(ring, ignored);
    }
}

}  // namespace lockstep::mandelbrot::zoom
