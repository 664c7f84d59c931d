#pragma once

#include "io/input_file.hpp"
#include "mandelbrot/mandelbrot.hpp"

namespace lockstep::mandelbrot {

/// What a location file asks for. The fractal is valid.
struct Location {
    static constexpr std::size_t max_bytes = std::size_t{1} << 20;

    Fractal fractal;
    std::vector<std::string> warnings;
    std::shared_ptr<const Rendered> rendered;  ///< the samples, if the file has them too
    bool has_place = true;                     ///< false for samples that do not say where they are from
    bool is_ours = false;                      ///< Lockstep wrote the file, so `fractal` has all of its settings

    /// Throws InputError unless the location `has_place`.
    void require_place() const;

    /// Sets the iteration limit. Other programs allow higher limits, and such a limit is lowered with a warning.
    void set_iterations(std::uint64_t limit);
};

/// Reads a .kfr, a .f3.toml, a PNG or an EXR that carries either, a .par or an .xpf, whatever the file is called.
/// `entry` names one of a .par's pictures, and is empty for the first.
Location read_location(io::InputFile& file, std::string_view entry = {});

/// The text of a file, or of a PNG's comment, without a byte-order mark.
std::string read_text_or_comment(io::InputFile& file, std::size_t max_bytes);

/// The parsers of each format leave it to the caller to name the file in an error, and to validate.
Location parse_kfr(std::string_view text);
Location parse_fraktaler(std::string_view text);
Location parse_fractint(std::string_view text, std::string_view entry);
Location parse_xaos(std::string_view text);

/// Text that Kalles Fraktaler and Fraktaler 3 open, and that `parse_kfr` turns back into `fractal`.
/// `limit` is the one that was found for a fractal that has none.
std::string to_kfr(const Fractal& fractal, std::optional<std::uint32_t> limit = {});
/// That text without what only other programs need. It tells whose a stored band, ring or frame is.
std::string kfr_identity(const Fractal& fractal, std::optional<std::uint32_t> limit = {});
/// Migrates an earlier release's `kfr_identity`, so that a stored band, ring or frame still matches its job.
std::string with_current_version(std::string text);
/// Whether Kalles Fraktaler draws the formula, and so the same picture from a .kfr.
bool is_known_to_kalles_fraktaler(const Formula& formula);

/// Throws InputError if a .f3.toml cannot hold the formula.
void check_fraktaler_has(const Formula& formula);
/// A .f3.toml of the place and the formula.
std::string to_fraktaler(const Fractal& fractal, std::uint32_t limit);

}  // namespace lockstep::mandelbrot
