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
        for (const Opcode opcode : formula.lines[i]) macro += fmt::format(" OP({})", Formula::text_of({opcode}));
        macro += ") ";
    }
    own.insert(own.end(), {{"FORMULA(LINE, OP)", macro},
                           {"LINES", formula.lines.size()},
                           {"JULIA", formula.julia.has_value()},
                           {"TANGENTS", scene.tangents()},
                           {"SHORT_LINE", has_short_line(scene)}});
    return own;
}

}  // namespace lockstep::mandelbrot
