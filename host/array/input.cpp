#include "array/input.hpp"

#include "formula/formula.hpp"
#include "io/npy.hpp"
#include "io/png_reader.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

namespace lockstep::array {
namespace {

/// Gives the shape and type that numpy.array would.
class ListParser {
public:
    explicit ListParser(std::string_view text) : text_(text), rest_(text) {}

    Array parse() {
        Layout layout{Type::boolean, item(0)};
        if (!io::trim(rest_).empty()) fail("it goes on after its last ']'");
        for (const Number& number : numbers_) layout.type = promote(layout.type, number.type);
        if (numbers_.empty()) layout.type = Type::f64;
        return Array::of(layout, numbers_);
    }

private:
    [[noreturn]] void fail(std::string_view problem) const {
        throw InputError(fmt::format("cannot read the list '{}': {}; write it as [1, 2.5] or [[1, 2], [3, 4]]",
                                     io::printable(text_), problem));
    }

    bool take(char symbol) {
        rest_ = io::trim(rest_);
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    Shape item(std::size_t depth) {
        if (!take('[')) return number();
        if (depth == io::NpyReader::max_rank) fail(fmt::format("it has more than {} axes", depth));
        Shape inner;
        std::uint64_t count = 0;
        for (; !take(']'); ++count) {
            const Shape next = item(depth + 1);
            if (count != 0 && next != inner) fail("its rows differ in shape");
            inner = next;
            if (!take(',') && !rest_.starts_with(']')) fail("a ',' or ']' is missing");
        }
        inner.insert(inner.begin(), count);
        return inner;
    }

    Shape number() {
        const std::string_view word = rest_.substr(0, rest_.find_first_of(",[]"));
        rest_.remove_prefix(word.size());
        const auto value = formula::parse_number(word);
        if (!value)
            fail(word.empty() ? "a number is missing" : fmt::format("'{}' is not a number", io::printable(word)));
        numbers_.push_back(*value);
        return {};
    }

    std::string_view text_, rest_;
    std::vector<Number> numbers_;
};

}  // namespace

Input decode_input(std::string name, const std::string& path, const io::SharedBytes& contents) {
    io::InputFile file(path, contents.bytes);
    if (file.starts_with(io::png_magic)) {
        io::Picture picture = io::read_png(file);
        Layout layout{formula::type_of('u', picture.sample_bytes), {picture.height, picture.width}};
        if (picture.channels > 1) layout.shape.push_back(picture.channels);
        return {std::move(name), {layout, std::move(picture.samples)}, Input::Origin::picture};
    }
    if (file.starts_with("PK")) throw InputError(path + ": this is a zip or .npz archive; unzip it for its .npy files");
    if (!file.starts_with(io::npy_magic))
        throw InputError(path + ": this is neither a .npy file nor a PNG; save it with numpy.save, or as a PNG");
    const io::NpyReader reader(file);
    reader.check_size(contents.bytes.size());
    const io::NpyHeader& header = reader.header();
    return {std::move(name),
            {{formula::type_of(header.type.kind, header.type.bytes), header.shape},
             {contents.bytes.substr(header.data_offset), contents.owner},
             {header.fortran_order, header.big_endian}}};
}

Input parse_input(std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos || equals + 1 == assignment.size())
        throw InputError(fmt::format("'{}' is not an input; write NAME=INPUT, as in x=a.npy, x=2.5 or x=[0,1,2], and "
                                     "put quotes around whatever has spaces",
                                     io::printable(assignment)));
    const std::string name(io::trim(assignment.substr(0, equals)));
    formula::check_name(name);
    const std::string value(assignment.substr(equals + 1));
    if (const auto number = formula::parse_number(value))
        return {name, Array::of({number->type, {}}, {&*number, 1}), Input::Origin::literal};
    if (std::error_code ignored; io::trim(value).starts_with('[') && !std::filesystem::exists(value, ignored))
        return {name, ListParser(value).parse()};
    return decode_input(name, value == "-" ? "standard input" : value, io::map_file(value));
}

}  // namespace lockstep::array
