#include "array/raw/arguments.hpp"

#include "formula/formula.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::array::raw {
namespace {

using Space = runtime::RawParameter::Space;

constexpr std::array<std::string_view, 5> makers{"", "zeros", "ones", "arange", "local"};

/// Reads 10, NumPy's 600,900 or (600,900), or a picture's 900x600.
Shape parse_shape(const std::string& label, std::string_view text) {
    if (text.starts_with('(') && text.ends_with(')')) text = io::trim(text.substr(1, text.size() - 2));
    if (text.ends_with(',')) text.remove_suffix(1);
    const bool is_picture = text.find('x') != std::string_view::npos;
    Shape shape;
    for (const std::string_view side : io::split(text, is_picture ? 'x' : ','))
        shape.push_back(io::Value{label, io::trim(side)}.count());
    if (is_picture) std::ranges::reverse(shape);
    if (shape.empty() || shape.size() > 8) io::Value{label, text}.reject("one to eight sides, as in 10 or 600,900");
    count_of(shape);
    return shape;
}

/// Vectors of three get a fourth lane, which the user does not see.
bool is_padded(const Parameter& parameter, const Shape& shape) {
    return parameter.lanes == 3 && (shape.empty() || shape.back() != 4);
}

void check_count(const Kernel& kernel, const Parameter& parameter, const Layout& layout, bool may_pad) {
    const bool counts_numbers = parameter.number.has_value();
    const std::uint64_t each = !counts_numbers                                 ? parameter.bytes
                               : may_pad && is_padded(parameter, layout.shape) ? 3
                                                                               : std::bit_ceil(parameter.lanes);
    const std::uint64_t given = counts_numbers ? layout.count() : layout.bytes();
    if (parameter.space == Space::value ? given != each : given % each != 0)
        kernel.refuse(fmt::format(
            "{} takes {}{}, and has {}", parameter.name, io::counted(each, counts_numbers ? "number" : "byte"),
            parameter.space == Space::value ? "" : " for each " + parameter.type, io::with_commas(given)));
}

Argument filled(const Kernel& kernel, const Parameter& parameter, Layout layout,
                const std::function<Number(std::uint64_t)>& element) {
    const Type type = layout.type;
    const bool pads = is_padded(parameter, layout.shape);
    const std::uint64_t count = layout.count(), size = bytes_of(type), bytes = (pads ? count / 3 * 4 : count) * size;
    kernel.device().require_memory(bytes, bytes);
    std::string contents(bytes, '\0');
    for (std::uint64_t i = 0; element && i < count; ++i) {
        const Number number = element(i);
        const Number held{type, number.as(type)};
        if (!number.fits(type) || (std::isinf(held.real()) && !std::isinf(number.real())))
            kernel.refuse(
                fmt::format("{} has {}, which no {} can hold", parameter.name, to_string(number), c_name(type)));
        store(type, held.value, reinterpret_cast<std::byte*>(&contents[(pads ? i + i / 3 : i) * size]));
    }
    if (pads && (layout.shape.empty() || layout.shape.back() != 3)) layout.shape = {count / 3, 3};
    return {std::move(layout), io::SharedBytes::of(std::move(contents))};
}

Argument made(const Kernel& kernel, const Parameter& parameter, const Given& given) {
    if (!parameter.number && given.kind != Given::Kind::zeros)
        kernel.refuse(
            fmt::format("{} holds structs; give zeros(COUNT), or a .npy file with their bytes", parameter.name));
    Layout layout{parameter.number.value_or(Type::u8), given.shape};
    const std::uint64_t lanes = parameter.number ? parameter.lanes : parameter.bytes;
    const bool has_lanes = parameter.number && !given.is_picture && layout.shape.size() > 1;
    if (lanes > 1 && (!has_lanes || layout.shape.back() != lanes)) layout.shape.push_back(lanes);
    check_count(kernel, parameter, layout, true);
    if (given.kind == Given::Kind::zeros) return filled(kernel, parameter, layout, {});
    return filled(kernel, parameter, layout, [&](std::uint64_t i) {
        return Number{Type::u64, {given.kind == Given::Kind::ones ? 1 : i}};
    });
}

std::string example_for(const Parameter& parameter) {
    if (parameter.space == Space::local) return fmt::format("'{}=local(COUNT)'", parameter.name);
    if (parameter.is_buffer()) return fmt::format("{0}=FILE.npy, {0}=[1,2,3] or '{0}=zeros(COUNT)'", parameter.name);
    return parameter.name + (!parameter.number ? "=FILE.npy" : parameter.lanes > 1 ? "=[1,2,...]" : "=NUMBER");
}

Argument bound(const Kernel& kernel, const Parameter& parameter, const Given& given, const Sides& group,
               std::vector<std::string>& warnings) {
    const bool is_number = given.input && given.input->origin == Input::Origin::literal;
    const bool is_local = given.kind == Given::Kind::local;
    if (is_local != (parameter.space == Space::local) || (is_number && parameter.is_buffer()))
        kernel.refuse(fmt::format("{} cannot be {}; write {}", parameter.name,
                                  is_local    ? "local memory"
                                  : is_number ? "one number"
                                              : "an array",
                                  example_for(parameter)));
    if (is_local) return local_memory(kernel, parameter, given.shape.empty() ? group.count() : count_of(given.shape));
    if (!given.input) return made(kernel, parameter, given);
    const Input& input = *given.input;
    const Type from = input.array.type();
    const bool is_numpys = io::lower_case(input.path).find(".np") != std::string::npos;
    const bool is_text = input.path.empty() || (!is_numpys && bytes_of(from) == 8);  // a list or a CSV
    if (!parameter.number && is_text)
        kernel.refuse(fmt::format(
            "{} is a struct of {}, and typed numbers do not say its layout; give a .npy file with its bytes",
            parameter.name, io::counted(parameter.bytes, "byte")));
    const Shape& shape = input.array.shape();
    const std::uint64_t lanes = is_padded(parameter, shape) ? 3 : std::bit_ceil(parameter.lanes);
    if (shape.size() > 1 && shape.back() % lanes != 0)
        warnings.push_back(fmt::format("{} has the shape {}, whose last axis is not the lanes of a {}", parameter.name,
                                       to_string(shape), parameter.type));
    if (parameter.number && is_real(*parameter.number) && is_real(from) && from > *parameter.number && is_numpys)
        warnings.push_back(fmt::format("{} holds {}, which is rounded to {} for {}", input.path, to_string(from),
                                       c_name(*parameter.number), parameter.name));
    return converted(kernel, parameter, input.array);
}

}  // namespace

Given parse_given(std::string_view assignment, const io::CsvOptions& csv) {
    const std::size_t equals = assignment.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : io::trim(assignment.substr(equals + 1));
    const auto* const maker = std::find(makers.begin() + 1, makers.end(), value.substr(0, value.find('(')));
    if (maker == makers.end() || !value.ends_with(')')) {
        Input input = parse_input(assignment, csv);
        return {input.name, Given::Kind::input, std::move(input)};
    }
    Given given{std::string(io::trim(assignment.substr(0, equals))), static_cast<Given::Kind>(maker - makers.begin())};
    formula::check_name(given.name);
    const std::string_view inside = io::trim(value.substr(maker->size() + 1, value.size() - maker->size() - 2));
    if (given.kind != Given::Kind::local || inside != "group")
        given.shape = parse_shape(fmt::format("{}={}(...)", given.name, *maker), inside);
    given.is_picture = inside.find('x') != std::string_view::npos;
    return given;
}

Array Argument::view(io::SharedBytes bytes) const {
    if (bytes.bytes.size() == layout.bytes()) return {layout, std::move(bytes), {}};
    Shape padded = layout.shape;
    padded.back() = 4;
    return Array({layout.type, padded}, std::move(bytes), {}).strided(layout.shape, strides_of(padded), 0);
}

Argument converted(const Kernel& kernel, const Parameter& parameter, const Array& array) {
    const bool is_splat = parameter.number && parameter.lanes > 1 && array.shape().empty() && !parameter.is_buffer();
    const Layout layout{parameter.number.value_or(array.type()), is_splat ? Shape{parameter.lanes} : array.shape()};
    check_count(kernel, parameter, layout, true);
    if (is_splat || layout.type != array.type() || is_padded(parameter, layout.shape))
        return filled(kernel, parameter, layout, [&](std::uint64_t i) { return array.at(is_splat ? 0 : i); });
    kernel.device().require_memory(layout.bytes(), layout.bytes());
    std::string contents(layout.bytes(), '\0');
    array.read(0, std::as_writable_bytes(std::span(contents)));
    return {layout, io::SharedBytes::of(std::move(contents))};
}

void check_unconverted(const Kernel& kernel, const Parameter& parameter, const Layout& layout) {
    const bool holds_truths = layout.type == Type::boolean && parameter.number && bytes_of(*parameter.number) == 1;
    if (parameter.number && layout.type != *parameter.number && !holds_truths)
        kernel.refuse(fmt::format("{} takes {}, and its array has {}; convert the array", parameter.name,
                                  to_string(*parameter.number), to_string(layout.type)));
    if (parameter.lanes == 3 && !layout.shape.empty() && layout.shape.back() == 3)
        kernel.refuse(
            fmt::format("a {} has room for four numbers; give {} a last axis of 4", parameter.type, parameter.name));
    check_count(kernel, parameter, layout, false);
}

Argument local_memory(const Kernel& kernel, const Parameter& parameter, std::uint64_t count) {
    if (count == 0 || count > (std::uint64_t{1} << 32))
        kernel.refuse(
            fmt::format("{} is local memory, and cannot have {}", parameter.name, io::counted(count, "element")));
    return {.local_bytes = count * parameter.bytes};
}

std::vector<Argument> bind(const Kernel& kernel, std::span<const Given> values, const Sides& group,
                           std::vector<std::string>& warnings) {
    for (const Given& given : values) {
        if (std::ranges::count(kernel.parameters(), given.name, &Parameter::name) == 0)
            kernel.refuse(fmt::format("there is no parameter '{}'", given.name));
        if (std::ranges::count(values, given.name, &Given::name) > 1)
            kernel.refuse(fmt::format("{} is given twice; drop one", given.name));
    }
    std::vector<Argument> arguments;
    for (const Parameter& parameter : kernel.parameters()) {
        const auto given = std::ranges::find(values, parameter.name, &Given::name);
        if (given == values.end())
            kernel.refuse(fmt::format("{} is missing; write {}", parameter.name, example_for(parameter)));
        arguments.push_back(bound(kernel, parameter, *given, group, warnings));
    }
    return arguments;
}

std::size_t buffer_named(const Kernel& kernel, std::string_view name) {
    const auto found = std::ranges::find(kernel.parameters(), name, &Parameter::name);
    if (found == kernel.parameters().end() || !found->is_buffer())
        kernel.refuse(fmt::format("there is no global array '{}' to save or compare", io::printable(name)));
    return found - kernel.parameters().begin();
}

}  // namespace lockstep::array::raw
