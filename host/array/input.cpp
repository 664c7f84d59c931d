#include "array/input.hpp"

#include "formula/formula.hpp"
#include "io/error.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/png_reader.hpp"
#include "io/text.hpp"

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
        throw input_error("cannot read the list '{}': {}; write it as [1, 2.5] or [[1, 2], [3, 4]]",
                          io::printable(text_), problem);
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

Array decode_npy(const std::string& path, const io::SharedBytes& contents) {
    io::InputFile file(path, contents.bytes);
    const io::NpyReader reader(file);
    reader.check_size(contents.bytes.size());
    const io::NpyHeader& header = reader.header();
    return {{formula::type_of(header.type.kind, header.type.bytes), header.shape},
            {contents.bytes.substr(header.data_offset), contents.owner},
            {header.fortran_order, header.big_endian}};
}

Input decode_png(const std::string& name, const std::string& path, std::string_view bytes, std::string_view part) {
    if (!part.empty() && part != "index")
        throw input_error(
            "{0}: a PNG has no part '{1}'; write {0} for its colours, or {0}:index for the indices into its palette",
            path, io::printable(part));
    io::InputFile file(path, bytes);
    io::Picture picture = io::read_png(file, part.empty() ? io::PngIndices::look_up : io::PngIndices::keep);
    if (!part.empty() && picture.channels > 1)
        throw input_error("{}: this PNG has colours and no palette; leave out :index", path);
    Layout layout{formula::type_of('u', picture.sample_bytes), {picture.height, picture.width}};
    if (picture.channels > 1) layout.shape.push_back(picture.channels);
    Input input{name, {layout, std::move(picture.samples)}, Input::Origin::picture};
    input.is_whole_file = !picture.is_indexed;
    if (part.empty() && picture.is_indexed)
        input.warnings.push_back(fmt::format(
            "{0} {1}; for the numbers that it stores, such as labels, write {2}={0}:index", path,
            picture.channels > 1 ? "has a palette, and is read as its colours" : "is scaled to greys from 0 to 255",
            name));
    return input;
}

template <class T>
Array array_of(Type type, std::vector<T> values, std::size_t columns) {
    Layout layout{type, {columns == 0 ? 0 : values.size() / columns}};
    if (columns > 1) layout.shape.push_back(columns);
    const auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    return {layout, {{reinterpret_cast<const char*>(kept->data()), kept->size() * sizeof(T)}, kept}, {}};
}

Input decode_csv(std::string name, const std::string& path, std::string_view text, const FileOptions& options) {
    io::CsvTable table = io::read_csv(path, text, options.part, options.csv);
    return {std::move(name),
            table.wholes.empty() ? array_of(Type::f64, std::move(table.values), table.columns)
                                 : array_of(Type::i64, std::move(table.wholes), table.columns),
            Input::Origin::array,
            std::move(table.warnings),
            {},
            table.is_whole_file};
}

/// The length of FILE in FILE:PART. Either may have colons of its own, so it is the longest that exists.
std::size_t path_length(const std::string& text) {
    std::error_code ignored;
    for (std::size_t end = text.size(); end != 0 && end != std::string::npos; end = text.rfind(':', end - 1))
        if (text.substr(0, end) == "-" || std::filesystem::exists(text.substr(0, end), ignored)) return end;
    return std::min(text.size(), text.find(':', text.find('.')));
}

}  // namespace

Input decode_input(std::string name, const std::string& path, const io::SharedBytes& contents,
                   const FileOptions& options) {
    const std::string_view bytes = contents.bytes;
    if (bytes.starts_with(io::png_magic)) return decode_png(name, path, bytes, options.part);
    if (io::is_zip(bytes))
        return {.name = std::move(name),
                .array = decode_npy(path, io::SharedBytes::of(io::read_npz_array(path, bytes, options.part))),
                .is_whole_file = false};
    if (!bytes.starts_with(io::npy_magic)) return decode_csv(std::move(name), path, bytes, options);
    if (!options.part.empty())
        throw input_error("{}: a .npy file holds one array; leave out :{}", path, io::printable(options.part));
    return {std::move(name), decode_npy(path, contents)};
}

Input parse_input(std::string_view assignment, const io::CsvOptions& csv) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos || equals + 1 == assignment.size())
        throw input_error("'{}' is not an input; write NAME=INPUT, as in x=a.npy, x=2.5 or x=[0,1,2], and put quotes "
                          "around whatever has spaces",
                          io::printable(assignment));
    const std::string name(io::trim(assignment.substr(0, equals)));
    formula::check_name(name);
    const std::string value(assignment.substr(equals + 1));
    if (const auto number = formula::parse_number(value))
        return {name, Array::of({number->type, {}}, {&*number, 1}), Input::Origin::literal};
    if (std::error_code ignored; io::trim(value).starts_with('[') && !std::filesystem::exists(value, ignored))
        return {name, ListParser(value).parse()};
    const std::string path = value.substr(0, path_length(value));
    const std::string_view part = std::string_view(value).substr(std::min(value.size(), path.size() + 1));
    Input input = decode_input(name, path == "-" ? "standard input" : path, io::map_file(path), {part, csv});
    input.path = path;
    return input;
}

}  // namespace lockstep::array
