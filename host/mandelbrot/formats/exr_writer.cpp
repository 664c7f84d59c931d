#include "io/error.hpp"
#include "mandelbrot/formats/exr.hpp"
#include "mandelbrot/formats/exr_threads.hpp"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfIntAttribute.h>
#include <ImfOutputFile.h>
#include <ImfStringAttribute.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

constexpr int written_bias = 1024;

/// Keeps the first bytes too, so that the place of an attribute can be found.
class ExrOutput final : public Imf::OStream {
public:
    explicit ExrOutput(io::OutputFile& file) : OStream(file.path().string().c_str()), file_(file) {}

    void write(const char* bytes, int count) override {
        const std::string_view text(bytes, count);
        if (is_in_header) header += text;
        file_.write(text);
        place_ += count;
    }
    std::uint64_t tellp() override { return place_; }
    void seekp(std::uint64_t place) override {
        if (!file_.seek(place))
            throw system_failure("cannot go back in {}; an EXR must be an ordinary file", fileName());
        place_ = place;
    }

    bool is_in_header = true;
    std::string header;

private:
    io::OutputFile& file_;
    std::uint64_t place_ = 0;
};

class ExrWriter {
public:
    ExrWriter(io::OutputFile& file, const Fractal& fractal, const Band& first, const std::string& ring_note)
        : stream_(file), side_(fractal.colouring.supersample), columns_(fractal.view.width * side_),
          rows_(fractal.view.height * side_) {
        Imf::Header header(static_cast<int>(columns_), static_cast<int>(rows_));
        header.zipCompressionLevel() = 1;
        header.insert("KallesFraktaler2+", Imf::StringAttribute(to_kfr(fractal, first.limit)));
        if (!fractal.formula.julia)
            header.insert("Fraktaler3", Imf::StringAttribute(to_fraktaler(fractal, first.limit)));
        header.insert("Iterations", Imf::IntAttribute(static_cast<int>(first.limit)));
        header.insert("IterationsBias", Imf::IntAttribute(written_bias));
        header.insert("lockstepSamples",
                      Imf::StringAttribute(fmt::format("1 {} {} {}", to_string(first.precision), first.quantiles.least,
                                                       fmt::join(first.quantiles.upper, " "))));
        if (!ring_note.empty()) header.insert("lockstepRing", Imf::StringAttribute(ring_note));
        // The halo is known only at the end, and is then written over this.
        const std::string blank(16 * (std::size_t{columns_} + rows_ + 1), '?');
        header.insert("lockstepHalo", Imf::StringAttribute(blank));
        for (const auto& [name, type, offset] : channels) header.channels().insert(name, Imf::Channel(type));
        exr_.emplace(stream_, header);
        stream_.is_in_header = false;
        halo_place_ = stream_.header.find(blank, stream_.header.find("lockstepHalo"));
    }

    void add(const Band& band) {
        const SampleImage& image = *band.samples;
        const std::uint32_t rows = band.rows * side_;
        std::vector<Stored> stored;
        stored.reserve(std::size_t{columns_} * rows);
        for (std::uint32_t y = 0; y < rows; ++y) {
            for (std::uint32_t x = 0; x < columns_; ++x) stored.push_back(Stored::of(image.at(x, y), band.limit));
            add_to_halo(image.at(columns_, y));
        }
        Imf::FrameBuffer buffer;
        const Imath::V2i origin(0, static_cast<int>(band.first_row * side_));
        for (const auto& [name, type, offset] : channels) {
            buffer.insert(name, Imf::Slice::Make(type, reinterpret_cast<const char*>(stored.data()) + offset, origin,
                                                 columns_, rows, sizeof(Stored), sizeof(Stored) * columns_));
        }
        exr_->setFrameBuffer(buffer);
        exr_->writePixels(static_cast<int>(rows));
        if (origin.y + rows < rows_) return;

        for (std::uint32_t x = 0; x <= columns_; ++x) add_to_halo(image.at(x, rows));
        exr_.reset();
        stream_.seekp(halo_place_);
        stream_.write(halo_.data(), static_cast<int>(halo_.size()));
    }

private:
    struct Stored {
        std::uint32_t n;
        float nf, dex, dey, fraction;

        static Stored of(const Sample& sample, std::uint32_t limit) {
            if (sample.count == limit) return {~0U};
            const float whole = std::floor(sample.fraction);
            return {static_cast<std::uint32_t>(std::int64_t{sample.count} + written_bias + static_cast<int>(whole)),
                    std::min(sample.fraction - whole, 1 - 0x1p-24F), sample.distance.re, sample.distance.im,
                    sample.fraction};
        }
    };

    static constexpr std::array<std::tuple<const char*, Imf::PixelType, std::size_t>, 5> channels{
        {{"N", Imf::UINT, offsetof(Stored, n)},
         {"NF", Imf::FLOAT, offsetof(Stored, nf)},
         {"DEX", Imf::FLOAT, offsetof(Stored, dex)},
         {"DEY", Imf::FLOAT, offsetof(Stored, dey)},
         {"Lockstep.F", Imf::FLOAT, offsetof(Stored, fraction)}}};

    void add_to_halo(const Sample& sample) {
        halo_ += fmt::format("{:08x}{:08x}", sample.count, std::bit_cast<std::uint32_t>(sample.fraction));
    }

    ExrThreads threads_;
    ExrOutput stream_;
    std::uint32_t side_, columns_, rows_;
    std::optional<Imf::OutputFile> exr_;
    std::string halo_;
    std::size_t halo_place_ = 0;
};

BandSink noting_exr_sink(io::OutputFile& file, const Fractal& fractal, const std::string& ring_note) {
    // The header waits for the first band, which tells the iteration limit.
    return [&file, fractal, ring_note, writer = std::shared_ptr<ExrWriter>()](const Band& band) mutable {
        try {
            if (!writer) writer = std::make_shared<ExrWriter>(file, fractal, band, ring_note);
            writer->add(band);
        } catch (const Iex::BaseExc& error) {
            throw SystemError(error.what());
        }
    };
}

}  // namespace

BandSink exr_sink(io::OutputFile& file, const Fractal& fractal) {
    return noting_exr_sink(file, fractal, "");
}

void write_exr(io::OutputFile& file, const Rendered& rendered, const std::string& ring_note) {
    noting_exr_sink(file, rendered.fractal, ring_note)({.rows = rendered.fractal.view.height,
                                                        .limit = rendered.limit,
                                                        .samples = rendered.samples.get(),
                                                        .precision = rendered.precision,
                                                        .quantiles = rendered.quantiles});
}

}  // namespace lockstep::mandelbrot
