// libFuzzer's entry to every parser. The first byte of the input picks one. Only InputError may come out.

#include "array/input.hpp"
#include "array/raw/arguments.hpp"
#include "array/raw/oclgrind.hpp"
#include "array/signature.hpp"
#include "formula/kernel/opencl_kernel.hpp"
#include "formula/opencl.hpp"
#include "io/text.hpp"
#include "jobs/mc_record.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/census/checkpoint.hpp"
#include "life/formats/read.hpp"
#include "life/rules/rule_file.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/formats/palette_file.hpp"
#include "mandelbrot/settings.hpp"
#include "montecarlo/formats/model_file.hpp"
#include "montecarlo/study.hpp"
#include "runtime/tuning_file.hpp"

#include <array>

namespace {

using namespace lockstep;

void pattern(std::string_view text) {
    io::InputFile file("fuzz", text);
    std::vector<std::string> warnings;
    life::read_pattern(file, {}, warnings);
}

void rule(std::string_view text) {
    [[maybe_unused]] const auto name = life::Overrides().apply(text).name();
}

void rule_file(std::string_view text) {
    life::read_rule_file({"fuzz.rule", std::string(text)});
}

void apgcode(std::string_view text) {
    life::analysis::cells_of_apgcode(text);
}

void census_checkpoint(std::string_view text) {
    life::census::read_checkpoint("fuzz", text, {});
}

void numbers(std::string_view text) {
    io::to_count(text);
    io::to_real(text);
}

void tuning(std::string_view text) {
    runtime::parse_tuning(text, "fuzz");
}

/// A kernel's, if its first comment says so.
void formula_text(std::string_view text) {
    using enum formula::Type;
    const bool is_kernel = text.starts_with("#kernel");
    std::vector<formula::Variable> variables{{"x", f32}, {"n", i8}, {"u", u64}, {"m", f64, {}, 2, 2}};
    if (is_kernel) variables.back() = {.name = "a", .type = i32, .is_array = true};
    const formula::Formula compiled = formula::compile(text, variables, {.is_kernel = is_kernel});
    if (!is_kernel) return static_cast<void>(function_source(compiled, "f"));
    const auto facts = formula::Prover(compiled).prove(std::vector(compiled.parameters.size(), formula::Bounds{0, 9}));
    for (const formula::Mapping& mapping : {formula::Mapping(), formula::Mapping{true, 8, 1, true}})
        kernel_source(simplified(compiled, facts), facts, mapping, [](const formula::Parameter&) { return "p"; });
}

void array_file(std::string_view text) {
    const array::Array values = array::decode_input("x", "fuzz", {text}).array;
    if (values.count() != 0) to_string(values.at(values.count() - 1));
    array::decode_input("x", "fuzz", {text}, {.part = "n,1"});
}

void list(std::string_view text) {
    array::parse_input("x=[" + std::string(text));
}

void signature(std::string_view text) {
    array::parse_signature(text);
}

/// The text is also its own only header, the compiler's log, and Oclgrind's.
void opencl_file(std::string_view text) {
    const array::raw::Source source("a", text, {}, [&](const std::filesystem::path& path) {
        return path == "b" ? std::optional(std::string(text)) : std::nullopt;
    });
    static_cast<void>(source.explain(text));
    read_oclgrind_log(text, source, {{{"x", std::uint64_t{1} << 48, 16, 4}}});
}

void kernel_value(std::string_view text) {
    array::raw::parse_given("x=zeros(" + std::string(text) + ")");
    array::raw::Sides::parse({"fuzz", text});
}

/// Every data file has the same contents, so that no input reaches the disk.
void plan(const montecarlo::Request& request) {
    const montecarlo::Model model =
        montecarlo::compile_request(request, [](const auto&) { return "a,b\n1,2\n3,\n"; }).model;
    if (model.integrand().has(formula::Operation::loop)) return;  // which may never end
    montecarlo::Model::Evaluator(model, model.integrand())(std::vector(model.dimensions(), 0.3));
}

/// A formula, a correlation and variables, a line each.
void integral(std::string_view text) {
    const auto lines = io::split(text, '\n');
    if (lines.size() < 2) return;
    montecarlo::Request request{std::string(lines[0]), {lines.begin() + 2, lines.end()}};
    if (!lines[1].empty()) request.correlations.emplace_back(lines[1]);
    if (text.find("\nk=") != std::string_view::npos) request.derivatives = {"k"};
    plan(request);
}

/// A line with a sweep, and then a model file.
void model_file(std::string_view text) {
    const std::string_view sweep = text.substr(0, text.find('\n'));
    montecarlo::Request request{.model = montecarlo::parse_model(text.substr(sweep.size()), "fuzz")};
    if (!sweep.empty()) request.sweeps.emplace_back(sweep);
    plan(request);
}

void mc_record(std::string_view text) {
    const jobs::Record record(text);
    montecarlo::Request request{.max_seconds = 1};
    record.complete(request, true);
    (void)record.difference_from({{"estimate", 1}, {"quantiles", {1, 2}}, {"gum", {{"value", 1}}}});
}

void location(std::string_view text) {
    io::InputFile file("fuzz", text);
    to_kfr(mandelbrot::read_location(file).fractal);
}

void palette(std::string_view text) {
    io::InputFile file("fuzz", text);
    mandelbrot::read_palette(file);
}

/// Names and texts, a line each.
void settings(std::string_view text) {
    const auto lines = io::split(text, '\n');
    mandelbrot::Settings given;
    for (std::size_t i = 1; i < lines.size(); i += 2) given.emplace(lines[i - 1], lines[i]);
    settings_of(mandelbrot::with_settings({}, given));
}

constexpr std::array parsers{
    pattern, rule,     numbers,   tuning,  formula_text,      array_file, list,        signature,    integral, location,
    palette, settings, rule_file, apgcode, census_checkpoint, model_file, opencl_file, kernel_value, mc_record};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    try {
        parsers[data[0] % parsers.size()]({reinterpret_cast<const char*>(data) + 1, size - 1});
    } catch (const InputError&) {  // a refusal is a right answer
    }
    return 0;
}
