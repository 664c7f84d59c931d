#include "cli/kernel/request.hpp"

#include "formula/formula.hpp"
#include "io/text.hpp"
#include "jobs/csv_options.hpp"

namespace lockstep::cli {
namespace {

constexpr std::size_t max_variants = 256;

/// Splits at the commas that are outside all brackets.
std::vector<std::string> alternatives(std::string_view text) {
    std::vector<std::string> parts(1);
    int depth = 0;
    for (const char c : text) {
        depth += c == '(' || c == '{' || c == '[' ? 1 : c == ')' || c == '}' || c == ']' ? -1 : 0;
        if (c == ',' && depth == 0)
            parts.emplace_back();
        else
            parts.back() += c;
    }
    return parts;
}

std::vector<KernelRequest::Variant> read_variants(const jobs::Arguments& arguments) {
    std::vector<std::pair<std::string, std::vector<std::string>>> macros;
    for (const std::string& entry : arguments.all("define")) {
        const std::size_t equals = entry.find('=');
        const std::string name(io::trim(entry.substr(0, equals)));
        formula::check_name(name.substr(0, name.find('(')));
        if (entry.find_first_of("\r\n") != std::string::npos) io::Value{"-D", entry}.reject("NAME=VALUE, on one line");
        auto macro = std::ranges::find(macros, name, &decltype(macros)::value_type::first);
        if (macro == macros.end()) macro = macros.insert(macro, {name, {}});
        std::ranges::move(alternatives(equals == std::string::npos ? "1" : entry.substr(equals + 1)),
                          std::back_inserter(macro->second));
    }
    std::vector<KernelRequest::Variant> variants{
        {{.name = arguments.text("name").value_or(""), .options = arguments.text("options").value_or("")}}};
    for (const auto& [name, values] : macros) {
        if (variants.size() * values.size() > max_variants)
            throw input_error("the lists of -D make over {} programs; shorten them", max_variants);
        for (const KernelRequest::Variant& so_far : std::exchange(variants, {})) {
            for (const std::string& value : values) {
                KernelRequest::Variant& variant = variants.emplace_back(so_far);
                variant.build.defines.emplace_back(name, value);
                if (values.size() > 1)
                    variant.label += fmt::format("{}{}={}", variant.label.empty() ? "" : " ", name, value);
            }
        }
    }
    return variants;
}

}  // namespace

raw::Source read_kernel_source(const jobs::Arguments& arguments) {
    const std::string path = *arguments.text("FILE");
    return {path, io::read_file(path, raw::Source::max_file_bytes), arguments.folders("include")};
}

KernelRequest::KernelRequest(const jobs::Arguments& arguments)
    : source(read_kernel_source(arguments)), variants(read_variants(arguments)),
      global(raw::Sides::parse(arguments.value("global"))), ulps(arguments.count("ulps").value_or(0)),
      repeats(arguments.count<std::uint32_t>("repeat")) {
    if (repeats == 0U) arguments.reject("repeat", "at least 1");
    for (const std::string& list : arguments.all("group"))
        for (const std::string_view group : io::split(list, ','))
            groups.push_back(raw::Sides::parse({mention("group"), group}));
    const io::CsvOptions csv = jobs::read_csv_options(arguments);
    for (const std::string& assignment : arguments.all("ARGUMENT")) values.push_back(raw::parse_given(assignment, csv));
    for (const std::string& assignment : arguments.all("expect"))
        expected.push_back(array::parse_input(assignment, csv));
    for (const std::string& entry : arguments.all("save")) {
        const std::size_t equals = entry.find('=');
        if (equals == std::string::npos) io::Value{mention("save"), entry}.reject("ARGUMENT=FILE, as in c=c.npy");
        saved_names.emplace_back(io::trim(entry.substr(0, equals)));
        saved_paths.push_back(entry.substr(equals + 1));
    }
}

}  // namespace lockstep::cli
