#pragma once

#include "life/algorithm.hpp"
#include "life/engines/engine.hpp"

namespace lockstep::life::hashlife {

/// Whether the algorithm may hash the automaton. Throws InputError if it must and cannot, or has too little memory.
bool may_hash(const Algorithm& algorithm, const Automaton& automaton, runtime::Target target);

/// The engine for an algorithm that may hash. The automatic one moves the cells to the target's device whenever they
/// run faster there.
std::unique_ptr<Engine> make_hashing_engine(const Pattern& pattern, const Algorithm& algorithm, runtime::Target target);

}  // namespace lockstep::life::hashlife
