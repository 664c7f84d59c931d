#include "mandelbrot/formula_defines.hpp"

#include "runtime/quirks.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

bool has_short_line(const Scene& scene) {
    return scene.formula.lines.size() == 1 && scene.formula.degree() == 2 && scene.tangents() == 0;
}

}  // namespace

bool is_emulated(const Scene& scene, const runtime::Device& device) {
    return scene.has_doubles() ? !device.info().fp64.is_exact() : !device.info().fp32.is_sound;
}

/// Mesa takes minutes for a long iteration in vectors, and then gives some lanes wrong counts.
unsigned formula_lanes(const Scene& scene, const runtime::Device& device, unsigned bytes) {
    const bool is_slow_to_build = runtime::compiles_vectors_slowly(device.info()) && !has_short_line(scene);
    return is_slow_to_build || is_emulated(scene, device) ? 1 : device.lanes(bytes);
}

runtime::Defines with_formula(const Scene& scene, const runtime::Device& device, runtime::Defines own) {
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
                           {"SHORT_LINE", has_short_line(scene) && !is_emulated(scene, device)}});
    return own;
}

}  // namespace lockstep::mandelbrot
