#include "life/formats/job_record.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/quadtree.hpp"
#include "life/rules/tree.hpp"
#include "os/hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace lockstep::life {
namespace {

constexpr std::string_view record_mark = "#C Lockstep checkpoint ", fingerprints_mark = "#C Lockstep fingerprints ";
constexpr std::string_view record_version = "1";
constexpr std::size_t fingerprints_a_line = 16;

class JobHash {
public:
    void add_text(std::string_view text) { add_array(std::span(text)); }

    template <class T, std::size_t Extent>
    void add_array(std::span<T, Extent> values) {
        const std::uint64_t count = values.size();
        hash_.add(std::as_bytes(std::span(&count, 1)));
        hash_.add(std::as_bytes(values));
    }

    void add_cells(const Cells& cells) {
        std::vector<Point> places;
        for (const auto& [place, tile] : cells.tiles()) places.push_back(place);
        std::ranges::sort(places, {}, [](Point place) { return std::pair(place.y, place.x); });
        for (const Point& place : places) {
            add_array(std::span(&place, 1));
            add_array(std::span(cells.tiles().at(place)));
        }
    }

    void add_tree(const Quadtree& tree) {
        for (Quadtree::Id id = Quadtree::cell_ids; id < tree.size(); ++id) {
            add_array(std::span(&tree[id].level, 1));
            add_array(std::span(tree[id].quarters));
            if (tree[id].bitmap == 0) continue;
            const Bitmap bitmap = tree.bitmap(id);
            add_array(std::span(bitmap.rows));
        }
        add_text(std::to_string(tree.root()));
    }

    /// The first 128 bits, in hexadecimal.
    std::string finish() {
        const auto digest = hash_.finish();
        return fmt::format("{:02x}", fmt::join(std::span(digest).first(16), ""));
    }

private:
    os::Sha256 hash_;
};

}  // namespace

std::vector<std::string> JobRecord::comments() const {
    std::vector<std::string> lines{
        fmt::format("{}{} job {} from {} to {} at {}", record_mark, record_version, job, first, last, saved)};
    for (std::span rest(earlier); !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), fingerprints_a_line));
        lines.push_back(fmt::format("{}{:x}", fingerprints_mark, fmt::join(some, " ")));
        rest = rest.subspan(some.size());
    }
    return lines;
}

std::optional<JobRecord> take_job_record(std::string_view name, std::vector<std::string>& comments) {
    const auto require = [&](bool condition) {
        if (!condition)
            throw input_error("{} is a damaged checkpoint, or one of a later release; remove its lines that start with "
                              "'#C Lockstep' to run it as a pattern",
                              name);
    };
    const auto number = [&](std::string_view digits, int base) {
        std::uint64_t value = 0;
        const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
        require(failure == std::errc() && end == digits.data() + digits.size());
        return value;
    };
    std::optional<JobRecord> record;
    std::vector<std::string> others;
    for (std::string& comment : comments) {
        const std::string_view line = comment;
        if (line.starts_with(record_mark) && io::is_digit(line[record_mark.size()])) {
            const auto words = io::split(line.substr(record_mark.size()), ' ');
            require(!record && words.size() == 9 && words[0] == record_version);
            record = JobRecord{std::string(words[2]), number(words[4], 10), number(words[6], 10), number(words[8], 10)};
            require(record->first <= record->saved && record->saved <= record->last);
        } else if (record && line.starts_with(fingerprints_mark)) {
            for (const std::string_view word : io::split(line.substr(fingerprints_mark.size()), ' '))
                record->earlier.push_back(number(word, 16));
        } else {
            others.push_back(std::move(comment));
        }
    }
    comments = std::move(others);
    return record;
}

std::string job_digest(const Automaton& automaton, bool until_stable, const Start* start) {
    JobHash hash;
    hash.add_text(fmt::format("{} {} {}", automaton.name(), automaton.rule.lives.to_string(), until_stable));
    // A rule file may change under its name.
    if (const auto& tree = automaton.rule.tree; tree && automaton.rule.file) {
        hash.add_array(std::span(tree->order));
        hash.add_array(std::span(tree->entries));
    }
    if (start == nullptr) return hash.finish();
    hash.add_text(std::to_string(start->pattern.generation));
    if (const auto& soup = start->soup)
        hash.add_text(fmt::format("soup {} {} {:a} {}", soup->width, soup->height, soup->density, soup->seed));
    else if (start->pattern.tree)
        hash.add_tree(*start->pattern.tree);
    else
        hash.add_cells(start->pattern.cells);
    return hash.finish();
}

}  // namespace lockstep::life
