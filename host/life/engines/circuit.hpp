#pragma once

#include "life/rule.hpp"
#include "runtime/kernel_source.hpp"

namespace lockstep::life {

/// The defines that compile a rule into kernels/life/rule.cl.
runtime::Defines rule_defines(const Rule& rule);

/// The rows that a work-item of the GPU shape can hold without spilling, since every plane takes registers.
inline unsigned rows_in_registers(unsigned planes, unsigned wanted) {
    return planes > 7 ? 2 : planes > 2 ? 4 : wanted;
}

}  // namespace lockstep::life
