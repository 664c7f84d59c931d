#include "jobs/mc_record.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/formats/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {
namespace {

constexpr std::string_view record_format = "lockstep-mc";
constexpr int record_version = 1;
constexpr std::string_view record_tag = R"(<script type="application/json" id="lockstep-record">)";
/// What a record holds beside the results.
constexpr std::array other_members{"format", "version", "lockstep", "warnings", "seed", "options", "cutoffs", "model"};

std::vector<std::string> assignments(const std::map<std::string, std::string>& labels) {
    std::vector<std::string> all;
    for (const auto& [name, text] : labels) all.push_back(fmt::format("{}={}", name, text));
    return all;
}

/// All that a record may hold, by the command line's names.
Json every_option_of(const montecarlo::Request& request) {
    const auto if_given = [](const auto& value) { return value ? Json(*value) : Json(); };
    return {{"method", to_string(request.method)},
            {"precision", request.single_precision ? "single" : "double"},
            {"samples", if_given(request.samples)},
            {"rel-tol", if_given(request.relative_tolerance)},
            {"abs-tol", if_given(request.absolute_tolerance)},
            {"max-seconds", if_given(request.max_seconds)},
            {"quantiles", request.quantiles},
            {"sweep", request.sweeps},
            {"coverage", if_given(request.coverage)},
            {"digits", if_given(request.digits)},
            {"budget", request.budget},
            {"budget-tol", if_given(request.budget_tolerance)},
            {"gum", request.first_order},
            {"per-element", request.per_element},
            {"derivative", request.derivatives},
            {"title", request.labels.title},
            {"unit", assignments(request.labels.units)},
            {"description", assignments(request.labels.descriptions)}};
}

/// Those that are set.
Json options_of(const montecarlo::Request& request) {
    const Json all = every_option_of(request);
    Json options;
    for (const auto& [name, value] : all.items())
        if (!value.empty() && value != false && value != "") options[name] = value;
    return options;
}

Json model_json(const montecarlo::CompiledRequest& compiled) {
    const montecarlo::Request& request = compiled.request;
    Json model = request.model ? Json{{"file", request.model->name}, {"text", request.model->text}}
                               : Json{{"formula", request.formula}};
    model["variables"] = request.variables;
    model["correlations"] = request.correlations;
    model["data"] = Json::array();
    for (const auto& [declaration, column] : compiled.declarations.columns())
        model["data"].push_back({{"variable", declaration}, {"warnings", column.warnings}, {"values", *column.values}});
    return model;
}

[[noreturn]] void refuse_damaged(std::string_view why) {
    throw input_error("the record is damaged ({}); take a fresh copy of it", why);
}

/// What `read` gives. It may ask any member of a record for any type.
auto from_members(const auto& read) try { return read(); } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse_damaged(io::printable(message.substr(message.find("] ") + 2)));
}

std::string_view json_within(std::string_view contents) {
    contents = io::trim(io::without_byte_order_mark(contents));
    if (!contents.starts_with('<')) return contents;
    const std::size_t tag = contents.find(record_tag);
    if (tag == std::string_view::npos)
        throw input_error("this page is not a whole report of Lockstep's; give a model, a saved result or a report");
    contents.remove_prefix(tag + record_tag.size());
    return contents.substr(0, contents.find('<'));
}

std::string word_of(const nlohmann::json& value) {
    if (value.is_structured() || value.is_null()) refuse_damaged("an option is no number or text");
    return value.is_string() ? value.get<std::string>() : value.dump();
}

void read_options(const nlohmann::json& options, Arguments::Values& values) {
    if (!options.is_object()) refuse_damaged("it has no options");
    const Json known = every_option_of({});
    for (const auto& [name, value] : options.items()) {
        if (!known.contains(name))
            throw input_error("the record has the unknown option '{}'; it is damaged, or needs a later Lockstep",
                              io::printable(name));
        std::vector<std::string> words;
        if (value.is_array())
            std::ranges::transform(value, std::back_inserter(words), word_of);
        else if (value != false)
            words = {word_of(value)};
        if (name == "quantiles" && !words.empty()) words = {fmt::format("{}", fmt::join(words, ","))};
        if (!words.empty()) values[name] = std::move(words);
    }
}

/// The warnings and the reason to stop are not compared: a run that the clock ended may word them otherwise.
std::string first_difference(const Json& here, const nlohmann::json& there, const std::string& place) {
    if (here.is_primitive()) {
        if (there.is_structured()) refuse_damaged(place + " is no number");
        return nlohmann::json(here) == there
                   ? ""
                   : fmt::format("{} is {} here, and {} there", place, here.dump(), io::printable(there.dump()));
    }
    if (here.type() != there.type() || (here.is_array() && here.size() != there.size()))
        return place + " has another length here than there";
    const auto place_of = [&](const std::string& key) {
        return here.is_array() ? fmt::format("{}[{}]", place, key) : place.empty() ? key : place + "." + key;
    };
    // A figure that nothing here has computed must not pass as reproduced.
    for (const auto& [key, value] : there.items()) {
        if (here.is_object() && !here.contains(key) && (!place.empty() || std::ranges::count(other_members, key) == 0))
            return io::printable(place_of(key)) + " is there, but its model and options do not give it";
    }
    for (std::size_t i = 0; const auto& [key, value] : here.items()) {
        if (key == "warnings" || key == "stopped_by") continue;
        const std::string inner = place_of(key);
        if (here.is_object() && !there.contains(key)) refuse_damaged("it lacks " + inner);
        if (std::string found = first_difference(value, here.is_array() ? there[i++] : there[key], inner);
            !found.empty())
            return found;
    }
    return {};
}

}  // namespace

Json record_of(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, const Json& results) {
    Json record{{"format", record_format}, {"version", record_version}, {"lockstep", LOCKSTEP_VERSION}};
    record.update(results);
    record["seed"] = compiled.request.seed;
    record["options"] = options_of(compiled.request);
    if (compiled.request.max_seconds) {
        for (const montecarlo::Row& row : study.rows)
            for (const montecarlo::Result& result : row.outputs)
                record["cutoffs"].push_back({result.samples, result.training, result.budget_samples});
    }
    record["model"] = model_json(compiled);
    return record;
}

std::string record_element(const Json& record) {
    std::string element(record_tag);
    for (const char letter : json_text(record)) element += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
    return element + "</script>\n";
}

bool is_record(std::string_view contents) {
    contents = io::trim(io::without_byte_order_mark(contents));
    return contents.starts_with('{') || contents.starts_with('<');
}

Record::Record(std::string_view contents) {
    from_members([&] {
        json_ = nlohmann::json::parse(json_within(contents));
        if (!json_.contains("format") || json_["format"] != record_format)
            throw input_error("this is not a saved result of mc; save one with [:output=result.json:]");
        if (json_.at("version") != record_version)
            throw input_error("the record has version {}, and this Lockstep reads version {}; use a later Lockstep",
                              io::printable(word_of(json_["version"])), record_version);
        if (!json_.contains("model") && !json_.contains("lockstep"))
            throw input_error(
                "an earlier Lockstep saved this result without its model; run the model again to make a record");
        const nlohmann::json& model = json_.at("model");
        read_options(json_.at("options"), values_);
        values_["seed"] = {word_of(json_.at("seed"))};
        values_["VARIABLE"] = model.at("variables").get<std::vector<std::string>>();
        values_["correlate"] = model.at("correlations").get<std::vector<std::string>>();
        if (!model.contains("text")) values_["FORMULA"] = {model.at("formula").get<std::string>()};
    });
}

void Record::complete(montecarlo::Request& request, bool with_cutoffs) const {
    from_members([&] {
        const nlohmann::json& model = json_.at("model");
        if (model.contains("text"))
            request.model = montecarlo::parse_model(model["text"].get<std::string>(),
                                                    io::printable(model.at("file").get<std::string>()));
        for (const nlohmann::json& column : model.at("data")) {
            auto values = std::make_shared<std::vector<double>>(column.at("values").get<std::vector<double>>());
            if (values->empty() || values->size() > montecarlo::max_data_values || !std::ranges::is_sorted(*values))
                refuse_damaged("its data are not up to a million sorted numbers");
            request.columns[column.at("variable")] = {std::move(values), column.at("warnings")};
        }
        if (!with_cutoffs || !request.max_seconds) return;
        for (const nlohmann::json& cutoff : json_.at("cutoffs"))
            request.cutoffs.push_back({cutoff.at(0), cutoff.at(1), cutoff.at(2)});
    });
}

std::string Record::difference_from(const Json& results) const {
    return first_difference(Json::parse(json_text(results)), json_, "");
}

}  // namespace lockstep::jobs
