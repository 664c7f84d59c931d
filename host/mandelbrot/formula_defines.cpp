#include "mandelbrot/formula_defines.hpp"

#include "runtime/quirks.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

bool has_short_line(const Scene& scene) {
    return scene.formula.lines.size() == 1 && scene.formula.degree() == 2 && scene.tangents() == 0;
}

}  // namespace

/// Mesa takes minutes for a long iteration in vectors, and then gives some lanes wrong counts.
unsigned formula_lanes(const Scene& scene, const runtime::Device& device, unsigned bytes) {
    return runtime::compiles_vectors_slowly(device.info()) && !has_short_line(scene) ? 1 : device.lanes(bytes);
}

runtime::Defines with_formula(const Scene& scene, runtime::Defines own) {
    const Formula& formula = scene.formula;
    std::string macro;
    for (std::size_t i = 0; i < formula.lines.size(); ++i) {
        macro += fmt::format("LINE({},", i);
        for (const Instruction& each : formula.lines[i]) {
            macro += each.opcode == Opcode::rot ? fmt::format(" ROT({:a}f, {:a}f)", each.cos, each.sin)
                                                : fmt::format(" OP({})", Formula::text_of({each}));
        }
        macro += ") ";
    }
    own.insert(own.end(), {{"FORMULA(LINE, OP, ROT)", macro},
                           {"LINES", formula.lines.size()},
                           {"JULIA", formula.julia.has_value()},
                           {"TANGENTS", scene.tangents()},
                           {"SHORT_LINE", has_short_line(scene)}});
    return own;
}

}  // namespace lockstep::mandelbrot
