// Fractint's .par: entries such as `name { type=mandel center-mag=-0.75/0.1/50 }`, as Iterated Dynamics reads them.
// Its screen is 4:3.

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/big_float.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/lattice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

namespace lockstep::mandelbrot {
namespace {

struct ParEntry {
    std::string name;
    std::size_t line = 0;
    std::map<std::string, std::string> values;
    bool is_closed = false;

    [[noreturn]] void fail(std::string_view problem) const {
        throw input_error("{}: {}: {}", line, io::printable(name), problem);
    }

    [[nodiscard]] std::string text(const std::string& key, const std::string& standard = "") const {
        return values.contains(key) ? values.at(key) : standard;
    }

    [[nodiscard]] std::string type() const { return io::lower_case(text("type", "mandel")); }

    /// Those between slashes, and where they are left out those of `standard`.
    [[nodiscard]] std::vector<Decimal> numbers(const std::string& key, std::vector<Decimal> standard = {}) const {
        const std::string given = text(key);
        const auto parts = io::split(given, '/');
        standard.resize(std::max(standard.size(), given.empty() ? 0 : parts.size()));
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (!parts[i].empty()) standard[i] = at_place(line, [&] { return Decimal::read(parts[i], key); });
        }
        return standard;
    }
};

/// Without comments, and with a line that ends in a backslash joined to the next.
std::vector<ParEntry> par_entries(std::string_view text) {
    std::vector<ParEntry> entries;
    std::string joined;
    for (io::Lines lines(text); lines.next();) {
        joined += io::trim(lines.text().substr(0, lines.text().find(';')));
        if (joined.ends_with('\\')) {
            joined.pop_back();
            continue;
        }
        std::string line = std::exchange(joined, "");
        std::ranges::replace(line, '\t', ' ');
        if (entries.empty() || entries.back().is_closed) {
            const std::size_t brace = line.find('{');
            if (brace == std::string::npos) continue;
            entries.push_back({std::string(io::trim(std::string_view(line).substr(0, brace))), lines.number()});
            line.erase(0, brace + 1);
        }
        const std::size_t end = line.find('}');
        entries.back().is_closed = end != std::string::npos;
        for (const std::string_view word : io::split(std::string_view(line).substr(0, end), ' ')) {
            const std::size_t mark = word.find('=');
            if (mark == std::string_view::npos) continue;
            const std::string key = io::lower_case(word.substr(0, mark));
            if (key == "corners") entries.back().values.erase("center-mag");  // the later of the two holds
            entries.back().values[key] = word.substr(mark + 1);
        }
    }
    // Other blocks hold comments, or formulas such as frm:Name.
    std::erase_if(entries, [](const ParEntry& entry) {
        return entry.name.empty() || io::lower_case(entry.name) == "comment" || entry.name.find(':') == 3;
    });
    return entries;
}

Formula par_formula(const ParEntry& entry) {
    struct Type {
        std::string_view name, formula;
        bool is_julia;
        double re, im;
        unsigned power;  ///< 0 if it is the third parameter
    };
    constexpr std::array<Type, 7> types{{{"mandel", "mandelbrot", false, 0, 0, 2},
                                         {"julia", "mandelbrot", true, 0.3, 0.6, 2},
                                         {"mandel4", "mandelbrot", false, 0, 0, 4},
                                         {"julia4", "mandelbrot", true, 0.6, 0.55, 4},
                                         {"manzpower", "mandelbrot", false, 0, 0, 0},
                                         {"julzpower", "mandelbrot", true, 0.3, 0.6, 0},
                                         {"burning-ship", "burning-ship", false, 0, 0, 0}}};
    const std::string name = entry.type();
    const auto* const type = std::ranges::find(types, name, &Type::name);
    if (type == types.end()) {
        entry.fail(
            fmt::format("this is Fractint's type '{}', and of those Lockstep draws mandel, julia, mandel4, julia4, "
                        "manzpower, julzpower and burning-ship",
                        io::printable(name)));
    }
    // A type's own parameters hold only without params=, which makes 0 of each that it leaves out.
    const auto parameters = entry.values.contains("params") ? entry.numbers("params", {0, 0, 0, 0})
                                                            : std::vector<Decimal>{type->re, type->im, 2, 0};
    const double power = type->power != 0 ? type->power : parameters[2].rounded();
    if (power != std::floor(power) || power < 2 || power > Formula::max_power ||
        (type->power == 0 && parameters[3].rounded() != 0))
        entry.fail("its power, which is the third number of params, is not a whole number from 2 to 16");
    if (!type->is_julia && (parameters[0].rounded() != 0 || parameters[1].rounded() != 0))
        entry.fail("this is a set whose orbits do not start at 0 (params), which Lockstep does not draw");
    if (entry.values.contains("invert") && !entry.text("invert").starts_with("0/") && entry.text("invert") != "0")
        entry.fail("this is drawn inverted in a circle (invert), which Lockstep does not do");
    Formula formula = Formula::named(type->formula, static_cast<unsigned>(power));
    if (type->is_julia) formula.julia = {parameters[0], parameters[1]};
    return formula;
}

/// One of MPFR's functions. The C library's differ between systems in the last bit, which would move the view.
double rounded_exactly(auto function, auto... arguments) {
    constexpr long bits = std::numeric_limits<double>::digits;
    BigFloat result(bits);
    function(result, BigFloat(bits, arguments)..., MPFR_RNDN);
    return mpfr_get_d(result, MPFR_RNDN);
}

/// `matrix` takes heights of the picture rightwards and upwards to the plane, in the heights of a picture at `zoom`.
Center center_with(const ParEntry& entry, const Decimal& re, Decimal im, std::array<double, 4> matrix,
                   const Decimal& zoom) {
    if (entry.type() == "burning-ship") {  // its ship at c is everyone else's at the conjugate of c
        const std::string digits = im.text().substr(im.text().find_first_not_of("+-"));
        im = Decimal::read(im.text().starts_with('-') ? digits : "-" + digits, "");
        matrix = {matrix[0], matrix[1], -matrix[2], -matrix[3]};
    }
    const double area = std::abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]);
    if (!(area > 1e-30 && area < 1e30)) entry.fail("its view has no area");
    return {re, im, zoom.scaled(-rounded_exactly(mpfr_log2, area) / 2), Transform::of(matrix)};
}

/// XMIN/XMAX/YMIN/YMAX, and perhaps the bottom left corner. The top left one is (XMIN, YMAX), and the bottom right one
/// (XMAX, YMIN).
Center par_corners(const ParEntry& entry) {
    auto c = entry.values.contains("corners") ? entry.numbers("corners")
             : entry.type() == "mandel"       ? std::vector<Decimal>{-2.5, 1.5, -1.5, 1.5}
             : entry.type() == "burning-ship" ? std::vector<Decimal>{-2.5, 1.5, -1.2, 1.8}
                                              : std::vector<Decimal>{-2, 2, -1.5, 1.5};
    if (c.size() != 4 && c.size() != 6) entry.fail("corners has 4 or 6 numbers");
    if (c.size() == 4) c.insert(c.end(), {Decimal(c[0]), Decimal(c[2])});
    const long bits = std::max(BigFloat::bits_for(c[0], c[1]), BigFloat::bits_for(c[2], c[3]));
    const auto combined = [&](const Decimal& a, const Decimal& b, bool subtracts) {
        BigFloat result(bits, a);
        (subtracts ? mpfr_sub : mpfr_add)(result, result, BigFloat(bits, b), MPFR_RNDN);
        mpfr_div_2ui(result, result, 1, MPFR_RNDN);
        return result.to_decimal(std::min<std::size_t>(bits / 4, Decimal::max_digits));
    };
    const auto half = [&](std::size_t a, std::size_t b) { return combined(c[a], c[b], true).rounded(); };
    std::array matrix{half(1, 4) * 3 / 4, half(0, 4), half(2, 5) * 3 / 4, half(3, 5)};
    const double unit = rounded_exactly(mpfr_hypot, matrix[1], matrix[3]);
    for (double& term : matrix) term /= unit;
    if (!(unit > 1e-300 && unit < 1e30)) entry.fail("its view has no area");
    return center_with(entry, combined(c[0], c[1], false), combined(c[2], c[3], false), matrix, 2 / unit);
}

/// X/Y/MAGNIFICATION, and perhaps that of x alone, the rotation and the skew.
Center par_center(const ParEntry& entry) {
    if (entry.numbers("center-mag").size() < 3) entry.fail("center-mag has at least 3 numbers");
    const auto n = entry.numbers("center-mag", {0, 0, 1, 1, 0, 0});
    if (!Decimal(0).less_than(n[2])) entry.fail("its magnification is not above 0");
    if (!(std::abs(n[4].rounded()) <= 1e6)) entry.fail("its rotation is not in degrees");
    const double across = n[3].rounded() == 0 ? 1 : 1 / n[3].rounded(),
                 skew = rounded_exactly(mpfr_tan, n[5].rounded() * std::numbers::pi / 180);
    const auto [cos, sin] = direction(n[4].rounded() / 360);
    return center_with(entry, n[0], n[1], {across * cos, skew * cos + sin, -across * sin, cos - skew * sin},
                       n[2].scaled(1));
}

/// Three characters of six bits for each colour, or # and six hexadecimal digits. <N> stands for N between two.
std::vector<Colour> par_colours(const ParEntry& entry) {
    constexpr std::string_view alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_`abcdefghijklmnopqrstuvwxyz";
    const std::string text = entry.text("colors");
    std::vector<Colour> colours;
    for (std::string_view rest = text; !rest.empty();) {
        unsigned between = 0;
        if (const std::size_t end = rest.find('>');
            rest.starts_with('<') && end != std::string_view::npos && !colours.empty()) {
            between = io::to_integer<std::uint8_t>(rest.substr(1, end - 1)).value_or(255);
            rest.remove_prefix(end + 1);
        }
        const bool is_hex = rest.starts_with('#');
        const std::size_t length = is_hex ? 7 : 3;
        if (rest.size() < length || colours.size() + between >= 256)
            entry.fail("its colors are cut short, or more than 256");
        std::array<unsigned, 3> to{};
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t value = is_hex ? 0 : alphabet.find(rest[i]);
            const char* const digits = rest.data() + (is_hex ? 1 + 2 * i : 0);
            to.at(i) = static_cast<unsigned>(value << 2 | value >> 4);
            if (value == std::string_view::npos ||
                (is_hex && std::from_chars(digits, digits + 2, to.at(i), 16).ptr != digits + 2))
                entry.fail(fmt::format("its colors cannot hold '{}'", io::printable(rest.substr(0, length))));
        }
        const Colour from = colours.empty() ? 0 : colours.back();
        for (unsigned step = 1, steps = between + 1; step <= steps; ++step) {
            Colour& colour = colours.emplace_back();
            for (unsigned i = 0; i < 3; ++i)
                colour |= (to.at(i) * step + (from >> 8 * i & 255) * (steps - step) + steps / 2) / steps << 8 * i;
        }
        rest.remove_prefix(length);
    }
    return colours;
}

}  // namespace

Location parse_fractint(std::string_view text, std::string_view entry) {
    const std::vector<ParEntry> entries = par_entries(text);
    const auto chosen = std::ranges::find_if(entries, [&](const ParEntry& each) {
        return entry.empty() || io::lower_case(each.name) == io::lower_case(entry);
    });
    if (entries.empty()) throw input_error("it has no entry such as 'name {{ type=mandel }}'");
    if (chosen == entries.end())
        throw input_error("it has no entry '{}'; its first is '{}'", io::printable(entry),
                          io::printable(entries[0].name));
    if (!chosen->is_closed) chosen->fail("its } is missing; the file may be cut short");

    Location location;
    Fractal& fractal = location.fractal;
    fractal.formula = par_formula(*chosen);
    fractal.view = {1440, 1080, chosen->values.contains("center-mag") ? par_center(*chosen) : par_corners(*chosen)};
    const auto limit = io::to_count(chosen->text("maxiter", "150"));
    if (!limit) chosen->fail("maxiter is not a whole number");
    location.set_iterations(*limit);

    if (entry.empty() && entries.size() > 1) {
        location.warnings.push_back(
            fmt::format("of its {} entries, this is the first, '{}'; choose another as FILE:NAME", entries.size(),
                        io::printable(chosen->name)));
    }
    if (chosen->text("colors").starts_with('@')) {
        location.warnings.push_back(fmt::format("its colours are in {}; give that as the palette",
                                                io::printable(chosen->text("colors").substr(1))));
    } else if (fractal.colouring.colours = par_colours(*chosen); !fractal.colouring.colours.empty()) {
        fractal.colouring.cycle = fractal.colouring.colours.size();
        fractal.colouring.smooth = false;
    }
    for (const char* key :
         {"outside", "logmap", "decomp", "potential", "distest", "biomorph", "ranges", "bailoutest"}) {
        if (chosen->values.contains(key)) location.warnings.push_back(fmt::format("its {}= is not used", key));
    }
    if (const auto bailout = chosen->numbers("bailout"); !bailout.empty() && bailout[0].rounded() != 4)
        location.warnings.emplace_back("its bailout= is not used");
    return location;
}

}  // namespace lockstep::mandelbrot
