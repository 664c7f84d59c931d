#pragma once

#include "io/input_file.hpp"
#include "mandelbrot/fractal.hpp"

namespace lockstep::mandelbrot {

/// The palette that a file holds, and nothing else of the file.
struct PaletteFile {
    static constexpr std::size_t max_bytes = std::size_t{16} << 20;

    std::vector<Colour> colours;
    std::string name = Colouring().palette;  ///< a built-in palette, for a file without colours
    std::vector<std::string> warnings;
    /// The file's whole colouring, if its colours were made for another transfer than the count.
    std::optional<Colouring> made_for;

    void apply_to(Colouring& colouring) const;
};

/// Reads a .kfp or a .kfr, a PNG that carries one, a .ugr or a .map, whatever the file is called.
/// `entry` names one of a .ugr's gradients, and is empty for the first.
PaletteFile read_palette(io::InputFile& file, std::string_view entry = {});

/// The parsers of each format leave it to the caller to name the file.
PaletteFile parse_kfp(std::string_view text);
PaletteFile parse_ugr(std::string_view text, std::string_view entry);

}  // namespace lockstep::mandelbrot
