#pragma once

#include "formula/evaluator.hpp"
#include "montecarlo/inputs.hpp"

#include <span>

namespace lockstep::montecarlo {

/// A chunk is this many consecutive samples, which one lane sums in order. That fixes the result whatever the launches
/// are.
inline constexpr std::uint32_t chunk_length = 1024;

/// A user's problem as one function on the unit cube, whose mean times a case's `volume` is the answer.
class Model {
public:
    explicit Model(Problem problem);

    [[nodiscard]] const Problem& problem() const { return problem_; }
    [[nodiscard]] const Inputs& inputs() const { return inputs_; }
    /// Gives the output that the settings choose.
    [[nodiscard]] const formula::Formula& integrand() const { return integrand_; }
    /// What the integrand would be if there were no other output.
    [[nodiscard]] const formula::Formula& alone(std::size_t output) const {
        return outputs_.empty() ? integrand_ : outputs_[output];
    }
    [[nodiscard]] formula::Type real() const { return problem_.real; }
    /// Of a sample's point. For a budget that is two points of the integrand's.
    [[nodiscard]] std::uint32_t dimensions() const { return (problem_.for_budget ? 2 : 1) * inputs_.dimensions(); }
    /// The groups of inputs whose indices a sample serves.
    [[nodiscard]] std::uint32_t groups() const {
        return problem_.for_budget ? static_cast<std::uint32_t>(inputs_.groups().size()) : 0;
    }
    /// The numbers that a sample gives.
    [[nodiscard]] std::uint32_t columns() const { return problem_.for_budget ? 2 + 2 * groups() : 1; }
    /// The length of its chunks. A budget or a path is run for few samples, and long chunks would leave lanes idle.
    [[nodiscard]] std::uint32_t stride() const { return is_path_ ? 32 : problem_.for_budget ? 128 : chunk_length; }
    /// Whether the integrand is the user's formula alone, without the Jacobian of an infinite interval.
    [[nodiscard]] bool is_users_value() const { return inputs_.jacobian().empty(); }
    [[nodiscard]] const std::vector<std::string>& unused() const { return unused_; }

    /// Whether it has a loop, and a time limit that must also stop an endless one.
    [[nodiscard]] bool is_timed() const { return problem_.max_seconds > 0 && integrand_.has(formula::Operation::loop); }
    /// Throws InputError if a timed model has spent too long on one batch of samples.
    void check_patience(double seconds) const;

    /// The serial reference: a formula of the model's variables at a point of the cube. Both must outlive it.
    class Evaluator {
    public:
        /// `now_and_then` is called while the formula's loops run.
        Evaluator(const Model& model, const formula::Formula& formula, std::function<void()> now_and_then = {});

        /// It starts with the settings of the problem's first output, and stays as it is for none.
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

    /// "x = 0.25, z = [0.1, -2]".
    [[nodiscard]] std::string describe(std::span<const double> point, std::span<const double> settings) const;

private:
    [[nodiscard]] formula::Formula compiled(const std::string& text) const;
    void find_unused();

    Problem problem_;
    Inputs inputs_;
    formula::Formula integrand_;
    std::vector<formula::Formula> outputs_;  ///< if there are several
    std::vector<std::string> unused_;
    bool is_path_ = false;  ///< it has a bridge, or a loop and a varying index
};

}  // namespace lockstep::montecarlo
