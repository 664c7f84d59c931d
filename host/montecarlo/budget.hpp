#pragma once
// Sobol' indices, by the estimators (b) and (f) of Saltelli, Annoni, Azzini, Campolongo, Ratto and Tarantola, "Variance
// based sensitivity analysis of model output", Comput. Phys. Commun. 181(2), 2010.
//
// A sample is two points, with the standardised values a and b. With c the value at the first point after a group's
// coordinates are taken from the second, its columns are a, b, and for each group b (c - a) and (c - a)^2.

#include "montecarlo/accumulator.hpp"
#include "montecarlo/request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// The definition of the model whose samples give those columns. The samples always come from Sobol's points.
ModelDefinition budget_definition(ModelDefinition definition, bool per_element);

/// Adds the budget to a case's result, whose mean and sd it needs. `model` is made from `budget_definition`.
void add_budget(const Request& request, const Model& model, Case chosen, Accumulator& accumulator,
                const runtime::Progress& progress, Result& result);

}  // namespace lockstep::montecarlo
