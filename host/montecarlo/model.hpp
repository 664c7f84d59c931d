#pragma once

#include "formula/evaluator.hpp"
#include "montecarlo/variables.hpp"

#include <span>

namespace lockstep::montecarlo {

/// A user's problem as one function on the unit cube, whose mean times `volume` is the answer.
class Model {
public:
    Model(std::string_view text, std::vector<Variable> variables, const std::vector<Correlation>& correlations,
          formula::Type real);

    [[nodiscard]] const formula::Formula& integrand() const { return integrand_; }
    [[nodiscard]] formula::Type real() const { return real_; }
    [[nodiscard]] std::uint32_t dimensions() const { return dimensions_; }
    /// The product of the finite intervals' lengths.
    [[nodiscard]] double volume() const { return volume_; }
    /// Whether the integrand is the user's formula alone, without the Jacobian of an infinite interval.
    [[nodiscard]] bool is_users_value() const { return jacobian_.empty(); }
    /// The least probability, above 0, of an outcome of a Bernoulli variable; infinite if there is none.
    [[nodiscard]] double rarest_outcome() const;
    [[nodiscard]] const std::vector<std::string>& unused() const { return unused_; }

    /// The serial reference: a formula of the model's variables at a point of the cube. Both must outlive it.
    class Evaluator {
    public:
        Evaluator(const Model& model, const formula::Formula& formula)
            : model_(model), formula_(formula), evaluator_(formula) {}

        double operator()(std::span<const double> point);

    private:
        const Model& model_;
        const formula::Formula& formula_;
        formula::Evaluator evaluator_;
        std::vector<formula::Value> arguments_;
    };

    /// The first dimension of one of a formula's parameters.
    [[nodiscard]] std::uint32_t dimension_of(const formula::Parameter& parameter) const {
        return first_dimensions_[parameter.variable];
    }

    /// "x = 0.25, z = [0.1, -2]".
    [[nodiscard]] std::string describe(std::span<const double> point) const;

private:
    std::string add_uniform(std::uint32_t length);
    void define(const std::string& name, std::string definition);
    std::vector<std::string> correlated_normals(const std::vector<Correlation>& correlations,
                                                const std::vector<std::string>& uniforms);
    std::string definition_of(const Variable& variable, const std::string& uniform, const std::string& normal);
    std::string map_interval(const Variable& variable, const std::string& uniform);

    std::vector<Variable> variables_;
    formula::Type real_;
    std::vector<formula::Variable> names_;         ///< the uniform numbers, and what is defined from them
    std::vector<std::uint32_t> first_dimensions_;  ///< for each of `names_`
    std::uint32_t dimensions_ = 0;
    double volume_ = 1;
    std::string jacobian_;
    formula::Formula integrand_;
    std::vector<std::string> unused_;
};

}  // namespace lockstep::montecarlo
