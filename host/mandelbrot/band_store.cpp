// A band's file is its heading, the CRC-32 of the rest, and then its number of rows and its `Rows` as cereal has them.

#include "mandelbrot/band_store.hpp"

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/location.hpp"
#include "runtime/scheduler/serialization.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace lockstep::mandelbrot {
namespace {

constexpr int band_format_version = 1;
/// A picture that is done sooner leaves nothing on the disk.
constexpr double least_job_seconds = 2;
constexpr double least_band_seconds = 0.02, seconds_a_byte = 2e-8;

std::string checksum_line(std::string_view bytes) {
    return fmt::format("{:08x}\n", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::set<std::uint32_t> bands_in(const std::filesystem::path& folder) {
    std::set<std::uint32_t> rows;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        const auto row = io::to_integer<std::uint32_t>(entry.path().stem().string());
        if (row && entry.path().extension() == ".band") rows.insert(*row);
    }
    return rows;
}

}  // namespace

void BandStore::open(const Fractal& fractal, const Scene& scene) {
    heading_ = fmt::format("{}LockstepBand: version {} in {}, with {:d}{:d}{:d}{:d}{:d}\r\n",
                           to_kfr(fractal, scene.limit), band_format_version, to_string(scene.precision), scene.counts,
                           scene.palette != nullptr, scene.fractions, scene.keeps_samples, scene.distances);
    height_ = scene.lattice.height();
    first_rows_ = bands_in(folder_);
}

std::filesystem::path BandStore::path(std::uint64_t row) const {
    return folder_ / fmt::format("{:06}.band", row);
}

std::optional<BandStore::Saved> BandStore::load(std::uint32_t row) const {
    if (!first_rows_.contains(row)) return std::nullopt;
    io::InputFile file(path(row));
    if (!file.starts_with(heading_)) return std::nullopt;
    const std::string bytes = file.read_rest(std::size_t{1} << 32);
    const std::size_t start = std::min(heading_.size() + checksum_line({}).size(), bytes.size());
    if (!bytes.starts_with(heading_ + checksum_line(std::string_view(bytes).substr(start)))) return std::nullopt;
    std::istringstream stream(bytes.substr(start));
    std::uint32_t rows = 0;
    auto contents = std::make_shared<Rows>();
    cereal::BinaryInputArchive{stream}(rows, *contents);
    return rows != 0 && rows <= height_ - row ? std::optional(Saved{rows, std::move(contents)}) : std::nullopt;
}

std::optional<std::uint32_t> BandStore::next_after(std::uint32_t row) const {
    const auto next = first_rows_.upper_bound(row);
    return next != first_rows_.end() && *next < height_ ? std::optional(*next) : std::nullopt;
}

void BandStore::offer(runtime::Range rows, const Rows& contents, double seconds) {
    const std::size_t size = contents.counts.size_bytes() + contents.colours.size_bytes() +
                             contents.fractions.size_bytes() + std::span(contents.samples.samples).size_bytes();
    seconds_ += seconds;
    if (seconds_ < least_job_seconds || seconds < least_band_seconds + seconds_a_byte * static_cast<double>(size))
        return;
    std::ostringstream stream;
    cereal::BinaryOutputArchive{stream}(static_cast<std::uint32_t>(rows.count), contents);
    io::make_folder(folder_);
    io::OutputFile file(path(rows.first));
    file.write(heading_ + checksum_line(stream.view()));
    file.write(stream.view());
    file.commit();
    on_saving_();
}

void BandStore::remove() const {
    std::error_code ignored;  // the picture is finished, whatever is left here
    const auto rows = bands_in(folder_);
    for (const std::uint32_t row : rows) std::filesystem::remove(path(row), ignored);
    if (!rows.empty()) std::filesystem::remove(folder_, ignored);
}

}  // namespace lockstep::mandelbrot
