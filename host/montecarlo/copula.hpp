#pragma once
// The correlations among a model's variables.

#include "lockstep/error.hpp"
#include "montecarlo/model_definition.hpp"

namespace lockstep::montecarlo {

class ContradictoryCorrelations : public InputError {
public:
    using InputError::InputError;
};

/// The variables that a Gaussian copula joins, and the lower triangle of the Cholesky factor of their matrix.
struct Copula {
    std::vector<std::size_t> variables;  ///< their places, which rise
    std::vector<std::vector<double>> factor;
};

Copula copula_of(const Binding& binding);

/// For each variable, the place of the first that it is correlated with, directly or through others, or else its own.
std::vector<std::size_t> correlated_groups(const Binding& binding);

}  // namespace lockstep::montecarlo
