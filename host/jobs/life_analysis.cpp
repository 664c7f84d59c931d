#include "jobs/life_analysis.hpp"

#include "io/text.hpp"
#include "jobs/figures.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/census/hash_soup.hpp"

namespace lockstep::jobs {

io::InputFile open_pattern(const FrontEnd& front_end, const std::string& word) {
    std::error_code unknown;
    if (life::analysis::starts_as_apgcode(word) && word.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(word, unknown))
        return {"PATTERN", word};
    return front_end.open(word);
}

std::optional<life::Pattern> read_hash_soup(const Arguments& arguments, const life::Overrides& overrides) {
    const auto text = arguments.text("hash-soup");
    arguments.only_with("symmetry", text.has_value(), "[:hash-soup:]");
    for (const char* other : {"PATTERN", "soup"}) arguments.exclude(other, "hash-soup");
    if (!text) return std::nullopt;
    return life::census::hash_soup_pattern(*text, arguments.text("symmetry").value_or("C1"), overrides);
}

std::string report_analysis(const life::analysis::Analysis& analysis, Json& json) {
    Table table;
    const auto listed = [&](const std::vector<life::analysis::ObjectCount>& counts) {
        Json list = Json::array();
        for (const auto& [apgcode, count, name] : counts) {
            list.push_back({{"apgcode", apgcode}, {"count", count}});
            table.push_back({"", io::with_commas(count), std::string(name), apgcode});
        }
        return list;
    };
    const auto& moves = analysis.displacement;
    json["kind"] = to_string(analysis.kind);
    json["period"] = analysis.period ? Json(*analysis.period) : Json();
    json["lifespan"] = analysis.lifespan ? Json(*analysis.lifespan) : Json();
    json["displacement"] = moves ? Json{moves->x, moves->y} : Json();
    const auto& ash = analysis.ash;
    json["ash_box"] = ash ? Json{ash->x0, ash->y0, ash->x1, ash->y1} : Json();
    json["growth"] = analysis.growth ? Json(*analysis.growth) : Json();
    json["heat"] = analysis.heat ? Json(*analysis.heat) : Json();
    json["volatility"] = analysis.volatility ? Json(*analysis.volatility) : Json();
    json["census"] = listed(analysis.census);
    json["emits"] = listed(analysis.emits);
    return analysis.summary() + "\n" + (table.empty() ? "" : aligned(table));
}

}  // namespace lockstep::jobs
