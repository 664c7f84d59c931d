#pragma once

#include "formula/evaluator.hpp"
#include "montecarlo/inputs.hpp"

#include <span>

namespace lockstep::montecarlo {

/// A chunk is this many consecutive samples, which one lane sums in order. That fixes the result whatever the launches
/// are.
inline constexpr std::uint32_t chunk_length = 1024;

/// The text of the formula that gives an output, and the options with which to compile it.
std::string output_text(const ModelDefinition& definition, std::size_t output);
formula::Options formula_options(const ModelDefinition& definition);

/// A user's formulas and variables as one function on the unit cube, whose mean times a case's `volume` is the answer.
class Model {
public:
    explicit Model(ModelDefinition definition);

    [[nodiscard]] const ModelDefinition& definition() const { return definition_; }
    [[nodiscard]] const Inputs& inputs() const { return inputs_; }
    /// The formula that gives the output which a case's settings choose.
    [[nodiscard]] const formula::Formula& integrand() const { return integrand_; }
    /// What the integrand would be if there were no other output.
    [[nodiscard]] const formula::Formula& alone(std::size_t output) const {
        return outputs_.empty() ? integrand_ : outputs_[output];
    }
    /// An output's value, also in a model of its derivative.
    [[nodiscard]] formula::Formula value_of(std::size_t output) const;
    [[nodiscard]] formula::Type real() const { return definition_.real; }
    /// The elements that a sample computes for a node of the integrand: none for a vector that lies in memory.
    [[nodiscard]] std::uint32_t computed_length(const formula::Node& vector) const;
    /// The dimensions of a sample's point. A budget's sample is two of the integrand's points.
    [[nodiscard]] std::uint32_t dimensions() const { return (definition_.for_budget ? 2 : 1) * inputs_.dimensions(); }
    /// The groups of inputs whose indices a sample serves.
    [[nodiscard]] std::uint32_t groups() const {
        return definition_.for_budget ? static_cast<std::uint32_t>(inputs_.groups().size()) : 0;
    }
    /// The numbers that a sample gives.
    [[nodiscard]] std::uint32_t columns() const { return definition_.for_budget ? 2 + 2 * groups() : 1; }
    /// The length of the model's chunks. A budget or a path is run for few samples, and long chunks would leave lanes
    /// idle. So is a model of thousands of dimensions.
    [[nodiscard]] std::uint32_t stride() const { return is_path_ ? 32 : definition_.for_budget ? 128 : chunk_length; }
    /// Whether the integrand is the user's formula alone, without the Jacobian of an infinite interval.
    [[nodiscard]] bool is_users_value() const { return inputs_.unbounded().empty(); }
    [[nodiscard]] const std::vector<std::string>& unused() const { return unused_; }

    /// Whether the integrand has a loop, and a time limit that must also stop an endless one.
    [[nodiscard]] bool is_timed() const {
        return definition_.max_seconds > 0 && integrand_.has(formula::Operation::loop);
    }
    /// Throws InputError if a timed model has spent too long on one batch of samples.
    void check_patience(double seconds) const;

    /// The serial reference: a formula of the model's variables at a point of the cube. Both must outlive it.
    class Evaluator {
    public:
        /// `now_and_then` is called while the formula's loops run.
        Evaluator(const Model& model, const formula::Formula& formula, std::function<void()> now_and_then = {});

        /// Takes a case's settings, unless they are empty. An evaluator starts with those of the model's first output.
        void set(std::span<const double> settings);
        double operator()(std::span<const double> point);

    private:
        void fill(Inputs::Source::Kind kind, std::span<const double> numbers);
        template <class Real>
        void build_bridges(std::span<const double> point);

        const Model& model_;
        const formula::Formula& formula_;
        formula::Evaluator evaluator_, quantile_, radius_, cosine_, sine_;
        std::vector<formula::Value> arguments_;
        std::vector<double> increments_;
    };

    /// The variables' values at a point: "x = 0.25, z = [0.1, -2]".
    [[nodiscard]] std::string describe(std::span<const double> point, std::span<const double> settings) const;

private:
    [[nodiscard]] formula::Formula compiled(const std::string& text) const;
    void find_unused();

    ModelDefinition definition_;
    Inputs inputs_;
    formula::Formula integrand_;
    std::vector<formula::Formula> outputs_;  ///< a formula for each output, if there are several
    std::vector<std::string> unused_;
    bool is_path_ = false;  ///< the model has a bridge, very many dimensions, or a loop and a varying index
};

}  // namespace lockstep::montecarlo
