// Ultra Fractal's gradients: entries such as
//
//     Name {
//     gradient:
//       title="Name" smooth=yes index=0 color=8716288 index=200 color=46591
//     opacity:
//       smooth=no index=0 opacity=255
//     }
//
// The indices already include the `rotation` that may stand beside them.

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/palette_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lockstep::mandelbrot {
namespace {

constexpr int cycle = 400;  // the places of a gradient

struct Gradient {
    std::string_view name, title;
    bool smooth = false;
    std::map<int, Colour> points;

    [[nodiscard]] bool is_called(std::string_view wanted) const {
        return io::lower_case(name) == io::lower_case(wanted) || io::lower_case(title) == io::lower_case(wanted);
    }
};

/// Takes the first word off `line`. Spaces within quotes belong to the word.
std::string_view take_word(std::string_view& line) {
    std::size_t end = 0;
    for (bool quoted = false; end < line.size() && (quoted || (!io::is_space(line[end]) && line[end] != '}')); ++end)
        quoted = quoted != (line[end] == '"');
    const std::string_view word = line.substr(0, std::max<std::size_t>(end, 1));
    line = io::trim(line.substr(word.size()));
    return word;
}

class UgrReader {
public:
    explicit UgrReader(std::string_view text) : lines_(text) {}

    std::vector<Gradient> read() && {
        while (lines_.next()) {
            for (std::string_view line = io::trim(lines_.text()); !line.empty() && !line.starts_with(';');) {
                if (entry_ && io::lower_case(entry_->name) == "comment") {  // any text, up to its brace
                    const std::size_t end = line.find('}');
                    if (end == std::string_view::npos) break;
                    entry_.reset();
                    line = io::trim(line.substr(end + 1));
                    continue;
                }
                if (entry_) {
                    read_word(take_word(line));
                    continue;
                }
                const std::size_t brace = line.find('{');
                if (brace != 0) name_ = io::trim(line.substr(0, brace));
                if (brace == std::string_view::npos) break;
                entry_ = {name_};
                line = io::trim(line.substr(brace + 1));
            }
        }
        if (entry_) fail("the last entry has no closing }; the file may be cut short");
        return std::move(gradients_);
    }

private:
    [[noreturn]] void fail(std::string_view problem) const { throw input_error("{}: {}", lines_.number(), problem); }

    void read_word(std::string_view word) {
        const std::size_t equals = word.find('=');
        const std::string key = io::lower_case(word.substr(0, equals));
        if (equals != std::string_view::npos) {
            if (in_gradient_) read_setting(key, word.substr(equals + 1));
            return;
        }
        if (key != "}" && !key.ends_with(':')) {
            if (in_gradient_ && (key == "index" || key == "color"))
                fail(fmt::format("write {0}=NUMBER, with no space after {0}", key));
            return;
        }
        if (index_) fail("an index has no color after it");
        if (!entry_->points.empty()) gradients_.push_back(*entry_);  // a fractal has one for each layer
        entry_->points.clear();
        in_gradient_ = key == "gradient:";
        if (key == "}") entry_.reset();
    }

    void read_setting(std::string_view key, std::string_view value) {
        if (key == "title" && value.size() >= 2 && value.starts_with('"'))
            entry_->title = value.substr(1, value.size() - 2);
        if (key == "smooth") entry_->smooth = io::lower_case(value) == "yes";
        if (key != "index" && key != "color") return;
        const auto number = io::to_integer<std::int64_t>(value);
        if (!number) fail(fmt::format("the {} cannot be '{}'; it is a whole number", key, io::printable(value)));
        if (index_.has_value() != (key == "color")) fail("each index must be followed by one color");
        if (index_) {
            entry_->points[*index_] = static_cast<Colour>(*number) & 0xffffff;  // red is the low byte, as in ours
            index_.reset();
        } else {
            index_ = static_cast<int>((*number % cycle + cycle) % cycle);
        }
    }

    io::Lines lines_;
    std::string_view name_;
    std::optional<Gradient> entry_;
    bool in_gradient_ = false;
    std::optional<int> index_;
    std::vector<Gradient> gradients_;
};

/// One channel's value at each place. A smooth gradient is a monotone cubic (Fritsch and Butland, 1984), which never
/// overshoots a point.
std::vector<double> sample(const Gradient& gradient, int shift) {
    const std::vector<std::pair<int, Colour>> points(gradient.points.begin(), gradient.points.end());
    const std::size_t count = points.size();
    const auto place = [&](std::size_t i) { return points[i % count].first + cycle * static_cast<int>(i / count); };
    const auto value = [&](std::size_t i) { return static_cast<double>(points[i % count].second >> shift & 255); };
    const auto chord = [&](std::size_t i) { return (value(i + 1) - value(i)) / (place(i + 1) - place(i)); };
    const auto slope = [&](std::size_t i) {
        const double before = chord(i + count - 1), after = chord(i);
        return before * after > 0 ? 2 * before * after / (before + after) : 0;
    };
    std::vector<double> values(cycle);
    for (std::size_t i = 0; i < count; ++i) {
        const int length = place(i + 1) - place(i);
        for (int step = 0; step < length; ++step) {
            const double t = static_cast<double>(step) / length;
            const double bend = (1 - t) * ((1 - t) * (slope(i) - chord(i)) - t * (slope(i + 1) - chord(i)));
            values[(place(i) + step) % cycle] = value(i) + step * (chord(i) + (gradient.smooth ? bend : 0));
        }
    }
    return values;
}

std::string first_names(const std::vector<Gradient>& gradients) {
    constexpr std::size_t most = 8;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(most, gradients.size()); ++i)
        names.push_back(io::printable(gradients[i].name));
    return fmt::format("{}{}", fmt::join(names, ", "), gradients.size() > most ? ", ..." : "");
}

}  // namespace

PaletteFile parse_ugr(std::string_view text, std::string_view entry) {
    const std::vector<Gradient> gradients = UgrReader(text).read();
    if (gradients.empty()) throw input_error("it has no entry such as Name {{ gradient: index=0 color=255 }}");
    const auto chosen =
        std::ranges::find_if(gradients, [&](const Gradient& one) { return entry.empty() || one.is_called(entry); });
    if (chosen == gradients.end()) {
        throw input_error("it has no gradient '{}'; choose from {}", io::printable(entry), first_names(gradients));
    }
    PaletteFile palette{std::vector<Colour>(cycle)};
    for (const int shift : {0, 8, 16}) {
        const std::vector<double> values = sample(*chosen, shift);
        for (int i = 0; i < cycle; ++i) palette.colours[i] |= static_cast<Colour>(std::lround(values[i])) << shift;
    }
    if (entry.empty() && gradients.size() > 1) {
        palette.warnings.push_back(
            fmt::format("this is the first of its {} gradients ({}); to choose another, name it, as in FILE:NAME",
                        gradients.size(), first_names(gradients)));
    }
    return palette;
}

}  // namespace lockstep::mandelbrot
