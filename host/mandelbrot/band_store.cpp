// A band's file is named by its first row and by the CRC-32 of its heading, so that several jobs can share a folder.
// It holds the heading, the CRC-32 of the rest, and then its number of rows and its `Rows` as cereal has them.

#include "mandelbrot/band_store.hpp"

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/checksum.hpp"
#include "mandelbrot/formats/location.hpp"
#include "runtime/scheduler/serialization.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

constexpr int band_format_version = 1;
/// A picture that is done sooner leaves nothing on the disk.
constexpr double least_job_seconds = 2;
constexpr double least_band_seconds = 0.02, seconds_a_byte = 2e-8;

std::string checksum_line(std::string_view bytes) {
    return checksum_text(bytes) + "\n";
}

bool has_heading(const std::filesystem::path& path, std::string_view heading) {
    try {
        std::string start(heading.size(), ' ');
        io::InputFile(path).read(start);
        return with_current_version(start) == heading;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

void BandStore::open(const Fractal& fractal, const Scene& scene) {
    heading_ =
        fmt::format("{}LockstepBand: version {} in {}, with {:d}{:d}{:d}{:d}{:d}\r\n",
                    kfr_identity(fractal, scene.limit), band_format_version, to_string(scene.precision), scene.counts,
                    scene.palette != nullptr, scene.fractions, scene.keeps_samples, scene.distances);
    height_ = scene.lattice.height();
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, absent)) {
        const std::string stem = entry.path().stem().string();
        const auto row = io::to_integer<std::uint32_t>(io::split(stem, '-').front());
        if (!row || entry.path().extension() != ".band" || !has_heading(entry, heading_)) continue;
        earlier_[*row] = entry;
        own_.push_back(entry);
    }
}

std::optional<BandStore::Saved> BandStore::load(std::uint32_t row) const {
    if (!earlier_.contains(row)) return std::nullopt;
    io::InputFile file(earlier_.at(row));
    const std::string bytes = file.read_rest(std::size_t{1} << 32);
    const std::size_t start = std::min(heading_.size() + checksum_line({}).size(), bytes.size());
    if (with_current_version(bytes.substr(0, start)) != heading_ + checksum_line(std::string_view(bytes).substr(start)))
        return std::nullopt;
    std::istringstream stream(bytes.substr(start));
    std::uint32_t rows = 0;
    auto contents = std::make_shared<Rows>();
    cereal::BinaryInputArchive{stream}(rows, *contents);
    return rows != 0 && rows <= height_ - row ? std::optional(Saved{rows, std::move(contents)}) : std::nullopt;
}

std::optional<std::uint32_t> BandStore::next_after(std::uint32_t row) const {
    const auto next = earlier_.upper_bound(row);
    return next != earlier_.end() && next->first < height_ ? std::optional(next->first) : std::nullopt;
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
    io::OutputFile file(folder_ / fmt::format("{:06}-{}.band", rows.first, checksum_text(heading_)));
    file.write(heading_ + checksum_line(stream.view()));
    file.write(stream.view());
    file.commit();
    own_.push_back(file.path());
    on_saving_();
}

void BandStore::remove() const {
    std::error_code ignored;  // the picture is finished, whatever is left here
    for (const std::filesystem::path& band : own_) std::filesystem::remove(band, ignored);
    if (!own_.empty()) std::filesystem::remove(folder_, ignored);  // unless something else is in it
}

}  // namespace lockstep::mandelbrot
