#include "io/gif_writer.hpp"

#include "io/error.hpp"

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lockstep::io {
namespace {

/// A GIF in memory, from its header on. Frames do not depend on each other, so each can be cut from a GIF of its own.
class MemoryGif {
public:
    MemoryGif(int width, int height, std::array<GifColorType, 256> colours) {
        if (!gif_) throw std::bad_alloc();
        EGifSetGifVersion(get(), true);
        const ColorMapObject map{static_cast<int>(colours.size()), 8, false, colours.data()};
        check(EGifPutScreenDesc(get(), width, height, 8, 0, &map));
    }

    [[nodiscard]] GifFileType* get() const { return gif_.get(); }
    /// What has been written since the last call.
    std::string take() { return std::exchange(bytes_, {}); }

    static void check(int status) {
        if (status != GIF_OK) throw system_failure("the GIF encoder failed");
    }

private:
    struct Closer {
        void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
    };

    static int append(GifFileType* gif, const GifByteType* bytes, int size) {
        try {
            static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), size);
            return size;
        } catch (const std::bad_alloc&) {
            return 0;
        }
    }

    std::string bytes_;
    std::unique_ptr<GifFileType, Closer> gif_{EGifOpen(&bytes_, append, nullptr)};
};

}  // namespace

// Browsers slow a delay below two hundredths down to ten.
GifWriter::GifWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, std::span<const Rgb, 256> palette,
                     double fps)
    : file_(file), width_(static_cast<int>(width)), height_(static_cast<int>(height)),
      delay_(static_cast<int>(std::clamp(std::round(100 / fps), 2.0, 65535.0))),
      frames_([&file](const std::string& frame) { file.write(frame); }) {
    std::array<GifColorType, 256> colours{};
    std::ranges::transform(palette, colours.begin(), [](Rgb c) { return GifColorType{c.red, c.green, c.blue}; });
    MemoryGif gif(width_, height_, colours);
    constexpr std::string_view application = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> loop_for_ever{1, 0, 0};
    MemoryGif::check(EGifPutExtensionLeader(gif.get(), APPLICATION_EXT_FUNC_CODE));
    MemoryGif::check(EGifPutExtensionBlock(gif.get(), application.size(), application.data()));
    MemoryGif::check(EGifPutExtensionBlock(gif.get(), loop_for_ever.size(), loop_for_ever.data()));
    MemoryGif::check(EGifPutExtensionTrailer(gif.get()));
    file.write(gif.take());
}

void GifWriter::write_frame(std::vector<std::uint8_t> pixels) {
    const std::size_t count = pixels.size();
    frames_.add(count, [width = width_, height = height_, delay = delay_, places = std::move(pixels)]() mutable {
        MemoryGif gif(width, height, {});
        gif.take();
        const GraphicsControlBlock control{DISPOSE_DO_NOT, false, delay, NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> bytes{};
        EGifGCBToExtension(&control, bytes.data());
        MemoryGif::check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, bytes.size(), bytes.data()));
        MemoryGif::check(EGifPutImageDesc(gif.get(), 0, 0, width, height, false, nullptr));
        MemoryGif::check(EGifPutLine(gif.get(), places.data(), width * height));
        return gif.take();
    });
}

void GifWriter::finish() {
    frames_.finish();
    file_.write(";");  // the trailer
}

}  // namespace lockstep::io
