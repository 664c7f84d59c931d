#include "io/png_reader.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <png.h>

#include <csetjmp>
#include <exception>
#include <new>

namespace lockstep::io {
namespace {

class PngReader {
public:
    explicit PngReader(InputFile& file)
        : file_(file), png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
          info_(png_create_info_struct(png_)) {}
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    std::string comment() {
        read_header();
        if (std::string early = comment_so_far(); !early.empty()) return early;
        guarded([&] {
            const int passes = png_set_interlace_handling(png_);
            for (std::size_t row = std::size_t{png_get_image_height(png_, info_)} * passes; row > 0; --row)
                png_read_row(png_, nullptr, nullptr);
            png_read_end(png_, info_);
        });
        return comment_so_far();
    }

    Picture read(PngIndices indices) {
        read_header();
        const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
        const bool is_indexed = has_palette || png_get_bit_depth(png_, info_) < 8;
        int passes = 0;
        guarded([&] {
            if (indices == PngIndices::keep)
                png_set_packing(png_);
            else if (has_palette)
                png_set_palette_to_rgb(png_);
            else if (is_indexed)
                png_set_expand_gray_1_2_4_to_8(png_);
            png_set_swap(png_);
            passes = png_set_interlace_handling(png_);
            png_read_update_info(png_, info_);
        });
        Picture picture{png_get_image_width(png_, info_),
                        png_get_image_height(png_, info_),
                        png_get_channels(png_, info_),
                        png_get_bit_depth(png_, info_) / 8U,
                        {},
                        is_indexed};
        const std::size_t row_bytes = png_get_rowbytes(png_, info_);
        if (row_bytes * picture.height > Picture::max_bytes)
            throw input_error("{}: {}x{} pixels are more than the limit of {} GiB; use a .npy file", file_.name(),
                              picture.width, picture.height, Picture::max_bytes >> 30);
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t row = 0; row < picture.height; ++row) {
                if (pass == 0) picture.samples.resize((row + 1) * row_bytes);  // as the data bears out the header
                guarded([&] {
                    png_read_row(png_, reinterpret_cast<png_bytep>(&picture.samples[row * row_bytes]), nullptr);
                });
            }
        }
        guarded([&] { png_read_end(png_, nullptr); });
        return picture;
    }

private:
    void read_header() {
        if (info_ == nullptr) throw std::bad_alloc();
        guarded([&] {
            png_set_read_fn(png_, this, on_read);
            png_read_info(png_, info_);
        });
    }

    std::string comment_so_far() {
        png_textp texts = nullptr;
        const auto count = static_cast<std::size_t>(png_get_text(png_, info_, &texts, nullptr));
        for (const png_text& text : std::span(texts, count)) {
            if (lower_case(text.key) == "comment") return text.text;
        }
        return {};
    }

    /// libpng reports errors by longjmp, so `calls` must hold no object with a destructor.
    template <class Calls>
    void guarded(Calls&& calls) {
        if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
        calls();
    }

    static void on_warning(png_structp, png_const_charp) {}

    static void on_error(png_structp png, png_const_charp message) {
        auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
        if (!self.failure_)
            self.failure_ = std::make_exception_ptr(
                InputError(fmt::format("{}: the PNG cannot be read ({}); save it again", self.file_.name(), message)));
        png_longjmp(png, 1);
    }

    static void on_read(png_structp png, png_bytep data, std::size_t size) {
        auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
        try {
            if (self.file_.read({reinterpret_cast<char*>(data), size}) == size) return;
        } catch (...) {
            self.failure_ = std::current_exception();
        }
        png_error(png, "it was cut short");
    }

    InputFile& file_;
    std::exception_ptr failure_;
    png_structp png_;
    png_infop info_;
};

}  // namespace

Picture read_png(InputFile& file, PngIndices indices) {
    return PngReader(file).read(indices);
}

std::string read_png_comment(InputFile& file) {
    return PngReader(file).comment();
}

std::string png_comment_at(const std::filesystem::path& path) {
    try {
        InputFile file(path);
        return read_png_comment(file);
    } catch (const InputError&) {
        return {};
    }
}

bool is_whole_png(const std::filesystem::path& path) {
    try {
        InputFile file(path);
        return read_png(file).width > 0;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace lockstep::io
