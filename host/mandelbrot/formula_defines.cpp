#include "mandelbrot/formula_defines.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {

runtime::Defines with_formula(const Scene& scene, runtime::Defines own) {
    const Formula& formula = scene.formula;
    std::string macro;
    for (std::size_t i = 0; i < formula.lines.size(); ++i) {
        macro += fmt::format("LINE({},", i);
        for (const Opcode opcode : formula.lines[i]) macro += fmt::format(" OP({})", Formula::text_of({opcode}));
        macro += ") ";
    }
    const bool is_short = formula.lines.size() == 1 && formula.degree() == 2 && scene.tangents() == 0;
    own.insert(own.end(), {{"FORMULA(LINE, OP)", macro},
                           {"LINES", formula.lines.size()},
                           {"JULIA", formula.julia.has_value()},
                           {"TANGENTS", scene.tangents()},
                           {"SHORT_LINE", is_short}});
    return own;
}

}  // namespace lockstep::mandelbrot
