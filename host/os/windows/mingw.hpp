#pragma once

namespace lockstep::os {

/// What `fma` computes on a processor that lacks the instruction.
double fma_without_instruction(double a, double b, double c);
float fma_without_instruction(float a, float b, float c);

}  // namespace lockstep::os
