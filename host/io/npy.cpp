#include "io/npy.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace lockstep::io {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are read and written as they lie in memory");

[[noreturn]] void fail(const InputFile& file, std::string_view problem) {
    throw input_error("{}: {}", file.name(), problem);
}

/// Reads the Python dictionary {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4)}.
class HeaderParser {
public:
    HeaderParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

    NpyHeader parse() {
        std::set<std::string_view> seen;
        expect("{");
        while (!take("}")) {
            const std::string_view key = quoted();
            expect(":");
            read_value(key);
            seen.insert(key);
            if (!take(",") && !rest_.starts_with('}')) malformed();
        }
        if (seen.size() != 3 || !trim(rest_).empty()) malformed();
        return header_;
    }

private:
    [[noreturn]] void malformed() const {
        fail(file_, "the .npy header is damaged; save the array again with numpy.save");
    }

    bool take(std::string_view token) {
        rest_ = trim(rest_);
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!take(token)) malformed();
    }

    std::string_view take_until(std::string_view stops) {
        const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view quoted() {
        const std::string_view quote = take("'") ? "'" : "\"";
        if (quote != "'") expect(quote);
        const std::string_view text = take_until(quote);
        expect(quote);
        return text;
    }

    void read_value(std::string_view key) {
        if (key == "descr") {
            read_type();
        } else if (key == "shape") {
            read_shape();
        } else if (key == "fortran_order") {
            header_.fortran_order = take("True");
            if (!header_.fortran_order) expect("False");
        } else {
            malformed();
        }
    }

    void read_type() {
        if (take("[")) fail(file_, "the array has named fields; save one field as a plain numeric array");
        const std::string_view descr = quoted();
        std::string_view code = descr;
        header_.big_endian = code.starts_with('>');
        if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
        if (code.starts_with('O')) fail(file_, "the array holds pickled Python objects; save it with a numeric dtype");
        if (code.starts_with('c')) fail(file_, "the array is complex; save its real and imaginary parts separately");
        static const std::set<std::string_view> known{"b1", "i1", "i2", "i4", "i8", "u1",
                                                      "u2", "u4", "u8", "f2", "f4", "f8"};
        if (!known.contains(code))
            fail(file_, fmt::format("the dtype '{}' is not a number of up to 64 bits; convert it with astype",
                                    printable(descr)));
        header_.type = {code[0], static_cast<std::size_t>(code[1] - '0')};
    }

    void read_shape() {
        header_.shape.clear();
        expect("(");
        while (!take(")")) {
            std::string_view number = trim(take_until(",)"));
            if (number.ends_with('L')) number.remove_suffix(1);  // as Python 2 wrote it
            const auto side = to_integer<std::uint64_t>(number);
            if (!side) malformed();
            header_.shape.push_back(*side);
            if (header_.shape.size() > NpyReader::max_rank)
                fail(file_, fmt::format("the array has more than {} axes", NpyReader::max_rank));
            take(",");
        }
    }

    const InputFile& file_;
    std::string_view rest_;
    NpyHeader header_;
};

std::string read_exactly(InputFile& file, std::size_t size) {
    std::string bytes(size, '\0');
    if (file.read(bytes) != size) fail(file, "the file ends inside its .npy header; it was cut short");
    return bytes;
}

NpyHeader read_header(InputFile& file) {
    if (!file.starts_with(npy_magic)) fail(file, "this is not a .npy file; save the array with numpy.save");
    const int version = static_cast<unsigned char>(read_exactly(file, npy_magic.size() + 2)[npy_magic.size()]);
    if (version < 1 || version > 3) fail(file, fmt::format(".npy version {} is not known (1 to 3 are)", version));
    std::size_t size = 0;
    for (int shift = 0; const char byte : read_exactly(file, version == 1 ? 2 : 4)) {
        size |= std::size_t{static_cast<unsigned char>(byte)} << shift;
        shift += 8;
    }
    if (size > NpyReader::max_header_bytes)
        fail(file,
             fmt::format("the .npy header claims {} bytes, and the limit is {}", size, NpyReader::max_header_bytes));
    NpyHeader header = HeaderParser(file, read_exactly(file, size)).parse();
    header.data_offset = npy_magic.size() + (version == 1 ? 4 : 6) + size;
    return header;
}

[[noreturn]] void fail_as_short(const InputFile& file, std::uint64_t missing) {
    fail(file, fmt::format("the array lacks its last {}; the file was cut short", counted(missing, "byte")));
}

[[noreturn]] void fail_as_long(const InputFile& file) {
    fail(file, "the file goes on after the array that its header describes; save one array to a file");
}

}  // namespace

NpyReader::NpyReader(InputFile& file) : file_(file), header_(read_header(file)) {
    constexpr std::uint64_t max_bytes = std::uint64_t{1} << 60;
    std::uint64_t bytes = header_.type.bytes;
    for (const std::uint64_t side : header_.shape) {
        if (side > max_bytes / bytes) fail(file, "the array's shape is impossibly large; the header is damaged");
        bytes *= std::max<std::uint64_t>(side, 1);
    }
    unread_bytes_ = std::ranges::count(header_.shape, 0U) == 0 ? bytes : 0;
}

void NpyReader::read(std::span<char> elements) {
    const std::size_t size = file_.read(elements);
    unread_bytes_ -= size;
    if (size != elements.size()) fail_as_short(file_, unread_bytes_);
    if (char extra = 0; unread_bytes_ == 0 && file_.read({&extra, 1}) != 0) fail_as_long(file_);
    if (!header_.big_endian) return;
    for (std::size_t at = 0; at < size; at += header_.type.bytes)
        std::ranges::reverse(elements.subspan(at, header_.type.bytes));
}

void NpyReader::check_size(std::uint64_t file_bytes) const {
    const std::uint64_t expected = header_.data_offset + unread_bytes_;
    if (file_bytes < expected) fail_as_short(file_, expected - file_bytes);
    if (file_bytes > expected) fail_as_long(file_);
}

void write_npy_header(OutputFile& file, NpyType type, std::span<const std::uint64_t> shape) {
    std::string text =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type.bytes == 1 ? '|' : '<',
                    type.kind, type.bytes, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    constexpr std::size_t prefix_bytes = 10;
    text.append(63 - (prefix_bytes + text.size()) % 64, ' ').push_back('\n');  // the data starts 64-byte aligned
    file.write(npy_magic);
    file.write(std::string{'\1', '\0', static_cast<char>(text.size() & 0xff), static_cast<char>(text.size() >> 8)});
    file.write(text);
}

}  // namespace lockstep::io
