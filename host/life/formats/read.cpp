#include "life/formats/read.hpp"

#include "io/gzip.hpp"
#include "io/npy.hpp"
#include "life/formats/array.hpp"
#include "life/formats/source.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 30;

enum class Format { rle, bare_rle, plaintext, life_1, mcell, macrocell };

bool made_of(std::string_view line, std::string_view characters) {
    return line.find_first_not_of(characters) == std::string_view::npos;
}

/// Whether a line could be the cells of an RLE without a header, and is no word.
bool looks_like_runs(std::string_view line) {
    const std::string_view cells = line.substr(0, line.find('!'));
    const bool has_cells = cells.find_first_of("oA$") != std::string_view::npos;
    if (made_of(cells, "0123456789bo$ \t"))
        return has_cells && line.find_first_of("0123456789$!") != std::string_view::npos;
    return cells.find('$') != std::string_view::npos && cells.find_first_of(" \t") == std::string_view::npos;
}

/// The first line that marks a format decides. Unmarked lines may be a title, which only an RLE header explains.
std::optional<Format> detect(Source source) {
    std::optional<Format> guess;
    bool titled = false;
    while (source.next_line()) {
        const std::string_view line = source.line();
        if (is_rle_header(line)) return Format::rle;
        if (source.after("[M2]")) return Format::macrocell;
        if (source.after("#MCell")) return Format::mcell;
        if (source.after("#Life 1.0") || line == "#P" || line.starts_with("#P ")) guess = Format::life_1;
        if (source.after("!Name:") && !guess) guess = Format::plaintext;
        if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;

        if (made_of(line, ".O*o")) return guess.value_or(Format::plaintext);
        if (guess == Format::life_1 && made_of(line, "0123456789+- \t")) return guess;
        if (!titled && looks_like_runs(line)) return Format::bare_rle;
        titled = true;
    }
    return guess;
}

Pattern read_text(const std::string& name, std::string_view text, const Overrides& overrides,
                  std::vector<std::string>& warnings) {
    if (text.starts_with("PK\3\4"))
        throw InputError(name + " is a zip archive; unpack it, and name the pattern inside");
    if (text.substr(0, 64).find('\0') != std::string_view::npos)
        throw InputError(name +
                         " is binary or UTF-16, and not a pattern as it stands; save a pattern as ASCII or UTF-8 text");
    Source source(name, io::without_byte_order_mark(text), overrides, warnings);
    const auto format = detect(source);
    if (!format) {
        throw InputError(name +
                         " is not a Life pattern: it has neither an RLE header such as \"x = 3, y = 3\" nor rows of "
                         "cells (RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell and .npy are read)");
    }
    switch (*format) {
    case Format::plaintext: return read_plaintext(source);
    case Format::life_1: return read_life_1(source);
    case Format::mcell: return read_mcell(source);
    case Format::macrocell: return read_macrocell(source);
    case Format::rle:
    case Format::bare_rle: break;
    }
    return read_rle(source, format == Format::rle);
}

Pattern read_unpacked(io::InputFile& file, const Overrides& overrides, std::vector<std::string>& warnings) {
    if (file.starts_with(io::npy_magic)) return read_array(file, overrides);
    return read_text(file.name(), file.read_rest(max_file_bytes), overrides, warnings);
}

Pattern read_any(io::InputFile& file, const Overrides& overrides, std::vector<std::string>& warnings) {
    if (!file.starts_with(io::gzip_magic)) return read_unpacked(file, overrides, warnings);
    const std::string packed = file.read_rest(max_file_bytes);
    // Real patterns that are long are also irregular, and pack by about five to one.
    const std::size_t limit = std::clamp(32 * packed.size(), std::size_t{256} << 20, max_file_bytes);
    const std::string bytes = io::gunzip(packed, limit, file.name());
    io::InputFile unpacked(file.name(), bytes);
    return read_unpacked(unpacked, overrides, warnings);
}

}  // namespace

Pattern read_pattern(io::InputFile& file, const Overrides& overrides, std::vector<std::string>& warnings) {
    Pattern pattern = read_any(file, overrides, warnings);
    try {
        pattern.validate();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", file.name(), error.what()));
    }
    if (pattern.cells.tiles().empty()) warnings.push_back(file.name() + " holds no cells");
    return pattern;
}

}  // namespace lockstep::life
