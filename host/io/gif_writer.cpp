#include "io/gif_writer.hpp"

#include "lockstep/error.hpp"

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lockstep::io {

void GifWriter::Closer::operator()(GifFileType* gif) const {
    EGifCloseFile(gif, nullptr);
}

// Browsers slow a delay below two hundredths down to ten.
GifWriter::GifWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, std::span<const Rgb, 256> palette,
                     double fps)
    : file_(file), width_(static_cast<int>(width)), height_(static_cast<int>(height)),
      delay_(static_cast<int>(std::clamp(std::round(100 / fps), 2.0, 65535.0))) {
    const auto on_write = [](GifFileType* gif, const GifByteType* bytes, int size) {
        auto& self = *static_cast<GifWriter*>(gif->UserData);
        try {
            self.file_.write_array(std::span(bytes, size));
            return size;
        } catch (...) {
            self.failure_ = std::current_exception();
            return 0;
        }
    };
    gif_.reset(EGifOpen(this, on_write, nullptr));
    if (!gif_) throw std::bad_alloc();
    EGifSetGifVersion(gif_.get(), true);

    std::array<GifColorType, 256> colours{};
    std::ranges::transform(palette, colours.begin(), [](Rgb c) { return GifColorType{c.red, c.green, c.blue}; });
    const ColorMapObject map{static_cast<int>(colours.size()), 8, false, colours.data()};
    check(EGifPutScreenDesc(gif_.get(), width_, height_, 8, 0, &map));

    constexpr std::string_view application = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> loop_for_ever{1, 0, 0};
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(gif_.get(), application.size(), application.data()));
    check(EGifPutExtensionBlock(gif_.get(), loop_for_ever.size(), loop_for_ever.data()));
    check(EGifPutExtensionTrailer(gif_.get()));
}

void GifWriter::check(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status != GIF_OK) throw SystemError("cannot write " + file_.path().string() + ": the GIF encoder failed");
}

void GifWriter::write_frame(std::vector<std::uint8_t> pixels) {
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, delay_, NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> bytes{};
    EGifGCBToExtension(&control, bytes.data());
    check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, bytes.size(), bytes.data()));
    check(EGifPutImageDesc(gif_.get(), 0, 0, width_, height_, false, nullptr));
    check(EGifPutLine(gif_.get(), pixels.data(), width_ * height_));
}

void GifWriter::finish() {
    gif_.reset();
    check(GIF_OK);
}

}  // namespace lockstep::io
