#include "life/census/checkpoint.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/analysis/growth.hpp"
#include "runtime/scheduler/worker.hpp"

#include <nlohmann/json.hpp>

namespace lockstep::life::census {
namespace {

using Json = nlohmann::json;

constexpr std::string_view checkpoint_format = "lockstep census";
constexpr std::uint64_t checkpoint_version = 2;

class CheckpointReader {
public:
    CheckpointReader(std::string_view name, std::string_view text) : name_(name) {
        const auto shallow = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
            require(depth < 8, "it is nested too deeply");
            return true;
        };
        json_ = Json::parse(text, shallow, false);
        require(json_.is_object(), "it is not a whole JSON object");
        require(this->text(json_, "format") == checkpoint_format, "its format is another");
        version_ = number(json_, "version");
        if (version_ < 1 || version_ > checkpoint_version) {
            throw input_error("{} is a checkpoint of version {}, and this Lockstep reads versions 1 to {}; use the "
                              "release that wrote it",
                              name_, version_, checkpoint_version);
        }
    }

    void check_soups(const Request& request) const {
        const Soups soups{text(json_, "seed"), text(json_, "rule"), text(json_, "symmetry")};
        const std::uint64_t first = number(json_, "first");
        if (soups == request.soups && first == request.first) return;
        throw input_error("{} is the checkpoint of another census ([:seed='{}':] [:first={}:] [:rule={}:] "
                          "[:symmetry={}:]); give those options, or name another file",
                          name_, io::printable(soups.seed), first, io::printable(soups.rule),
                          io::printable(soups.symmetry));
    }

    [[nodiscard]] Tally tally(std::uint64_t first) const {
        Tally done{number(json_, "soups")};
        const runtime::Range soups{first, done.soups};
        done.unresolved = soups_in(list("unresolved"), soups, "its unresolved soups");
        done.objects = counts_in("census", soups, [](const std::string& code) {
            return analysis::starts_as_apgcode(code) || analysis::starts_as_growth_code(code);
        });
        require(done.total() == number(json_, "objects"), "its counts do not add up");
        if (version_ == 1) {
            // That version gave up every soup that grows, and kept neither lifespans nor more than one sample.
            std::swap(done.dropped, done.unresolved);
            return done;
        }
        done.notable = counts_in("notable", soups, [](const std::string& name) { return name.starts_with("me"); });
        for (const Json& row : list("longest_lived")) {
            const Lifespan lifespan{number(row, "soup"), number(row, "lifespan")};
            require(is_among(lifespan.soup, soups) && done.longest.size() < Tally::most_lifespans &&
                        std::ranges::count(done.longest, lifespan.soup, &Lifespan::soup) == 0,
                    "its longest-lived soups cannot be");
            done.add_lifespan(lifespan);
        }
        return done;
    }

private:
    static bool is_among(std::uint64_t soup, runtime::Range soups) {
        return soup >= soups.first && soup - soups.first < soups.count;
    }

    [[nodiscard]] std::vector<std::uint64_t> soups_in(const Json& listed, runtime::Range soups,
                                                      std::string_view what) const {
        std::vector<std::uint64_t> read;
        for (const Json& soup : listed) {
            require(soup.is_number_unsigned() && is_among(soup, soups) &&
                        (read.empty() || read.back() < soup.get<std::uint64_t>()),
                    fmt::format("{} are not among its soups, in order", what));
            read.push_back(soup);
        }
        return read;
    }

    [[nodiscard]] Tally::Counts counts_in(const char* key, runtime::Range soups,
                                          bool (*starts_well)(const std::string&)) const {
        constexpr std::string_view letters = "_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        Tally::Counts counts;
        for (const Json& row : list(key)) {
            const std::string apgcode = text(row, "apgcode"), name = io::printable(apgcode);
            const Json samples =
                version_ == 1 ? Json::array({number(row, "first_soup")}) : field(row, "samples", &Json::is_array);
            const Tally::Count count{number(row, "count"),
                                     soups_in(samples, soups, fmt::format("the samples of '{}'", name))};
            require(starts_well(apgcode) && apgcode.find_first_not_of(letters) == std::string::npos &&
                        !samples.empty() &&
                        samples.size() <= std::min<std::uint64_t>(count.count, Tally::most_samples) &&
                        counts.emplace(apgcode, count).second,
                    fmt::format("the row of '{}' cannot be", name));
        }
        return counts;
    }

    void require(bool condition, std::string_view problem) const {
        if (!condition) {
            throw input_error("{} is not a census's checkpoint, or is damaged: {}; name another file", name_, problem);
        }
    }

    const Json& field(const Json& object, const char* key, bool (Json::*has_type)() const noexcept) const {
        const auto found = object.find(key);
        require(found != object.end() && ((*found).*has_type)(), fmt::format("\"{}\" is missing or wrong", key));
        return *found;
    }
    [[nodiscard]] std::string text(const Json& object, const char* key) const {
        return field(object, key, &Json::is_string);
    }
    [[nodiscard]] std::uint64_t number(const Json& object, const char* key) const {
        return field(object, key, &Json::is_number_unsigned);
    }
    [[nodiscard]] const Json& list(const char* key) const { return field(json_, key, &Json::is_array); }

    std::string_view name_;
    Json json_;
    std::uint64_t version_ = 0;
};

}  // namespace

std::string checkpoint_text(const Request& request, const Tally& done) {
    const auto rows_of = [](const Tally::Counts& counts) {
        Json rows = Json::array();
        for (const auto& [apgcode, own] : counts)
            rows.push_back({{"apgcode", apgcode}, {"count", own.count}, {"samples", own.samples}});
        return rows;
    };
    Json longest = Json::array();
    for (const auto& [soup, generations] : done.longest) longest.push_back({{"soup", soup}, {"lifespan", generations}});
    const Json all{{"format", checkpoint_format},
                   {"version", checkpoint_version},
                   {"seed", request.soups.seed},
                   {"rule", request.soups.rule},
                   {"symmetry", request.soups.symmetry},
                   {"first", request.first},
                   {"soups", done.soups},
                   {"objects", done.total()},
                   {"unresolved", done.unresolved},
                   {"census", rows_of(done.objects)},
                   {"notable", rows_of(done.notable)},
                   {"longest_lived", std::move(longest)}};
    return all.dump(1) + "\n";
}

Tally read_checkpoint(std::string_view name, std::string_view text, const Request& request) {
    const CheckpointReader reader(name, text);
    reader.check_soups(request);
    return reader.tally(request.first);
}

}  // namespace lockstep::life::census
