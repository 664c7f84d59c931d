#pragma once

#include "io/input_file.hpp"

#include <cstdint>

namespace lockstep::io {

inline constexpr std::string_view png_magic = "\x89PNG";

/// What to make of a palette's indices, and of grey with fewer than 8 bits.
enum class PngIndices {
    look_up,  ///< give the palette's colour, or the grey on the scale of 8 bits
    keep,     ///< give the stored number, in a byte
};

/// A picture's samples as the file has them, with no gamma applied.
struct Picture {
    static constexpr std::uint64_t max_bytes = std::uint64_t{1} << 32;

    std::uint32_t width = 0, height = 0;
    unsigned channels = 0;      ///< grey, grey and alpha, RGB or RGBA
    unsigned sample_bytes = 0;  ///< 1, or 2 in little-endian order
    std::string samples;        ///< row by row
    bool is_indexed = false;    ///< whether `PngIndices` makes a difference
};

Picture read_png(InputFile& file, PngIndices indices = PngIndices::look_up);

/// The text chunk "Comment", before or after the pixels; empty if there is none.
std::string read_png_comment(InputFile& file);

/// The same comment of the file at `path`; empty too if the file is no PNG, or cannot be read.
std::string png_comment_at(const std::filesystem::path& path);

/// Whether `path` is a PNG that can be read to its end.
bool is_whole_png(const std::filesystem::path& path);

}  // namespace lockstep::io
