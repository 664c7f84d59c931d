#pragma once

#include "formula/formula.hpp"
#include "montecarlo/variables.hpp"

namespace lockstep::montecarlo {

enum class Method { plain, sobol, vegas };

/// A model before it is compiled: all that it and its sampler depend on, read and checked. A worker is sent this, and
/// makes its own `Model`.
struct ModelDefinition {
    std::string formula;               ///< the lone formula, unless there are steps
    std::vector<formula::Step> steps;  ///< a model file's formulas; those that must be scalars are its outputs
    std::vector<Variable> variables;
    std::vector<Correlation> correlations;
    Method method = Method::sobol;
    std::uint64_t seed = 0;
    formula::Type real = formula::Type::f64;
    bool for_budget = false;  ///< a sample gives the terms of the Sobol' indices, and not a value
    double max_seconds = 0;   ///< the request's time limit, or 0

    /// The outputs' names. A lone formula's name is empty.
    [[nodiscard]] std::vector<std::string> outputs() const {
        std::vector<std::string> names(steps.empty() ? 1 : 0);
        for (const formula::Step& step : steps) {
            if (step.is_scalar) names.push_back(step.name);
        }
        return names;
    }

    void serialize(auto& archive) {
        archive(formula, steps, variables, correlations, method, seed, real, for_budget, max_seconds);
    }
};

}  // namespace lockstep::montecarlo
