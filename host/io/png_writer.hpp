#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <cstdint>
#include <exception>
#include <span>

struct png_struct_def;
struct png_info_def;

namespace lockstep::io {

/// Writes a PNG row by row, in constant memory.
class PngWriter {
public:
    enum class Pixels {
        indexed,  ///< one byte each: a place in the palette
        rgbx,     ///< four bytes each: red, green, blue and one that is ignored
        grey,     ///< this and the rest: one to four samples each
        grey_alpha,
        rgb,
        rgba,
    };

    /// A sample has 8 `bits`, or 16 in little-endian order. `comment` becomes the text chunk "Comment".
    PngWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, Pixels pixels,
              std::span<const Rgb> palette = {}, int bits = 8, std::string comment = {});

    void write_row(std::span<const std::byte> row);
    void finish();

private:
    struct Handles {
        png_struct_def* png = nullptr;
        png_info_def* info = nullptr;

        Handles() = default;
        ~Handles();
        Handles(const Handles&) = delete;
        Handles& operator=(const Handles&) = delete;
    };

    template <class Calls>
    void guarded(Calls&& calls);

    OutputFile& file_;
    Handles handles_;
    std::exception_ptr failure_;
};

}  // namespace lockstep::io
