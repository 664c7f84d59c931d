#include "array/sink.hpp"

#include "io/csv.hpp"
#include "io/error.hpp"
#include "io/npy.hpp"
#include "io/png_writer.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::array {
namespace {

class NpySink final : public Sink {
public:
    explicit NpySink(io::OutputFile& file) : file_(file) {}

    void begin(const Layout& layout) override {
        io::write_npy_header(file_, {kind_of(layout.type), bytes_of(layout.type)}, layout.shape);
    }
    void write(std::span<const std::byte> elements) override { file_.write_array(elements); }

private:
    io::OutputFile& file_;
};

class CsvSink final : public Sink {
public:
    explicit CsvSink(io::OutputFile& file) : csv_(file) {}

    void begin(const Layout& layout) override {
        if (layout.shape.size() > 2)
            throw input_error("a CSV file has up to 2 axes, and the result has the shape {}; write a .npy file",
                              to_string(layout.shape));
        type_ = layout.type;
        columns_ = layout.shape.size() == 2 ? layout.shape[1] : 1;
    }

    void write(std::span<const std::byte> elements) override {
        for (std::size_t at = 0; at < elements.size(); at += bytes_of(type_)) {
            csv_.number(to_string(Number{held_as(type_), load(type_, &elements[at])}));
            if (++written_ % columns_ == 0) csv_.end_row();
        }
    }

private:
    io::CsvWriter csv_;
    Type type_ = Type::f64;
    std::uint64_t columns_ = 1, written_ = 0;
};

class PngSink final : public Sink {
public:
    PngSink(io::OutputFile& file, const PngScale& scale) : file_(file), scale_(scale) {}

    void begin(const Layout& layout) override {
        constexpr std::uint64_t max_side = 1'000'000;  // libpng's
        const Shape& shape = layout.shape;
        const std::uint64_t channels = shape.size() == 3 ? shape[2] : 1;
        if (shape.size() < 2 || shape.size() > 3 || channels > 4 || layout.count() == 0 ||
            std::max(shape[0], shape[1]) > max_side)
            throw input_error("a PNG has the shape (height, width) or (height, width, 1 to 4), with sides from 1 to "
                              "{}, and the result has {}; write a .npy file",
                              io::with_commas(max_side), to_string(shape));
        type_ = layout.type;
        sample_ = type_ == Type::u16 || (scale_.sixteen_bits && type_ != Type::u8) ? Type::u16 : Type::u8;
        rows_left_ = shape[0];
        row_.resize(shape[1] * channels * bytes_of(sample_));
        using enum io::PngWriter::Pixels;
        png_.emplace(file_, shape[1], shape[0], std::array{grey, grey_alpha, rgb, rgba}.at(channels - 1),
                     std::span<const io::Rgb>(), 8 * bytes_of(sample_));
    }

    void write(std::span<const std::byte> elements) override {
        const double white = sample_ == Type::u16 ? 65535 : 255;
        for (std::size_t at = 0; at < elements.size(); at += bytes_of(type_)) {
            double level = Number{type_, load(type_, &elements[at])}.real();
            if (const auto& range = scale_.range)
                level = (level - range->front()) / (range->back() - range->front()) * white;
            store(sample_, convert(Value::of(std::nearbyint(level)), Type::f64, sample_), &row_[filled_]);
            filled_ = (filled_ + bytes_of(sample_)) % row_.size();
            if (filled_ != 0) continue;
            png_->write_row(row_);
            if (--rows_left_ == 0) png_->finish();
        }
    }

private:
    io::OutputFile& file_;
    PngScale scale_;
    Type type_ = Type::u8, sample_ = Type::u8;
    std::optional<io::PngWriter> png_;
    std::vector<std::byte> row_;
    std::size_t filled_ = 0;
    std::uint64_t rows_left_ = 0;
};

}  // namespace

std::unique_ptr<Sink> npy_sink(io::OutputFile& file) {
    return std::make_unique<NpySink>(file);
}

std::unique_ptr<Sink> csv_sink(io::OutputFile& file) {
    return std::make_unique<CsvSink>(file);
}

std::unique_ptr<Sink> png_sink(io::OutputFile& file, const PngScale& scale) {
    return std::make_unique<PngSink>(file, scale);
}

}  // namespace lockstep::array
