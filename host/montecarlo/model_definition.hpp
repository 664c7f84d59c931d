#pragma once

#include "formula/formula.hpp"
#include "montecarlo/variables.hpp"

namespace lockstep::montecarlo {

enum class Method { plain, sobol, vegas };

/// Where the clock ended a case. With these in place of the clock, a run is repeated to the bit.
struct Cutoff {
    std::uint64_t samples = 0;  ///< as in Result, like the others
    std::uint64_t training = 0;
    std::uint64_t budget_samples = 0;
};

/// A model's variables and correlations, with the numbers that they have in one row.
struct Binding {
    std::vector<Variable> variables;
    std::vector<Correlation> correlations;

    void serialize(auto& archive) { archive(variables, correlations); }
};

/// A model before it is compiled: all that it and its sampler depend on, read and checked. A worker is sent this, and
/// makes its own `Model`.
struct ModelDefinition {
    std::string formula;               ///< the lone formula, unless there are steps
    std::vector<formula::Step> steps;  ///< a model file's formulas; those that must be scalars are its outputs
    Binding binding;
    Method method = Method::sobol;
    std::uint64_t seed = 0;
    formula::Type real = formula::Type::f64;
    bool for_budget = false;   ///< a sample gives the terms of the Sobol' indices, and not a value
    bool per_element = false;  ///< the budget has indices for each element of a vector
    std::string derivative;    ///< a sample gives the value's derivative by this constant, and not the value
    double max_seconds = 0;    ///< the request's time limit, or 0

    /// The outputs' names. A lone formula's name is empty.
    [[nodiscard]] std::vector<std::string> outputs() const {
        std::vector<std::string> names(steps.empty() ? 1 : 0);
        for (const formula::Step& step : steps) {
            if (step.is_scalar) names.push_back(step.name);
        }
        return names;
    }

    void serialize(auto& archive) {
        archive(formula, steps, binding, method, seed, real, for_budget, per_element, derivative, max_seconds);
    }
};

}  // namespace lockstep::montecarlo
