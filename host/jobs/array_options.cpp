#include "jobs/array_options.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "jobs/csv_options.hpp"
#include "jobs/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {
namespace {

using array::Type;

constexpr std::uint64_t max_printed = 10'000;

Json to_json(const array::Number& number) {
    if (number.type == Type::boolean) return number.value.bits != 0;
    if (is_real(number.type)) return number.real();
    return number.type == Type::u64 ? Json(number.value.bits) : Json(number.value.as<std::int64_t>());
}

/// The part of an array from `axis` on that starts at the element `next`, as nested lists in JSON and in text.
Json describe_part(const array::Array& array, std::size_t axis, std::uint64_t& next, std::string& text) {
    if (axis == array.shape().size()) {
        const array::Number number = array.at(next++);
        text += to_string(number);
        return to_json(number);
    }
    Json list = Json::array();
    text += '[';
    for (std::uint64_t i = 0; i < array.shape()[axis]; ++i) {
        if (i != 0) text += axis + 1 == array.shape().size() ? ", " : ",\n" + std::string(axis + 1, ' ');
        list.push_back(describe_part(array, axis + 1, next, text));
    }
    text += ']';
    return list;
}

}  // namespace

Json describe(const array::Array& array, std::string& text) {
    std::uint64_t next = 0;
    return describe_part(array, 0, next, text);
}

array::PngScale read_scale(const Arguments& arguments, const array::Inputs& inputs) {
    const auto picture = std::ranges::find(inputs, array::Input::Origin::picture, &array::Input::origin);
    array::PngScale scale{picture != inputs.end() && picture->array.type() == Type::u16};
    if (const auto range = arguments.reals("range", "LOW,HIGH")) {
        if (range->front() == range->back()) arguments.reject("range", "two different numbers");
        scale.range = {range->front(), range->back()};
    }
    return scale;
}

std::unique_ptr<array::Sink> sink_for(Outputs::Entry& output, const array::PngScale& scale) {
    return output.format == "png"   ? png_sink(output.file, scale)
           : output.format == "csv" ? array::csv_sink(output.file)
                                    : array::npy_sink(output.file);
}

std::vector<Option> with_array_options(Option first, const std::vector<Option>& own) {
    std::vector<Option> options{
        std::move(first),
        {"INPUT", "", "Each NAME=INPUT: a.npy, run.npz:ARRAY, data.csv:COLUMN, a.png, a.png:index, 2.5 or [0,1,2]",
         Option::Times::repeatable}};
    options.insert(options.end(), own.begin(), own.end());
    options.push_back({"dtype", "TYPE", "The stored type, by NumPy's name: bool, uint8, int64, float32 ..."});
    options.insert(options.end(), {decimal_option, lines_option});
    options.push_back({"range", "LOW,HIGH", "The values that a PNG shows as black and as white"});
    options.push_back(output_option("A .npy, .csv or .png file (without one, a small result is printed)"));
    return options;
}

std::vector<Option> with_formula_options(const std::vector<Option>& own) {
    std::vector<Option> options = with_array_options(
        {"FORMULA", "", "The first word, in quotes; see docs/formulas.md", Option::Times::required}, own);
    options.push_back({"precision", "double|single", "For fractions made from integers, such as n/5 (default double)"});
    return with_job_options(std::move(options));
}

array::Inputs read_inputs(const Arguments& arguments) {
    const io::CsvOptions csv = read_csv_options(arguments);
    array::Inputs inputs;
    for (const std::string& assignment : arguments.all("INPUT")) inputs.push_back(array::parse_input(assignment, csv));
    return inputs;
}

std::vector<Type> read_dtypes(const Arguments& arguments, std::size_t most) {
    const auto text = arguments.text("dtype");
    if (!text) return {};
    std::vector<Type> types;
    for (const std::string_view name : io::split(*text, ',')) {
        const auto type = formula::type_named(io::trim(name));
        if (!type || types.size() == most)
            arguments.reject("dtype", "for each result bool, int8 to int64, uint8 to uint64, or float16 to float64");
        types.push_back(*type);
    }
    return types;
}

array::FormulaRequest read_formula_request(const Arguments& arguments) {
    array::FormulaRequest request{*arguments.text("FORMULA"), read_inputs(arguments)};
    for (const Type type : read_dtypes(arguments, 1)) request.dtype = type;
    request.real =
        arguments.choice<Type>("precision", {{"double", Type::f64}, {"single", Type::f32}}).value_or(request.real);
    return request;
}

void warn_of_inputs(const array::Inputs& inputs, Session& session) {
    for (const array::Input& input : inputs)
        for (const std::string& warning : input.warnings) session.warn(warning);
}

ArrayResults::ArrayResults(const Arguments& arguments, const array::Inputs& inputs, std::size_t count)
    : outputs_(arguments, {"npy", "png", "csv"}), results_(count) {
    const auto files = static_cast<std::size_t>(std::ranges::distance(outputs_));
    if (count > 1 && files != 0 && files != count)
        throw input_error("there are {} outputs; give one [:output:] for each, in order", count);
    arguments.only_with("range", outputs_.has("png"), "[:output=FILE.png:]");
    const array::PngScale scale = read_scale(arguments, inputs);
    for (std::size_t i = 0; Outputs::Entry & output : outputs_) {
        const io::OutputFile& file = output.file;
        Result& result = results_[i++ % count];
        result.files.push_back(sink_for(output, scale));
        for (const array::Input& input : inputs) {
            if (input.path.empty() || file.is_in_memory() || !io::is_same_file(input.path, file.path())) continue;
            if (!input.is_whole_file) refuse_to_replace(input.path);
            result.replaced.push_back(&input);
        }
    }
    for (Result& result : results_) sinks_.push_back(&result);
}

void ArrayResults::Result::begin(const array::Layout& given) {
    layout = given;
    const array::Shape listed(layout.shape.begin(),
                              std::ranges::find(layout.shape, 0U));  // an empty list takes room too
    if (files.empty() && array::count_of(listed) > max_printed)
        throw input_error("a result of the shape {} is too large to print; save it with [:output=FILE.npy:]",
                          array::to_string(layout.shape));
    for (const array::Input* const input : replaced) {
        const bool is_npy = io::lower_case(input->path).ends_with(".npy");
        if (input->array.shape() != layout.shape || (is_npy && bytes_of(layout.type) < bytes_of(input->array.type())))
            refuse_to_replace(input->path);
    }
    if (files.empty() || layout.shape.empty()) printed.emplace().begin(layout);
    for (const auto& file : files) file->begin(layout);
}

void ArrayResults::Result::write(std::span<const std::byte> elements) {
    if (printed) printed->write(elements);
    for (const auto& file : files) file->write(elements);
}

void ArrayResults::finish(Session& session, const runtime::Report& report, double work, std::string_view unit) {
    std::string text;
    std::vector<std::string> layouts;
    Json each = Json::array();
    for (const Result& result : results_) {
        Json json{{"dtype", to_string(result.layout.type)}, {"shape", result.layout.shape}};
        if (result.printed) {
            json["result"] = describe(result.printed->array(), text);
            text += '\n';
        }
        each.push_back(std::move(json));
        layouts.push_back(fmt::format("{} {}", to_string(result.layout.type), array::to_string(result.layout.shape)));
    }
    Json json = each.front();
    if (each.size() > 1) {
        json = Json::object();
        for (const Json& result : each)
            for (const auto& item : result.items()) json[item.key()].push_back(item.value());
    }
    text += fmt::format("{} in {}", fmt::join(layouts, " and "), speed(work, unit, report.compute_seconds));
    session.finish(report, outputs_, std::move(json), std::move(text));
}

}  // namespace lockstep::jobs
