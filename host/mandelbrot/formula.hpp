#pragma once

#include "mandelbrot/decimal.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::mandelbrot {

/// What an iteration does to z before it adds c. The names are those of Fraktaler 3's opcodes. A formula is a list of
/// these, so a new formula needs only a row in formula.cpp. `apply_line` carries the opcodes out on the host, and
/// kernels/mandelbrot/formula.cl on the devices.
enum class Opcode : std::uint8_t {
    store,  ///< remembers z
    sqr,
    mul,  ///< by what was stored, which at first is z
    rot,
    absx,
    absy,
    negx,
    negy,
};

inline constexpr std::array<std::string_view, 8> opcode_names{"store", "sqr",  "mul",  "rot",
                                                              "absx",  "absy", "negx", "negy"};

struct Instruction {
    Opcode opcode;
    /// For `rot`: the angle, and its factor in the floats of Fraktaler 3, on whose very bits a deep place depends.
    float degrees = 0, cos = 1, sin = 0;

    Instruction(Opcode code = Opcode::store) : opcode(code) {}
    static Instruction rotation(float degrees);

    operator Opcode() const { return opcode; }
    void serialize(auto& archive) { archive(opcode, degrees, cos, sin); }
    bool operator==(const Instruction&) const = default;
};

/// The instructions of one iteration.
using Line = std::vector<Instruction>;

constexpr bool is_fold(Opcode opcode) {
    return opcode == Opcode::absx || opcode == Opcode::absy;
}

enum class Axis { re, im };

template <class Number>
auto& part_of(Number& z, Axis axis) {
    return axis == Axis::re ? z.re : z.im;
}

/// The host's one reading of the opcodes: all of an iteration but adding c. The number type has the arithmetic, and may
/// be z with its derivatives, a perturbation of a reference orbit, z in MPFR, or a mere degree. `stored` is scratch
/// space, which the caller supplies so that MPFR need not allocate.
template <class Number>
void apply_line(std::span<const Instruction> line, Number& z, Number& stored) {
    // Most lines never read this first copy, which takes longer than a square.
    const auto first_use =
        std::ranges::find_if(line, [](Opcode opcode) { return opcode == Opcode::store || opcode == Opcode::mul; });
    if (first_use != line.end() && first_use->opcode == Opcode::mul) stored = z;
    for (const Instruction& instruction : line) {
        switch (instruction.opcode) {
        case Opcode::store: stored = z; break;
        case Opcode::sqr: z.square(); break;
        case Opcode::mul: z.multiply(stored); break;
        case Opcode::rot: z.rotate(instruction.cos, instruction.sin); break;
        case Opcode::absx: z.fold(Axis::re); break;
        case Opcode::absy: z.fold(Axis::im); break;
        case Opcode::negx: z.negate(Axis::re); break;
        case Opcode::negy: z.negate(Axis::im); break;
        }
    }
}

/// The power of |z| that a line gives.
unsigned degree_of(const Line& line);

/// The map that a fractal iterates.
struct Formula {
    static constexpr unsigned max_power = 16, max_lines = 16, max_folds = 4, max_opcodes = 32;

    struct Constant {
        Decimal re, im;

        bool operator==(const Constant&) const = default;
        void serialize(auto& archive) { archive(re, im); }
    };

    std::string name = "mandelbrot";         ///< empty for a hybrid
    unsigned power = 2;                      ///< of a named formula
    std::vector<Line> lines{{Opcode::sqr}};  ///< iterations take them in turn
    std::optional<Constant> julia;           ///< c; z then starts at the sample's point

    static std::vector<std::string_view> names();
    /// `named`, `hybrid` and `parse` throw InputError for what is unknown or past the limits.
    static Formula named(std::string_view name, unsigned power = 2);
    /// A formula of any lines. It gets a name if it has a named formula's opcodes.
    static Formula hybrid(std::vector<Line> lines);
    /// Reads a name, which gets the power, or lines of opcodes with ';' between: "absx absy sqr; sqr".
    static Formula parse(std::string_view text, unsigned power = 2);
    /// Reads opcodes with spaces between, and perhaps "add" at the end.
    static Line parse_line(std::string_view text);
    /// A line that applies `before`, raises z to a power, and applies `after`.
    static Line power_line(Line before, unsigned power, const Line& after = {});

    /// The formula as `parse` reads it, without the power and the constant.
    [[nodiscard]] std::string text() const;
    static std::string text_of(const Line& line);

    /// Whether the formula is z^2 + c from z = 0.
    [[nodiscard]] bool is_plain() const { return *this == Formula(); }
    /// Whether the formula has a complex derivative. Otherwise its derivative is a 2 x 2 matrix.
    [[nodiscard]] bool is_conformal() const;
    /// The highest degree, and the most folds, of any line.
    [[nodiscard]] unsigned degree() const;
    [[nodiscard]] unsigned folds() const;
    [[nodiscard]] const Line& line_at(std::uint64_t iteration) const {
        return lines[lines.size() == 1 ? 0 : iteration % lines.size()];
    }

    bool operator==(const Formula&) const = default;
    void serialize(auto& archive) { archive(name, power, lines, julia); }
};

}  // namespace lockstep::mandelbrot
