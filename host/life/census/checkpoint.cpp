#include "life/census/checkpoint.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/apgcode.hpp"

#include <nlohmann/json.hpp>

namespace lockstep::life::census {
namespace {

using Json = nlohmann::json;

constexpr std::string_view checkpoint_format = "lockstep census";
constexpr std::uint64_t checkpoint_version = 1;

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
        if (const std::uint64_t version = number(json_, "version"); version != checkpoint_version) {
            throw input_error(
                "{} is a checkpoint of version {}, and this Lockstep reads version {}; use the release that wrote it",
                name_, version, checkpoint_version);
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
        const auto is_done = [&](std::uint64_t soup) { return soup >= first && soup - first < done.soups; };
        for (const Json& soup : list("unresolved")) {
            require(soup.is_number_unsigned() && is_done(soup) &&
                        (done.unresolved.empty() || done.unresolved.back() < soup.get<std::uint64_t>()),
                    "its unresolved soups are not among its soups, in order");
            done.unresolved.push_back(soup);
        }
        for (const Json& row : list("census")) {
            const std::string apgcode = text(row, "apgcode");
            const Tally::Count count{number(row, "count"), number(row, "first_soup")};
            require(analysis::starts_as_apgcode(apgcode) &&
                        apgcode.find_first_not_of("_0123456789abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
                        count.count != 0 && is_done(count.first_soup) && done.objects.emplace(apgcode, count).second,
                    fmt::format("the row of '{}' cannot be", io::printable(apgcode)));
        }
        require(done.total() == number(json_, "objects"), "its counts do not add up");
        return done;
    }

private:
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
};

}  // namespace

std::string checkpoint_text(const Request& request, const Tally& done) {
    Json rows = Json::array();
    for (const auto& [apgcode, count, first_soup] : done.rows())
        rows.push_back({{"apgcode", apgcode}, {"count", count}, {"first_soup", first_soup}});
    const Json all{{"format", checkpoint_format},
                   {"version", checkpoint_version},
                   {"seed", request.soups.seed},
                   {"rule", request.soups.rule},
                   {"symmetry", request.soups.symmetry},
                   {"first", request.first},
                   {"soups", done.soups},
                   {"objects", done.total()},
                   {"unresolved", done.unresolved},
                   {"census", std::move(rows)}};
    return all.dump(1) + "\n";
}

Tally read_checkpoint(std::string_view name, std::string_view text, const Request& request) {
    const CheckpointReader reader(name, text);
    reader.check_soups(request);
    return reader.tally(request.first);
}

}  // namespace lockstep::life::census
