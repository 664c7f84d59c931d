#include "jobs/mc_report.hpp"

#include "io/text.hpp"
#include "jobs/mc_record.hpp"
#include "jobs/mc_text.hpp"
#include "montecarlo/charts.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {
namespace {

// Every rule is under .lockstep, so that the article can stand in a notebook too.
constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";
constexpr std::string_view page_style = R"(<style>
.lockstep { font: 10.5pt/1.45 system-ui, sans-serif; color: #1c2026; background: white; max-width: 52em; margin: 0
    auto; padding: 1em; overflow-wrap: anywhere }
.lockstep h1 { font-size: 1.6em; margin: 0 0 .4em }
.lockstep h2 { font-size: 1.2em; margin: 1.5em 0 .5em; border-bottom: 1px solid #c4c9d1; break-after: avoid }
.lockstep h3 { font-size: 1em; margin: 1.1em 0 .3em; break-after: avoid }
.lockstep p { margin: .3em 0 }
.lockstep .statement { font-weight: 600 }
.lockstep .note, .lockstep figcaption { color: #555c66; font-size: .92em }
.lockstep .table { overflow-x: auto; margin: .5em 0 }
.lockstep table { border-collapse: collapse; font-size: .92em; font-variant-numeric: tabular-nums; overflow-wrap:
    break-word }
.lockstep th, .lockstep td { text-align: left; vertical-align: top; padding: .2em .9em .2em 0; border-bottom: 1px
    solid #e2e5ea }
.lockstep th { vertical-align: bottom }
.lockstep tr, .lockstep pre, .lockstep figure, .lockstep section { break-inside: avoid }
.lockstep .number { white-space: nowrap }
.lockstep .bar { display: inline-block; border-top: .7em solid #3478c8 }
.lockstep pre { white-space: pre-wrap; font-size: .88em; margin: .4em 0; padding: .5em .7em; border: 1px solid
    #e2e5ea }
.lockstep figure { margin: .8em 0 }
.lockstep svg { width: 100%; max-width: 36em; height: auto }
@media print { .lockstep { max-width: none; padding: 0 } .lockstep .table { overflow: visible } .lockstep table {
    font-size: .85em } }
</style>
)";

/// Text whose lines may break within a long name, but not within a number such as 5.67e-08.
std::string flowing(std::string_view text) {
    constexpr std::size_t long_word = 16;
    std::vector<std::string> words;
    for (const std::string_view word : io::split(text, ' ')) {
        const std::size_t sign = word.find("e-");
        const bool is_number = word.size() < 2 * long_word && sign != std::string_view::npos && sign > 0 &&
                               word[sign - 1] >= '0' && word[sign - 1] <= '9';
        std::string html;
        for (const char letter : io::as_markup(word)) {
            html += letter;
            if (!is_number && word.size() > long_word && (letter == '_' || letter == ',')) html += "<wbr>";
        }
        words.push_back(is_number ? R"(<span class="number">)" + html + "</span>" : html);
    }
    return fmt::format("{}", fmt::join(words, " "));
}

std::string element(std::string_view tag, std::string_view text, std::string_view kind = {}) {
    return fmt::format("<{0}{1}>{2}</{0}>\n", tag, kind.empty() ? "" : fmt::format(" class=\"{}\"", kind),
                       tag == "title" || tag == "pre" ? io::as_markup(text) : flowing(text));
}

/// The first is the statement.
std::string paragraphs(const StudyWords::Lines& lines) {
    std::string html;
    for (const std::string& line : lines) html += element("p", line + ".", html.empty() ? "statement" : "");
    return html;
}

/// A column without a heading has bars, and one without any cell is left out.
std::string table_html(const Table& table) {
    if (table.size() < 2) return {};
    std::vector<bool> is_used(table[0].size());
    for (const auto& row : std::span(table).subspan(1))
        for (std::size_t i = 0; i < row.size(); ++i) is_used[i] = is_used[i] || !row[i].empty();
    std::string html = "<div class=\"table\"><table>\n";
    for (const auto& row : table) {
        const bool is_heading = &row == table.data();
        html += is_heading ? "<thead><tr>" : "<tr>";
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (!is_heading && table[0][i].empty())
                html += fmt::format(R"(<td><span class="bar" style="width: {}px"></span></td>)",
                                    2 * std::ranges::count(row[i], '#'));
            else if (is_used[i])
                html += element(is_heading ? "th" : "td", io::trim(row[i]));
        }
        html += is_heading ? "</tr></thead>\n" : "</tr>\n";
    }
    return html + "</table></div>\n";
}

/// A page cannot scroll, so a wide table becomes several. Each repeats the first `keys` columns.
std::string tables_html(const Table& table, std::size_t keys) {
    constexpr std::size_t most_columns = 8, least_others = 4;
    const std::size_t columns = table[0].size(), room = std::max(most_columns, keys + least_others) - keys;
    const std::size_t each = runtime::divide_up(columns - keys, runtime::divide_up(columns - keys, room));
    std::string html;
    for (std::size_t first = keys; first < columns; first += each) {
        Table part;
        for (const auto& row : table) {
            std::vector<std::string>& cells = part.emplace_back();
            for (std::size_t i = 0; i < std::min(columns, first + each); ++i)
                if (i < keys || i >= first) cells.push_back(row[i]);
        }
        html += table_html(part);
    }
    return html;
}

class ReportWriter {
public:
    ReportWriter(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, const Json& record)
        : compiled_(compiled), labels_(compiled.labels), definition_(compiled.model.definition()), study_(study),
          record_(record), words_{compiled.request, compiled.labels, study, "\xc2\xb1"} {}

    [[nodiscard]] std::string page() const {
        const std::string title = labels_.title.empty() ? "Monte Carlo report" : labels_.title;
        return fmt::format("{}{}{}<article class=\"lockstep\">\n{}{}{}{}{}{}{}{}</article>\n{}</html>\n", page_head,
                           element("title", title), page_style, element("h1", title), results(), warnings(), model(),
                           inputs(), budgets(), charts(), repetition(), record_element(record_));
    }

private:
    [[nodiscard]] std::size_t outputs() const { return study_.outputs.size(); }
    [[nodiscard]] bool is_swept() const { return !study_.swept.empty(); }

    /// An output's name with what it stands for. Empty if it has neither.
    [[nodiscard]] std::string heading_of(std::size_t output) const {
        const std::string &name = study_.outputs[output], description = labels_.description_of(name);
        const std::string text = name + (name.empty() || description.empty() ? "" : ": ") + description;
        return text.empty() ? text : element("h3", text);
    }

    [[nodiscard]] std::string results() const {
        std::string html = element("h2", "Result");
        if (is_swept()) return html + tables_html(words_.sweep(), study_.swept.size() + (outputs() > 1 ? 1 : 0));
        for (std::size_t output = 0; output < outputs(); ++output) {
            StudyWords::Lines lines = words_.result(output);
            std::ranges::copy(words_.derivatives(output), std::back_inserter(lines));
            html += "<section>\n" + heading_of(output);
            if (compiled_.request.first_order) html += element("p", "By Monte Carlo (JCGM 101:2008):", "note");
            html += paragraphs(lines);
            if (compiled_.request.first_order)
                html += element("p", "By the law of propagation of uncertainty (the GUM, JCGM 100:2008):", "note") +
                        paragraphs(words_.first_order_result(output));
            html += "</section>\n";
        }
        if (outputs() == 1) return html;
        html += element("h3", "Correlations of the outputs") + tables_html(words_.correlations(false), 1);
        return compiled_.request.first_order ? html + tables_html(words_.correlations(true), 1) : html;
    }

    [[nodiscard]] std::string warnings() const {
        std::string items;
        for (const Json& warning : record_["warnings"]) items += element("li", warning.get<std::string>());
        return element("h2", "Warnings") + (items.empty() ? element("p", "None.") : "<ul>\n" + items + "</ul>\n");
    }

    [[nodiscard]] std::string model() const {
        std::string text = definition_.formula;
        Table meanings{{"name", "description", "unit"}};
        for (const formula::Step& step : definition_.steps) {
            const std::string_view formula = io::trim(step.text);
            text += fmt::format("{} ={}{}\n", step.name, formula.find('\n') == std::string_view::npos ? ' ' : '\n',
                                formula);
            if (labels_.units.contains(step.name) || labels_.descriptions.contains(step.name))
                meanings.push_back({step.name, labels_.description_of(step.name), labels_.unit_of(step.name)});
        }
        if (definition_.steps.empty() && is_swept())
            meanings.push_back({"the result", labels_.description_of(""), labels_.unit_of("")});
        if (meanings.back()[1].empty() && meanings.back()[2].empty()) meanings.pop_back();
        return element("h2", "Model") + element("pre", io::trim(text)) + table_html(meanings);
    }

    /// A variable as its user wrote it, without the name.
    [[nodiscard]] std::string declared(std::size_t place) const {
        constexpr std::size_t longest = 200;
        const montecarlo::Variable& variable = definition_.binding.variables[place];
        if (std::ranges::count(study_.swept, variable.name) != 0) return "swept";
        const std::string& text = compiled_.declarations.variables()[place].text;
        std::string given(io::trim(text.substr(text.find_first_of("=~") + 1)));
        if (given.size() > longest) given = io::printable(given);
        if (variable.kind == montecarlo::Variable::Kind::resample)
            given += ", of " + io::counted(variable.data->size(), "number");
        return given;
    }

    [[nodiscard]] std::string inputs() const {
        const std::vector<montecarlo::Variable>& variables = definition_.binding.variables;
        Table random{{"input", "description", "distribution or interval", "unit"}};
        Table constants{{"constant", "description", "value", "unit"}};
        for (std::size_t i = 0; i < variables.size(); ++i) {
            const std::string& name = variables[i].name;
            (variables[i].kind == montecarlo::Variable::Kind::constant ? constants : random)
                .push_back({variables[i].length == 0 ? name : fmt::format("{}[{}]", name, variables[i].length),
                            labels_.description_of(name), declared(i), labels_.unit_of(name)});
        }
        Table pairs{{"correlated inputs", "coefficient"}};
        for (const montecarlo::Correlation& pair : definition_.binding.correlations)
            pairs.push_back({variables[pair.first].name + ", " + variables[pair.second].name,
                             pair.varies ? "follows the sweep" : fmt::format("{}", pair.coefficient)});
        return element("h2", "Inputs") + table_html(random) + table_html(constants) + table_html(pairs) +
               (pairs.size() > 1 ? element("p", "Correlated inputs are joined by a Gaussian copula.", "note") : "") +
               (labels_.units.empty() ? "" : element("p", "Units are labels, and are not converted.", "note"));
    }

    [[nodiscard]] std::string budgets() const {
        if (is_swept()) return {};
        std::string html;
        const auto add = [&](std::string_view title, std::string_view note,
                             Table (StudyWords::*table)(std::size_t) const) {
            html += element("h2", title) + element("p", note, "note");
            for (std::size_t output = 0; output < outputs(); ++output)
                html += (outputs() > 1 ? heading_of(output) : "") + table_html((words_.*table)(output));
        };
        if (compiled_.request.first_order)
            add("First-order budget",
                "A sensitivity is the model's derivative at the estimates. A contribution is its size times the "
                "standard uncertainty, and a share is the part of the combined variance.",
                &StudyWords::first_order_budget);
        if (compiled_.request.budget)
            add("Shares of the variance",
                "Sobol' indices, with their sampling errors. The first-order index is what an input causes alone, and "
                "the total adds its interactions.",
                &StudyWords::sobol_indices);
        return html;
    }

    [[nodiscard]] std::string charts() const {
        if (!is_swept() && !compiled_.model.is_users_value()) return {};
        std::string html = element("h2", "Charts");
        for (std::size_t output = 0; output < outputs(); ++output) {
            const std::string &name = study_.outputs[output], unit = labels_.unit_of(name);
            const std::string subject = name.empty() ? "the result" : name;
            std::string caption = fmt::format("{} of {}{}.", is_swept() ? "The sweep" : "The distribution", subject,
                                              unit.empty() ? "" : ", in " + unit);
            for (const io::Chart& chart : charts_of(study_, output, subject)) {
                html += "<figure>\n" + chart.svg() + element("figcaption", caption) + "</figure>\n";
                caption = fmt::format("The Sobol' indices of {}, with two standard errors to each side.", subject);
            }
        }
        return html;
    }

    [[nodiscard]] std::string repetition() const {
        Table options{{"option", "value"}, {"seed", record_["seed"].dump()}};
        for (const auto& [name, value] : record_["options"].items()) {
            if (name == "title" || name == "unit" || name == "description") continue;
            std::vector<std::string> words;
            for (const Json& each : value)  // one that is no array is its own only element
                words.push_back(each.is_string() ? each.get<std::string>() : each == true ? "yes" : json_text(each));
            options.push_back({name, fmt::format("{}", fmt::join(words, "; "))});
        }
        return "<section>\n" + element("h2", "How to repeat this") +
               element("p",
                       fmt::format("Lockstep {} drew {}. The HTML file of this report holds the model, its data and "
                                   "these options. This command, with that file's name, computes the result again on "
                                   "any device, and says whether every bit is equal:",
                                   record_["lockstep"].get<std::string>(), words_.effort())) +
               element("pre", "lockstep mc --model report.html") + table_html(options) + "</section>\n";
    }

    const montecarlo::CompiledRequest& compiled_;
    const montecarlo::Labels& labels_;
    const montecarlo::ModelDefinition& definition_;
    const montecarlo::Study& study_;
    const Json& record_;
    StudyWords words_;
};

}  // namespace

std::string report_of(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, const Json& record) {
    return ReportWriter(compiled, study, record).page();
}

}  // namespace lockstep::jobs
