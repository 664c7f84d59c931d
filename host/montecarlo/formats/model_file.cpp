#include "montecarlo/formats/model_file.hpp"

#include "io/error.hpp"
#include "io/toml.hpp"

#include <fmt/format.h>

namespace lockstep::montecarlo {
namespace {

constexpr std::int64_t model_version = 1;
constexpr std::size_t max_entries = 2000;

struct Entry {
    std::string key;
    const toml::node* value;

    [[nodiscard]] std::size_t line() const { return value->source().begin.line; }
};

[[noreturn]] void refuse(const Entry& entry, std::string_view why) {
    throw input_error("{}: {}", entry.line(), why);
}

/// In the file's order.
std::vector<Entry> entries_of(const toml::table& table) {
    std::vector<Entry> entries;
    for (const auto& [key, value] : table) entries.push_back({std::string(key.str()), &value});
    std::ranges::stable_sort(
        entries, [](const Entry& a, const Entry& b) { return a.value->source().begin < b.value->source().begin; });
    if (entries.size() > max_entries)
        refuse(entries[max_entries], fmt::format("a table has at most {} keys", max_entries));
    return entries;
}

/// A number, or a formula in quotes.
std::string text_of(const Entry& entry, std::string_view expected) {
    if (const auto* const text = entry.value->as_string()) return text->get();
    if (const auto* const whole = entry.value->as_integer()) return std::to_string(whole->get());
    if (const auto* const real = entry.value->as_floating_point()) return fmt::format("{}", real->get());
    refuse(entry, fmt::format("{} must be {}", io::printable(entry.key), expected));
}

std::string label_of(const Entry& entry) {
    return text_of(entry, "text in quotes");
}

/// Without the [12] of a vector.
void check_key(const Entry& entry, bool may_be_vector) {
    at_place(entry.line(), [&] {
        const bool is_vector =
            may_be_vector && entry.key.ends_with(']') && entry.key.find_first_of("=~") == std::string::npos;
        formula::check_name(is_vector ? declared_name(entry.key) : entry.key);
        if (entry.key.starts_with("__")) throw input_error("a name cannot start with two underscores");
    });
}

class ModelReader {
public:
    ModelReader(const std::filesystem::path& path, std::string_view text)
        : file_(path.string()), model_{.folder = path.parent_path(),
                                       .name = path.filename().string(),
                                       .text = std::string(text)} {}

    ModelFile read(const toml::table& root) {
        // Whatever the order of the tables, each sees the names of those before it here.
        using Part = std::pair<std::string_view, void (ModelReader::*)(const Entry&)>;
        constexpr std::array parts{
            Part{"constants", &ModelReader::add_constant},       Part{"inputs", &ModelReader::add_input},
            Part{"correlations", &ModelReader::add_correlation}, Part{"intermediates", &ModelReader::add_intermediate},
            Part{"outputs", &ModelReader::add_output},           Part{"units", &ModelReader::add_unit},
            Part{"descriptions", &ModelReader::add_description}};
        const std::vector<Entry> tables = entries_of(root);
        for (const Entry& entry : tables) {
            const std::string name = io::lower_case(entry.key);
            if (name == "version" && entry.value->value_exact<std::int64_t>() != model_version)
                refuse(entry, "this Lockstep reads only models with version = 1; a later one needs a later Lockstep");
            if (name == "title") model_.labels.title = label_of(entry);
            if (name != "version" && name != "title" &&
                (std::ranges::count(parts, name, &Part::first) == 0 || !entry.value->is_table()))
                refuse(entry, fmt::format("'{}' is not a part of a model, which has the tables [constants], [inputs], "
                                          "[correlations], [intermediates], [outputs], [units] and [descriptions]",
                                          io::printable(entry.key)));
        }
        for (const auto& [name, add] : parts) {
            for (const Entry& table : tables) {
                if (io::lower_case(table.key) != name) continue;
                for (const Entry& entry : entries_of(*table.value->as_table())) (this->*add)(entry);
            }
        }
        if (outputs_ == 0)
            throw input_error("{}: the model has no output; add a table [outputs], with a line such as y = \"a + b\"",
                              1);
        return std::move(model_);
    }

private:
    [[nodiscard]] Declaration declared(const Entry& entry, std::string text) const {
        return {std::move(text), fmt::format("{}:{}", file_, entry.line())};
    }

    void add_constant(const Entry& entry) {
        constexpr std::string_view expected = "a number, a formula in quotes, or a list of those";
        check_key(entry, true);
        std::vector<std::string> elements;
        if (const toml::array* const list = entry.value->as_array()) {
            for (const toml::node& element : *list) elements.push_back(text_of({entry.key, &element}, expected));
            if (elements.empty()) refuse(entry, fmt::format("the list {} is empty", entry.key));
        }
        const std::string text =
            elements.empty() ? text_of(entry, expected) : fmt::format("[{}]", fmt::join(elements, ","));
        if (text.find("..") != std::string::npos) refuse(entry, "an interval is no constant; move it to [inputs]");
        model_.variables.push_back(declared(entry, entry.key + "=" + text));
    }

    void add_input(const Entry& entry) {
        constexpr std::string_view expected =
            R"x(a distribution or an interval in quotes, as in "normal(0, 1)" or "0..1")x";
        check_key(entry, true);
        if (entry.value->is_number()) return add_constant(entry);
        const std::string text(io::trim(text_of(entry, expected)));
        const bool is_interval = text.find("..") != std::string::npos && !io::lower_case(text).starts_with("resample");
        model_.variables.push_back(declared(entry, entry.key + (is_interval ? "=" : "~") + text));
    }

    /// "a,b" = 0.6, or a.b = 0.6, which needs no quotes.
    void add_correlation(const Entry& entry) {
        if (const toml::table* const others = entry.value->as_table();
            others != nullptr && entry.key.find(',') == std::string::npos) {
            for (const Entry& other : entries_of(*others)) add_correlation({entry.key + "," + other.key, other.value});
            return;
        }
        model_.correlations.push_back(declared(
            entry, entry.key + "=" + text_of(entry, "a number from -1 to 1, or a formula of constants in quotes")));
    }

    void add_intermediate(const Entry& entry) {
        check_key(entry, false);
        if (std::ranges::count(model_.steps, entry.key, &formula::Step::name) != 0)
            refuse(entry, entry.key + " is defined twice; drop one");
        std::string text = text_of(entry, "a formula in quotes");
        if (text.size() > formula::max_characters) refuse(entry, "the formula is too long");
        // TOML drops a line break that follows the opening quotes, so the lines are counted from the end.
        const auto breaks = static_cast<std::size_t>(std::ranges::count(text, '\n'));
        const bool starts_below = entry.value->source().end.line > entry.line() + breaks;
        model_.steps.push_back({entry.key, std::move(text), false, file_, entry.line() + (starts_below ? 1 : 0)});
    }

    void add_output(const Entry& entry) {
        if (++outputs_ > max_outputs) refuse(entry, fmt::format("a model has at most {} outputs", max_outputs));
        add_intermediate(entry);
        model_.steps.back().is_scalar = true;
    }

    void add_unit(const Entry& entry) { model_.labels.units.emplace(declared_name(entry.key), label_of(entry)); }

    void add_description(const Entry& entry) {
        model_.labels.descriptions.emplace(declared_name(entry.key), label_of(entry));
    }

    std::string file_;
    ModelFile model_;
    std::size_t outputs_ = 0;
};

}  // namespace

ModelFile parse_model(std::string_view text, const std::filesystem::path& path) {
    return at_place(path.string(), [&] {
        if (text.size() > max_model_bytes)
            throw input_error("{}: a model has at most 1 MiB; put data into a CSV file", 1);
        if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
            throw input_error("{}: the file is UTF-16; save it as UTF-8", 1);
        return ModelReader(path, text).read(io::parse_toml(text));
    });
}

}  // namespace lockstep::montecarlo
