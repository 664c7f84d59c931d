#include "life/formats/array.hpp"

#include "io/npy.hpp"
#include "lockstep/error.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace lockstep::life {
namespace {

template <class T>
T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

double half_value(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;  // infinities and NaN come out too large for a state
}

double value_of(const char* bytes, io::NpyType type) {
    if (type.kind == 'f') {
        if (type.bytes == 2) return half_value(load<std::uint16_t>(bytes));
        return type.bytes == 4 ? static_cast<double>(load<float>(bytes)) : load<double>(bytes);
    }
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < type.bytes; ++i) bits |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << 8 * i;
    const std::size_t unused = 64 - 8 * type.bytes;
    if (type.kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    return static_cast<double>(bits);
}

}  // namespace

Pattern read_array(io::InputFile& file, const Overrides& overrides) {
    io::NpyReader reader(file);
    const io::NpyHeader& header = reader.header();
    if (header.shape.size() != 2 || (header.shape[0] == 0) != (header.shape[1] == 0)) {
        throw InputError(fmt::format("{}: a pattern is a 2-D array with at least one cell, and this has the shape ({})",
                                     file.name(), fmt::join(header.shape, ", ")));
    }
    const Grid own{static_cast<std::int64_t>(header.shape[1]), static_cast<std::int64_t>(header.shape[0]),
                   Grid::Edges::joined};
    own.validate();
    const Universe universe = overrides.apply("", own);
    Pattern pattern{universe, Cells(universe.rule.states)};
    const Point corner = default_corner(universe.grid, own.width, own.height);

    const std::int64_t length = header.fortran_order ? own.height : own.width;
    std::string bytes(length * header.type.bytes, '\0');
    for (std::int64_t line = 0; line < (header.fortran_order ? own.width : own.height); ++line) {
        reader.read(bytes);
        for (std::int64_t i = 0; i < length; ++i) {
            const double value = value_of(&bytes[i * header.type.bytes], header.type);
            if (value == 0) continue;
            const Point at = header.fortran_order ? Point{line, i} : Point{i, line};
            if (!(value > 0 && value < universe.rule.states && value == std::floor(value))) {
                throw InputError(fmt::format("{}: element [{}, {}] is {}, and {} has only the states 0 to {}; save "
                                             "`array > 0`, or give --rule",
                                             file.name(), at.y, at.x, value, universe.rule.name,
                                             universe.rule.states - 1));
            }
            pattern.cells.set({corner.x + at.x, corner.y + at.y}, static_cast<unsigned>(value));
        }
    }
    return pattern;
}

}  // namespace lockstep::life
