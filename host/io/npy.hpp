#pragma once
// NumPy's .npy format, as numpy/lib/format.py defines it.

#include "io/input_file.hpp"
#include "io/output_file.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace lockstep::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// A numeric dtype.
struct NpyType {
    char kind = 'u';  ///< b (bool), i (signed), u (unsigned) or f (floating point)
    std::size_t bytes = 1;

    bool operator==(const NpyType&) const = default;
};

struct NpyHeader {
    NpyType type;
    std::vector<std::uint64_t> shape;
    bool fortran_order = false;
    bool big_endian = false;
    std::size_t data_offset = 0;  ///< where the elements start
};

/// Reads an array's elements in the order in which they are stored.
class NpyReader {
public:
    static constexpr std::size_t max_header_bytes = std::size_t{1} << 16;
    static constexpr std::size_t max_rank = 32;

    explicit NpyReader(InputFile& file);

    [[nodiscard]] const NpyHeader& header() const { return header_; }

    /// Reads the next elements, little-endian. Throws if the file is shorter than its header says, or
    /// goes on after the last element.
    void read(std::span<char> elements);

    /// For a caller that takes the elements from the file itself: throws as `read` would for a file of this size.
    void check_size(std::uint64_t file_bytes) const;

private:
    InputFile& file_;
    NpyHeader header_;
    std::uint64_t unread_bytes_ = 0;
};

/// Starts a little-endian array in C order. The caller writes the elements.
void write_npy_header(OutputFile& file, NpyType type, std::span<const std::uint64_t> shape);

}  // namespace lockstep::io
