// The format is in the PNG Specification (W3C, second edition), and its zlib stream in RFC 1950 and 1951. As in pigz,
// strips of a fixed size are deflated apart, and each ends on a byte boundary, so that they can simply be joined.

#include "io/png_writer.hpp"

#include "io/encoder_queue.hpp"
#include "io/error.hpp"

#include <zlib.h>

#include <array>
#include <new>
#include <utility>
#include <vector>

namespace lockstep::io {
namespace {

/// A strip ends with the row that reaches this.
constexpr std::size_t strip_bytes = std::size_t{256} << 10;

std::string big_endian(std::uint64_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
            static_cast<char>(value)};
}

std::string png_chunk(std::string_view type, std::string_view data) {
    std::string chunk = big_endian(data.size()).append(type).append(data);
    return chunk += big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(&chunk[4]), chunk.size() - 4));
}

}  // namespace

struct PngRowFormat {
    std::size_t width, sample_bytes;
    std::size_t given_bytes, stored_bytes;  ///< of a pixel
    bool indexed;

    /// Encoding costs more than computing. For colours, the one filter Sub and run-length matching are several times as
    /// fast as libpng's defaults.
    void filter(const Bytef* row, Bytef* out) const {
        *out++ = indexed ? 0 : 1;
        if (indexed) {
            std::copy_n(row, width, out);
            return;
        }
        const std::size_t swap = sample_bytes - 1, given = given_bytes, stored = stored_bytes, pixels = width;
        for (std::size_t i = 0; i < stored; ++i) {
            Bytef left = 0;
            for (std::size_t x = 0; x < pixels; ++x) {
                const Bytef here = row[x * given + (i ^ swap)];
                out[x * stored + i] = here - std::exchange(left, here);
            }
        }
    }
};

struct DeflatedStrip {
    std::string chunk;
    uLong checksum;  ///< Adler-32 of the filtered rows
    std::size_t filtered_bytes;
};

namespace {

DeflatedStrip deflate_strip(const PngRowFormat& format, const std::vector<std::byte>& rows) {
    const std::size_t given = format.width * format.given_bytes, stored = 1 + format.width * format.stored_bytes;
    std::vector<Bytef> filtered(rows.size() / given * stored);
    for (std::size_t y = 0; y < rows.size() / given; ++y)
        format.filter(reinterpret_cast<const Bytef*>(&rows[y * given]), &filtered[y * stored]);

    z_stream stream{};
    if (deflateInit2(&stream, 3, Z_DEFLATED, -MAX_WBITS, 8, format.indexed ? Z_DEFAULT_STRATEGY : Z_RLE) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> end(&stream, deflateEnd);
    constexpr std::size_t flush_bytes = 16;  // which the bound leaves out
    std::string packed(deflateBound(&stream, static_cast<uLong>(filtered.size())) + flush_bytes, '\0');
    stream.next_in = filtered.data();
    stream.avail_in = static_cast<uInt>(filtered.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0) throw system_failure("the PNG encoder failed");
    packed.resize(stream.total_out);
    return {png_chunk("IDAT", packed), adler32_z(1, filtered.data(), filtered.size()), filtered.size()};
}

}  // namespace

struct PngWriter::Stream {
    OutputFile& file;
    PngRowFormat format;
    std::vector<std::byte> rows;
    uLong checksum = 1;
    EncoderQueue<DeflatedStrip> strips{[this](const DeflatedStrip& strip) {
        file.write(strip.chunk);
        checksum = adler32_combine(checksum, strip.checksum, static_cast<z_off_t>(strip.filtered_bytes));
    }};

    Stream(OutputFile& target, const PngRowFormat& row_format) : file(target), format(row_format) {}

    void end_strip() {
        const std::size_t bytes = rows.size();
        if (bytes == 0) return;
        strips.add(bytes, [shape = format, strip = std::exchange(rows, {})] { return deflate_strip(shape, strip); });
    }
};

PngWriter::PngWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, Pixels pixels,
                     std::span<const Rgb> palette, int bits, const std::string& comment) {
    constexpr std::uint32_t max_side = 1'000'000;  // what libpng reads
    if (std::min(width, height) == 0 || std::max(width, height) > max_side) {
        throw system_failure("cannot write {}: a PNG cannot be {}x{}; each side is 1 to {} pixels",
                             file.path().string(), width, height, max_side);
    }
    struct Kind {
        char colour_type;
        std::size_t given, stored;  ///< samples
    };
    static constexpr std::array<Kind, 6> kinds{{{3, 1, 1}, {2, 4, 3}, {0, 1, 1}, {4, 2, 2}, {2, 3, 3}, {6, 4, 4}}};
    const Kind kind = kinds.at(static_cast<std::size_t>(pixels));
    const std::size_t bytes = bits / 8;
    const bool indexed = pixels == Pixels::indexed;
    stream_ =
        std::make_unique<Stream>(file, PngRowFormat{width, bytes, kind.given * bytes, kind.stored * bytes, indexed});

    file.write("\x89PNG\r\n\x1a\n");
    file.write(png_chunk("IHDR", big_endian(width) + big_endian(height) +
                                     std::string{static_cast<char>(bits), kind.colour_type, 0, 0, 0}));
    if (indexed) file.write(png_chunk("PLTE", {reinterpret_cast<const char*>(palette.data()), palette.size_bytes()}));
    if (!comment.empty()) file.write(png_chunk("tEXt", std::string("Comment") + '\0' + comment));
    file.write(png_chunk("IDAT", "\x78\x01"));  // zlib's header
}

PngWriter::~PngWriter() = default;

void PngWriter::write_row(std::span<const std::byte> row) {
    std::vector<std::byte>& rows = stream_->rows;
    const auto pixels = row.first(stream_->format.width * stream_->format.given_bytes);
    rows.reserve(strip_bytes + pixels.size());
    rows.insert(rows.end(), pixels.begin(), pixels.end());
    if (rows.size() >= strip_bytes) stream_->end_strip();
}

void PngWriter::finish() {
    stream_->end_strip();
    stream_->strips.finish();
    const std::string empty_last_block{3, 0};
    stream_->file.write(png_chunk("IDAT", empty_last_block + big_endian(stream_->checksum)));
    stream_->file.write(png_chunk("IEND", ""));
}

}  // namespace lockstep::io
