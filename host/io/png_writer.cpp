#include "io/png_writer.hpp"

#include "lockstep/error.hpp"

#include <png.h>
#include <zlib.h>

#include <array>
#include <csetjmp>
#include <new>
#include <vector>

namespace lockstep::io {

PngWriter::Handles::~Handles() {
    png_destroy_write_struct(&png, &info);
}

/// libpng reports errors by longjmp, so `calls` must hold no object with a destructor.
template <class Calls>
void PngWriter::guarded(Calls&& calls) {
    if (setjmp(png_jmpbuf(handles_.png)) != 0) std::rethrow_exception(failure_);
    calls();
}

PngWriter::PngWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, Pixels pixels,
                     std::span<const Rgb> palette, int bits, std::string comment)
    : file_(file) {
    const auto on_error = [](png_structp png, png_const_charp message) {
        auto& self = *static_cast<PngWriter*>(png_get_error_ptr(png));
        if (!self.failure_)
            self.failure_ =
                std::make_exception_ptr(SystemError("cannot write " + self.file_.path().string() + ": " + message));
        png_longjmp(png, 1);
    };
    const auto on_write = [](png_structp png, png_bytep data, std::size_t size) {
        auto& self = *static_cast<PngWriter*>(png_get_io_ptr(png));
        try {
            self.file_.write_array(std::span(data, size));
        } catch (...) {
            self.failure_ = std::current_exception();
        }
        if (self.failure_) png_error(png, "write failed");
    };
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    handles_.png = png;
    handles_.info = png_create_info_struct(png);
    if (handles_.info == nullptr) throw std::bad_alloc();

    std::vector<png_color> colours;
    for (const Rgb& colour : palette) colours.push_back({colour.red, colour.green, colour.blue});

    std::string key = "Comment";
    const png_text text{.compression = PNG_TEXT_COMPRESSION_NONE, .key = key.data(), .text = comment.data()};

    static constexpr std::array colour_types{PNG_COLOR_TYPE_PALETTE,    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_GRAY,
                                             PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    guarded([&] {
        png_set_write_fn(png, this, on_write, [](png_structp) {});
        png_set_IHDR(png, handles_.info, width, height, bits, colour_types.at(static_cast<std::size_t>(pixels)),
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        if (pixels == Pixels::indexed) {
            png_set_PLTE(png, handles_.info, colours.data(), static_cast<int>(colours.size()));
            png_set_compression_level(png, 3);
        } else {
            // Encoding costs more than computing. One filter and run-length matching are several times as fast as
            // libpng's defaults.
            png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
            png_set_compression_strategy(png, Z_RLE);
        }
        png_set_compression_buffer_size(png, std::size_t{1} << 16);
        if (!comment.empty()) png_set_text(png, handles_.info, &text, 1);
        png_write_info(png, handles_.info);
        if (pixels == Pixels::rgbx) png_set_filler(png, 0, PNG_FILLER_AFTER);
        png_set_swap(png);
    });
}

void PngWriter::write_row(std::span<const std::byte> row) {
    guarded([&] { png_write_row(handles_.png, reinterpret_cast<png_const_bytep>(row.data())); });
}

void PngWriter::finish() {
    guarded([&] { png_write_end(handles_.png, nullptr); });
}

}  // namespace lockstep::io
