#pragma once

#include "life/rule.hpp"
#include "runtime/kernel_source.hpp"

namespace lockstep::life {

/// The defines that compile a rule into kernels/life/rule.cl.
runtime::Defines rule_defines(const Rule& rule);

}  // namespace lockstep::life
