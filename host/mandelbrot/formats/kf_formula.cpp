#include "mandelbrot/formats/kf_formula.hpp"

#include "formula/elementary.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace lockstep::mandelbrot {
namespace {

/// A step of a hybrid is one operand, or the product of two: z folded, mirrored and raised to a power, times a factor.
struct Operand {
    bool abs_x = false, abs_y = false, neg_x = false, neg_y = false;
    unsigned power = 0;
    double re = 1, im = 0;

    /// From z as `before` has folded and mirrored it.
    void add_mirrors(Line& line, const Operand& before) const {
        const bool folds_x = abs_x && !before.abs_x, folds_y = abs_y && !before.abs_y;
        if (folds_x) line.push_back(Opcode::absx);
        if (folds_y) line.push_back(Opcode::absy);
        if (neg_x != (before.neg_x && !folds_x)) line.push_back(Opcode::negx);
        if (neg_y != (before.neg_y && !folds_y)) line.push_back(Opcode::negy);
    }

    void add_factor(Line& line) const {
        if (!(std::abs(re * re + im * im - 1) < 1e-6))
            throw input_error("it scales z by a factor, and Lockstep's formulas can only turn it");
        if (im != 0) {
            const double degrees = formula::elementary(formula::Operation::atan2, im, re) * 180 / std::numbers::pi;
            line.push_back(Instruction::rotation(static_cast<float>(degrees)));
        } else if (re < 0) {
            line.insert(line.end(), {Opcode::negx, Opcode::negy});
        }
    }
};

void add_power(Line& line, unsigned power) {
    if (power > 1) line = Formula::power_line(std::move(line), power);
}

/// Opcodes remember only one value, and a fold cannot be undone. So the factor with fewer folds is the stored one, and
/// the other can only be squared.
void add_product(Line& line, Operand stored, Operand squared) {
    const auto has_folds_of = [](const Operand& a, const Operand& b) {
        return a.abs_x >= b.abs_x && a.abs_y >= b.abs_y;
    };
    const unsigned common = std::gcd(stored.power, squared.power);
    const auto fits = [&] { return has_folds_of(squared, stored) && std::has_single_bit(squared.power / common); };
    if (!fits()) std::swap(stored, squared);
    if (!fits()) throw input_error("it multiplies two powers of z that Lockstep's opcodes cannot both keep");
    stored.add_mirrors(line, {});
    line.push_back(Opcode::store);
    squared.add_mirrors(line, stored);
    line.insert(line.end(), std::countr_zero(squared.power / common), Opcode::sqr);
    line.insert(line.end(), stored.power / common, Opcode::mul);
    add_power(line, common);
}

/// How two operands are combined.
enum Combination : unsigned { kf_sum, kf_difference, kf_product, kf_quotient };

void add_step(Line& line, Operand one, Operand two, unsigned combination) {
    if (combination < kf_product && two.power == 0 && two.re == 0 && two.im == 0) {
        combination = kf_product;
        two = {};
    }
    if (combination != kf_product) {
        throw input_error("it {} two terms, and Lockstep's formulas are products",
                          combination == kf_quotient ? "divides" : "adds or subtracts");
    }
    if (one.power == 0) std::swap(one, two);
    if (one.power == 0) throw input_error("one of its steps is a constant");
    if (two.power == 0) {
        one.add_mirrors(line, {});
        add_power(line, one.power);
    } else {
        add_product(line, one, two);
    }
    Operand{.re = one.re * two.re - one.im * two.im, .im = one.re * two.im + one.im * two.re}.add_factor(line);
}

unsigned whole_number(std::string_view text, unsigned most) {
    const auto number = io::to_integer<unsigned>(io::trim(text));
    if (!number || *number > most)
        throw input_error("it has '{}' in place of a whole number up to {}", io::printable(text), most);
    return *number;
}

Operand parse_operand(std::string_view text) {
    const auto parts = io::split(text, ',');
    const auto re = parts.size() == 7 ? io::to_real(io::trim(parts[5])) : std::nullopt;
    const auto im = re ? io::to_real(io::trim(parts[6])) : std::nullopt;
    if (!re || !im) throw input_error("'{}' is not seven numbers", io::printable(text));
    const auto flag = [&](std::size_t i) { return whole_number(parts[i], 1) != 0; };
    return {flag(0), flag(1), flag(2), flag(3), whole_number(parts[4], Formula::max_power), *re, *im};
}

/// The types that have one power.
const std::map<std::uint32_t, std::string_view> fixed_types{
    {5, "negy sqr absx"},
    {6, "absx negy sqr"},
    {7, "absy negy sqr"},
    {8, "absx negy sqr absx"},
    {9, "absy negy sqr absx"},
    {10, "absx store sqr mul absy negy"},
    {11, "absx store sqr mul"},
    {12, "absy store sqr mul"},
    {13, "store sqr mul absy"},
    {15, "absy store sqr mul mul"},
    {16, "absx store sqr mul mul"},
    {17, "absx negy store sqr mul mul"},
    {18, "absy store sqr mul mul absx"},
    {19, "absx store sqr mul mul absx"},
    {20, "absx negy store sqr mul mul absx"},
    {21, "store sqr mul mul absy"},
    {22, "negy store sqr mul mul absx"},
    {27, "absx store sqr mul mul mul"},
    {28, "absx negy store sqr mul mul mul"},
    {29, "negy store sqr mul mul mul absx"},
    {30, "absx store sqr mul mul mul absy negy"},
    {33, "store absx absy mul sqr"},
    {40, "store absx absy mul store sqr mul"},
    {51, "sqr store absx absy mul"},
    {54, "store absx absy mul"},
    {55, "store absx absy sqr mul"},
    {56, "store absx absy mul mul"},
    {58, "store absx absy mul sqr"},
    {59, "store absx absy mul mul mul"},
    {60, "store absx absy sqr sqr mul"},
    {62, "store absx absy sqr mul mul mul"},
    {63, "store absx absy mul mul mul mul"},
    {65, "store absx absy sqr mul sqr"},
    {66, "store absx absy mul store sqr mul"},
    {67, "store absx absy mul mul sqr"},
    {68, "store absx absy mul mul mul mul mul"},
};

constexpr std::uint32_t kf_types_with_powers = 5;

}  // namespace

Formula kf_formula(std::uint32_t type, unsigned power) {
    switch (type) {
    case 0: return Formula::named("mandelbrot", power);
    case 1: return Formula::named("burning-ship", power);
    case 2: return Formula::hybrid({Formula::power_line({}, power, {Opcode::absx, Opcode::absy})});
    case 3: return Formula::named("celtic", power);
    case 4:  // The Mandelbar of power 3 mirrors the other part, and so is the tricorn turned by 45 degrees.
        return power == 3 ? Formula::hybrid({Formula::power_line({Opcode::negx}, 3)})
                          : Formula::named("tricorn", power);
    default:
        if (!fixed_types.contains(type))
            throw input_error("it is not made of folds, mirrors and products that Lockstep's opcodes can express");
        return Formula::parse(fixed_types.at(type));
    }
}

std::optional<std::uint32_t> kf_type(Formula formula) {
    formula.julia.reset();
    for (std::uint32_t type = 0; type < kf_types_with_powers; ++type) {
        if (kf_formula(type, formula.degree()) == formula) return type;
    }
    for (const auto& [type, opcodes] : fixed_types) {
        if (opcodes == formula.text()) return type;
    }
    return std::nullopt;
}

// The text is START/STANZA/STANZA..., a stanza REPEATS|STEP|STEP..., and a step OPERAND;OPERAND;COMBINATION. A stanza
// is one iteration, and after the last the stanza numbered START follows.
Formula parse_kf_hybrid(std::string_view text) {
    const auto stanzas = io::split(text, '/');
    if (whole_number(stanzas.front(), Formula::max_lines) != 0)
        throw input_error("its loop does not go back to the first stanza, as Lockstep's always does");
    std::vector<Line> lines;
    for (const std::string_view stanza : std::span(stanzas).subspan(1)) {
        const auto steps = io::split(stanza, '|');
        Line line;
        for (const std::string_view step : std::span(steps).subspan(1)) {
            const auto parts = io::split(step, ';');
            if (parts.size() != 3) throw input_error("'{}' is not a step", io::printable(step));
            add_step(line, parse_operand(parts[0]), parse_operand(parts[1]), whole_number(parts[2], kf_quotient));
            if (line.size() > Formula::max_opcodes) break;
        }
        const unsigned repeats = whole_number(steps.front(), std::numeric_limits<int>::max());
        lines.insert(lines.end(), stanzas.size() == 2 ? 1 : std::min(repeats, Formula::max_lines + 1), line);
        if (lines.size() > Formula::max_lines) break;
    }
    return Formula::hybrid(std::move(lines));
}

}  // namespace lockstep::mandelbrot
