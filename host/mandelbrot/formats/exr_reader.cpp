#include "io/error.hpp"
#include "io/host_memory.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/exr.hpp"
#include "mandelbrot/formats/exr_threads.hpp"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfIntAttribute.h>
#include <ImfStringAttribute.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

/// No compression of OpenEXR packs tighter, so a short file cannot ask for much memory.
constexpr std::uint64_t max_samples_a_byte = 1024;

class ExrInput final : public Imf::IStream {
public:
    explicit ExrInput(std::string_view bytes) : IStream("the EXR"), bytes_(bytes) {}

    bool read(char* target, int count) override {
        if (count < 0 || place_ > bytes_.size() ||
            bytes_.copy(target, count, place_) != static_cast<std::size_t>(count))
            throw Iex::InputExc("It is cut short.");
        place_ += count;
        return place_ < bytes_.size();
    }
    std::uint64_t tellg() override { return place_; }
    void seekg(std::uint64_t place) override { place_ = place; }

private:
    std::string_view bytes_;
    std::uint64_t place_ = 0;
};

class ExrReader {
public:
    explicit ExrReader(std::string_view bytes) : stream_(bytes), exr_(stream_), header_(exr_.header()) {
        const Imath::V2i size = header_.dataWindow().size() + Imath::V2i(1);
        columns_ = size.x;
        rows_ = size.y;
        if (std::uint64_t{columns_} * rows_ > bytes.size() * max_samples_a_byte)
            throw Iex::InputExc("It is cut short.");
    }

    Location read() {
        if (!has("N") && !has("N0"))
            throw input_error("this EXR has no channel N of iteration counts, and so is only a picture");
        const std::string kfr = text("KallesFraktaler2+"), toml = text("Fraktaler3"), own = text("lockstepSamples");
        Location location = !own.empty() || (toml.empty() && !kfr.empty()) ? parse_kfr(kfr)
                            : !toml.empty()                                ? parse_fraktaler(toml)
                                                                           : Location{.has_place = false};
        const auto rendered = std::make_shared<Rendered>();
        const std::int64_t limit = number("Iterations", location.fractal.iterations.value_or(Fractal::max_iterations));
        if (limit < 1) throw input_error("its Iterations is not above 0");
        rendered->limit = static_cast<std::uint32_t>(std::min<std::int64_t>(limit, Fractal::max_iterations));
        Fractal& fractal = location.fractal;
        if (own.empty()) {
            fractal.view = {columns_, rows_, fractal.view.center()};
            fractal.colouring.supersample = 1;
            fractal.iterations = rendered->limit;
            fractal.colouring.analytic = fractal.colouring.analytic && has("DEX");
        }
        fractal.validate();
        const std::uint32_t side = fractal.colouring.supersample;
        if (columns_ != fractal.view.width * side || rows_ != fractal.view.height * side ||
            (!own.empty() && !has("Lockstep.F")))
            throw input_error("its size or its channels have been changed by another program");

        io::require_host_memory(sizeof(Sample) * (columns_ + std::uint64_t{1}) * (rows_ + 1), "this EXR",
                                "use a machine with more");
        const auto image = std::make_shared<SampleImage>(read_samples(rendered->limit, !own.empty()));
        own.empty() ? guess_the_rest(*rendered, *image) : read_the_rest(own, *rendered, *image);
        rendered->fractal = fractal;
        rendered->has_distances = has("DEX") && has("DEY");
        rendered->samples = image;
        location.rendered = rendered;
        return location;
    }

    [[nodiscard]] std::string text(const char* name) const {
        const auto* const attribute = header_.findTypedAttribute<Imf::StringAttribute>(name);
        return attribute != nullptr ? attribute->value() : "";
    }

private:
    [[nodiscard]] bool has(const char* channel) const { return header_.channels().findChannel(channel) != nullptr; }

    /// A large one is text.
    [[nodiscard]] std::int64_t number(const char* name, std::int64_t standard) const {
        const auto* const attribute = header_.findTypedAttribute<Imf::IntAttribute>(name);
        return std::clamp<std::int64_t>(
            attribute != nullptr ? attribute->value() : io::to_integer<std::int64_t>(text(name)).value_or(standard),
            -(1LL << 61), 1LL << 61);
    }

    SampleImage read_samples(std::uint32_t limit, bool is_ours) {
        SampleImage image{columns_ + 1, std::vector<Sample>((columns_ + std::size_t{1}) * (rows_ + 1))};
        std::vector<std::uint32_t> high(has("N1") ? image.samples.size() : 0);
        Imf::FrameBuffer buffer;
        const auto add = [&](const char* name, Imf::PixelType type, const void* first, std::size_t stride) {
            buffer.insert(name, Imf::Slice::Make(type, first, header_.dataWindow(), stride, stride * image.columns));
        };
        const Sample& first = image.samples.front();
        add(has("N") ? "N" : "N0", Imf::UINT, &first.count, sizeof first);
        add(is_ours ? "Lockstep.F" : "NF", Imf::FLOAT, &first.fraction, sizeof first);
        add("DEX", Imf::FLOAT, &first.distance.re, sizeof first);
        add("DEY", Imf::FLOAT, &first.distance.im, sizeof first);
        if (!high.empty()) add("N1", Imf::UINT, high.data(), sizeof high[0]);
        exr_.setFrameBuffer(buffer);
        exr_.readPixels(header_.dataWindow().min.y, header_.dataWindow().max.y);

        const std::int64_t bias = number("IterationsBias", 0);
        for (std::size_t i = 0; i < image.samples.size(); ++i) {
            Sample& sample = image.samples[i];
            const std::int64_t n =
                high.empty() ? sample.count : sample.count + (std::int64_t{std::min(high[i], 1U << 28)} << 32);
            // 0 is a sample that was not computed.
            if (n == 0 || (sample.count == ~0U && (high.empty() || high[i] == ~0U))) {
                sample = {limit};
                continue;
            }
            make_sound(sample);
            const std::int64_t count = n - bias - (is_ours ? static_cast<int>(std::floor(sample.fraction)) : 0);
            sample.count = static_cast<std::uint32_t>(std::clamp<std::int64_t>(count, 0, limit - 1));
        }
        return image;
    }

    static void make_sound(Sample& sample) {
        if (!(std::abs(sample.fraction) < 100)) sample.fraction = 0;
        if (!(sample.distance.norm() < 0x1p120F)) sample.distance = {};
    }

    /// Calls `visit` with each sample of the halo and its neighbour in the picture, down the right and then along the
    /// foot.
    template <class Visit>
    void for_each_in_halo(SampleImage& image, Visit&& visit) const {
        const auto at = [&](std::size_t x, std::size_t y) -> Sample& { return image.samples[y * image.columns + x]; };
        for (std::uint32_t y = 0; y < rows_; ++y) visit(at(columns_, y), at(columns_ - 1, y));
        for (std::uint32_t x = 0; x <= columns_; ++x) visit(at(x, rows_), at(x, rows_ - 1));
    }

    void guess_the_rest(Rendered& rendered, SampleImage& image) const {
        for_each_in_halo(image, [](Sample& outer, const Sample& inner) { outer = inner; });
        std::vector<std::uint32_t> counts;
        for (std::size_t i = 0; i < image.samples.size(); i += image.samples.size() / 4099 + 1) {
            if (image.samples[i].count != rendered.limit) counts.push_back(image.samples[i].count);
        }
        std::ranges::sort(counts);
        if (!counts.empty()) rendered.quantiles = Quantiles::of(counts);
        rendered.precision = Precision::automatic;
    }

    void read_the_rest(std::string_view facts, Rendered& rendered, SampleImage& image) const {
        const auto words = io::split(facts, ' ');
        if (words[0] != "1") throw input_error("a later Lockstep wrote this file; use that one");
        const auto damaged = [] { return input_error("its attributes lockstepSamples and lockstepHalo are damaged"); };
        const std::string halo = text("lockstepHalo");
        Quantiles& quantiles = rendered.quantiles;
        if (words.size() != 3 + quantiles.upper.size() || halo.size() != 16 * (std::size_t{columns_} + rows_ + 1))
            throw damaged();
        const auto* const precision = std::ranges::find(precision_names, words[1]);
        if (precision == precision_names.end()) throw damaged();
        rendered.precision = static_cast<Precision>(precision - precision_names.begin());
        std::vector<std::uint32_t> counts;
        for (const std::string_view word : std::span(words).subspan(2))
            counts.push_back(io::to_integer<std::uint32_t>(word).value_or(~0U));
        if (!std::ranges::is_sorted(counts) || counts.back() > rendered.limit) throw damaged();
        quantiles.least = counts.front();
        std::ranges::copy(std::span(counts).subspan(1), quantiles.upper.begin());

        const char* digits = halo.data();
        for_each_in_halo(image, [&](Sample& outer, const Sample& /*inner*/) {
            std::uint64_t bits = 0;
            if (std::from_chars(digits, digits + 16, bits, 16).ptr != digits + 16) throw damaged();
            digits += 16;
            outer = {std::min(static_cast<std::uint32_t>(bits >> 32), rendered.limit),
                     std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
            make_sound(outer);
        });
    }

    ExrThreads threads_;
    ExrInput stream_;
    Imf::InputFile exr_;
    const Imf::Header& header_;
    std::uint32_t columns_ = 0, rows_ = 0;
};

template <class Read>
auto with_exr_reader(std::string_view bytes, Read read) {
    try {
        ExrReader reader(bytes);
        return read(reader);
    } catch (const Iex::BaseExc& error) {
        throw input_error("this EXR is damaged ({})", error.what());
    }
}

}  // namespace

Location parse_exr(std::string_view bytes) {
    return with_exr_reader(bytes, [](ExrReader& reader) { return reader.read(); });
}

std::string exr_ring_note(std::string_view bytes) {
    return with_exr_reader(bytes, [](const ExrReader& reader) { return reader.text("lockstepRing"); });
}

}  // namespace lockstep::mandelbrot
