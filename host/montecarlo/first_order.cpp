#include "montecarlo/first_order.hpp"

#include "montecarlo/copula.hpp"
#include "montecarlo/families.hpp"
#include "montecarlo/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace lockstep::montecarlo {
namespace {

using formula::Type;
using formula::Value;

/// For each variable, a number for each of its elements; none for a constant.
using PerElement = std::vector<std::vector<double>>;

double square(double x) {
    return x * x;
}

/// A model's outputs and their slopes at the estimates of its inputs, in doubles.
class Linearisation {
public:
    Linearisation(const ModelDefinition& definition, const Binding& binding, const runtime::Progress& progress)
        : definition_(definition), binding_(binding), progress_(progress) {
        for (const Variable& variable : binding.variables) {
            const bool is_constant = variable.kind == Variable::Kind::constant;
            estimates_.push_back(is_constant ? InputEstimate() : estimate_of(variable));
            names_.push_back({.name = variable.name, .length = variable.length, .is_stored = is_constant});
            if (is_constant && variable.length == 0) names_.back().constant = Value::of(variable.arguments[0]);
            if (!is_constant) seeds_[names_.size() - 1] = names_.size() - 1 + binding.variables.size();
        }
    }

    [[nodiscard]] const std::vector<InputEstimate>& estimates() const { return estimates_; }

    /// An output's value, and its partial derivatives.
    [[nodiscard]] std::pair<double, PerElement> of(std::size_t output) const {
        formula::Options options = formula_options(definition_);
        options.result = options.real = Type::f64;
        const formula::Formula value = formula::compile(output_text(definition_, output), names_, options);
        const formula::Formula slope = formula::derivative(value, seeds_);
        const auto waits = [&] { progress_.report(0); };

        PerElement slopes(names_.size());
        for (const auto& [variable, seed] : seeds_) slopes[variable].resize(std::max(1U, names_[variable].length));
        std::vector<Value> arguments = arguments_for(slope);
        formula::Evaluator evaluator(slope, waits);
        for (std::size_t place = 0; const formula::Parameter& parameter : slope.parameters) {
            for (std::uint32_t i = 0; i < std::max(1U, parameter.length); ++i, ++place) {
                if (parameter.variable < names_.size()) continue;
                arguments[place] = Value::of(1.0);
                slopes[parameter.variable - names_.size()][i] = evaluator(arguments).as<double>() + 0.0;
                arguments[place] = {};
                waits();
            }
        }
        return {formula::Evaluator(value, waits)(arguments_for(value)).as<double>(), std::move(slopes)};
    }

private:
    /// With all tangents 0.
    [[nodiscard]] std::vector<Value> arguments_for(const formula::Formula& formula) const {
        std::vector<Value> arguments;
        for (const auto& [variable, type, indices, length] : formula.parameters) {
            for (std::uint32_t i = 0; i < std::max(1U, length); ++i) {
                arguments.push_back(Value::of(variable >= names_.size()   ? 0.0
                                              : seeds_.contains(variable) ? estimates_[variable].value
                                                                          : binding_.variables[variable].arguments[i]));
            }
        }
        return arguments;
    }

    const ModelDefinition& definition_;
    const Binding& binding_;
    const runtime::Progress& progress_;
    std::vector<InputEstimate> estimates_;  ///< for each variable, like the names
    std::vector<formula::Variable> names_;
    formula::Seeds seeds_;
};

/// The part of two outputs' covariance that the inputs' correlations cause. Each output is given as its signed
/// contributions. GUM 5.2.2 and F.1.2.3.
double cross_terms(const Binding& binding, const PerElement& one, const PerElement& other) {
    double sum = 0;
    for (const Correlation& pair : binding.correlations)
        sum += pair.coefficient *
               (one[pair.first][0] * other[pair.second][0] + one[pair.second][0] * other[pair.first][0]);
    return sum;
}

double covariance_of(const Binding& binding, const PerElement& one, const PerElement& other) {
    double sum = 0;
    for (std::size_t i = 0; i < one.size(); ++i)
        sum += std::inner_product(one[i].begin(), one[i].end(), other[i].begin(), 0.0);
    return sum + cross_terms(binding, one, other);
}

/// Welch and Satterthwaite's formula (GUM G.4.1) holds for independent estimates of variances. Correlated inputs with
/// equal degrees of freedom come from one series of readings, and are one term: Willink, "A generalization of the
/// Welch-Satterthwaite formula for use with correlated uncertainty components", Metrologia 44(5), 2007. Each input has
/// half of its covariances, which is how the variance follows its own to first order.
double effective_freedom(Binding binding, const std::vector<InputEstimate>& estimates, const PerElement& parts,
                         double variance) {
    if (!(variance > 0 && std::isfinite(variance))) return HUGE_VAL;
    std::erase_if(binding.correlations, [](const Correlation& pair) { return pair.coefficient == 0; });
    const std::vector<std::size_t> groups = correlated_groups(binding);
    std::map<std::tuple<double, std::size_t, std::size_t>, double> terms;  // by degrees of freedom, group and element
    const auto add = [&](std::size_t variable, std::size_t element, double part) {
        terms[{estimates[variable].degrees_of_freedom, groups[variable], element}] += part / variance;
    };
    for (std::size_t i = 0; i < parts.size(); ++i)
        for (std::size_t element = 0; element < parts[i].size(); ++element) add(i, element, square(parts[i][element]));
    for (const Correlation& pair : binding.correlations) {
        for (const std::size_t variable : {pair.first, pair.second})
            add(variable, 0, pair.coefficient * parts[pair.first][0] * parts[pair.second][0]);
    }
    double sum = 0;
    for (const auto& [key, share] : terms) sum += square(share) / std::get<0>(key);
    return 1 / sum;
}

std::vector<FirstOrder::Input> inputs_of(const Binding& binding, const std::vector<InputEstimate>& estimates,
                                         const PerElement& slopes, bool per_element) {
    std::vector<FirstOrder::Input> inputs;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
        const Variable& variable = binding.variables[i];
        const InputEstimate& estimate = estimates[i];
        const auto add = [&](std::string name, double slope) {
            inputs.push_back({std::move(name), estimate.value, estimate.standard_uncertainty,
                              estimate.degrees_of_freedom, slope, std::abs(slope) * estimate.standard_uncertainty});
        };
        if (slopes[i].empty()) continue;
        if (variable.length == 0)
            add(variable.name, slopes[i][0]);
        else if (!per_element)
            add(variable.name,
                std::sqrt(std::inner_product(slopes[i].begin(), slopes[i].end(), slopes[i].begin(), 0.0)));
        for (std::uint32_t element = 0; per_element && element < variable.length; ++element)
            add(fmt::format("{}[{}]", variable.name, element), slopes[i][element]);
    }
    return inputs;
}

/// As in the GUM's G.4.1 and H.1, the degrees of freedom are rounded down to a whole number.
void expand(FirstOrder& budget, double probability) {
    constexpr double fewest = 0.1, rounding = 1e-9;
    const double freedom = budget.degrees_of_freedom * (1 + rounding);
    budget.coverage_factor =
        coverage_factor(freedom < 1 ? std::max(freedom, fewest) : std::floor(freedom), probability);
    budget.expanded_uncertainty = budget.coverage_factor * budget.standard_uncertainty;
}

void validate(FirstOrder& budget, const Request& request, const Coverage& coverage, Result& result) {
    // Heavy tails, as of a t with two degrees of freedom, make an sd so large that its tolerance would pass anything.
    const double sd = result.distribution.sd, own = budget.standard_uncertainty;
    budget.tolerance = numerical_tolerance(own > 0 && 2 * own < sd ? own : sd, request.digits_or_standard());
    budget.distances = {std::abs(budget.value - budget.expanded_uncertainty - coverage.equal_tails[0]),
                        std::abs(budget.value + budget.expanded_uncertainty - coverage.equal_tails[1])};
    const auto holds = [&](double errors) {
        return budget.distances[0] + errors * coverage.errors.equal_tails[0] <= budget.tolerance &&
               budget.distances[1] + errors * coverage.errors.equal_tails[1] <= budget.tolerance;
    };
    budget.validated = holds(0);
    if (!std::isfinite(budget.value + budget.expanded_uncertainty))
        result.report.warnings.emplace_back("the model or a sensitivity is not finite at the inputs' estimates, so "
                                            "there is no first-order budget; report the Monte Carlo result");
    else if (holds(2) != holds(-2))
        result.report.warnings.emplace_back(
            "whether Monte Carlo validates the first-order budget is within the sampling error; use more samples");
}

}  // namespace

void add_first_order(const CompiledRequest& compiled, std::size_t number, const runtime::Progress& progress, Row& row) {
    const Request& request = compiled.request;
    const Binding binding = compiled.declarations.bind(compiled.sweep.constants(number));
    const Linearisation model(compiled.model.definition(), binding, progress);
    std::vector<FirstOrder> budgets;
    std::vector<PerElement> contributions;
    for (std::size_t output = 0; output < row.outputs.size(); ++output) {
        const auto [value, slopes] = model.of(output);
        PerElement& parts = contributions.emplace_back(slopes);
        for (std::size_t i = 0; i < parts.size(); ++i)
            for (double& part : parts[i]) part *= model.estimates()[i].standard_uncertainty;
        const double variance = std::max(covariance_of(binding, parts, parts), 0.0);
        FirstOrder& budget = budgets.emplace_back(
            FirstOrder{.value = value,
                       .standard_uncertainty = std::sqrt(variance),
                       .degrees_of_freedom = effective_freedom(binding, model.estimates(), parts, variance),
                       .inputs = inputs_of(binding, model.estimates(), slopes, request.per_element)});
        budget.covariance = cross_terms(binding, parts, parts);
        expand(budget, request.coverage.value());
    }
    for (std::size_t i = 0; i < budgets.size(); ++i) {
        for (std::size_t j = 0; budgets.size() > 1 && j < budgets.size(); ++j) {
            const double scale = budgets[i].standard_uncertainty * budgets[j].standard_uncertainty;
            const double ratio = covariance_of(binding, contributions[i], contributions[j]) / scale;
            budgets[i].correlation.push_back(i == j && scale > 0 ? 1 : std::clamp(ratio, -1.0, 1.0));
        }
        Result& result = row.outputs[i];
        validate(budgets[i], request, result.coverage.value(), result);
        result.first_order = budgets[i];
    }
}

}  // namespace lockstep::montecarlo
