#include "montecarlo/derivatives.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/case_integration.hpp"
#include "montecarlo/estimate.hpp"
#include "montecarlo/families.hpp"
#include "montecarlo/hidden_step.hpp"
#include "montecarlo/scale.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::montecarlo {
namespace {

/// One row of a request, as a function of one of its constants.
class VariedRow {
public:
    VariedRow(const CompiledRequest& compiled, std::size_t row, const std::string& name)
        : compiled_(compiled), name_(name), constants_(compiled.sweep.constants(row)) {
        const std::vector<Variable> variables = compiled.declarations.bind(constants_).variables;
        const auto found = std::ranges::find(variables, name, &Variable::name);
        if (found == variables.end() || found->kind != Variable::Kind::constant || found->length != 0)
            throw input_error("only a constant has a derivative; name the number, as in s=0.2 'x~normal(0,s)' "
                              "[:derivative=s:]");
        constants_[name] = found->arguments[0];
    }

    [[nodiscard]] double value() const { return constants_.at(name_); }

    /// The bindings at these distances from the constant's value, for one kernel.
    [[nodiscard]] std::vector<Binding> at(std::span<const double> offsets) const {
        std::vector<Binding> bindings;
        Tabulator tabulator;
        for (const double offset : offsets) {
            Declarations::Constants moved = constants_;
            moved[name_] += offset;
            tabulator.add(bindings.emplace_back(compiled_.declarations.bind(moved, name_)));
        }
        for (Binding& binding : bindings) tabulator.fill(binding);
        return bindings;
    }

    [[nodiscard]] ModelDefinition definition(Binding binding) const {
        ModelDefinition definition = compiled_.model.definition();
        definition.binding = std::move(binding);
        return definition;
    }

    /// How fast each of a model's settings changes with the constant. Empty if that cannot move.
    [[nodiscard]] std::vector<double> rates_of_settings(const Model& model, std::size_t output) const {
        const std::vector<double> here = model.inputs().case_of(output).settings;
        const double size = value() != 0 ? std::abs(value()) : 1;
        for (const double step : {0x1p-12 * size, -0x1p-12 * size}) {
            try {
                std::vector<double> rates =
                    Inputs(model.definition(), at(std::array{step}).front()).case_of(output).settings;
                for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = (rates[i] - here[i]) / step;
                return rates;
            } catch (const InputError&) {
                continue;  // the constant is at the end of its range
            }
        }
        return {};
    }

    /// The model whose samples are derivatives.
    [[nodiscard]] Model pathwise_model() const { return pathwise_model(at(std::array{0.0}).front()); }
    [[nodiscard]] Model pathwise_model(Binding binding) const {
        ModelDefinition pathwise = definition(std::move(binding));
        pathwise.derivative = name_;
        return Model(std::move(pathwise));
    }

private:
    const CompiledRequest& compiled_;
    std::string name_;
    Declarations::Constants constants_;
};

std::string place_of(const CompiledRequest& compiled, std::size_t row, std::size_t output, const std::string& name) {
    const std::string place = compiled.place_of(row, output);
    return fmt::format("{}{}in the derivative by {}", place, place.empty() ? "" : ", ", io::printable(name));
}

[[noreturn]] void refuse_step() {
    throw input_error("the formula has a step at this very value, so the estimate has no derivative there; move the "
                      "constant to one side of it");
}

double rounding_of(const Model& model) {
    return model.real() == formula::Type::f32 ? 0x1p-24 : 0x1p-53;
}

/// A change of the constant that moves the nearest step over a few hundredths of the samples. It is infinite if no
/// step comes near, and nothing if the samples' own derivatives tell all.
std::optional<double> step_for(const VariedRow& row, const Model& model, std::size_t output,
                               const runtime::Progress& progress) {
    const std::optional<double> without_steps =
        model.inputs().hides_derivative() ? std::optional(HUGE_VAL) : std::nullopt;
    const auto nearness = formula::nearness_of_step(model.value_of(output), model.inputs().seeds());
    if (!nearness) return without_steps;
    const auto report = [&] { progress.report(0); };
    const std::vector<double> settings = with_scales(model, model.inputs().case_of(output)).settings;
    if (nearness->is_of_poles) {
        const std::vector<double> rates = row.rates_of_settings(model, output);
        if (rates.empty() || !jumps_at_a_pole(model, output, nearness->formula, settings, rates, report))
            return without_steps;
    }
    constexpr std::uint64_t trials = 256;
    Model::Evaluator evaluator(model, nearness->formula, report);
    evaluator.set(settings);
    std::vector<double> distances;
    for (std::uint64_t trial = 0; trial < trials; ++trial) {
        if (const double near = evaluator(point_at(model, {}, trial)); near > 0) distances.push_back(1 / near);
    }
    if (distances.empty()) return HUGE_VAL;
    std::ranges::sort(distances);
    if (std::ranges::count(distances, 0.0) > 1) refuse_step();  // one may be a float's chance
    // The spread of the distances is the scale on which the estimate bends, also where the step is far in a tail.
    const double middle = distances[distances.size() * 3 / 5] - distances[distances.size() * 2 / 5];
    const auto distinct = static_cast<std::size_t>(std::unique(distances.begin(), distances.end()) - distances.begin());
    if (middle > 0 && 2 * distinct > distances.size()) return middle / 8;
    if (distances.front() == 0) refuse_step();
    return std::max(distances.front(), middle * 0x1p-20) / 4;  // of a discrete value, which no step may be moved over
}

/// Whether no distribution or correlation changes much between the two.
bool is_near(const Binding& from, const Binding& to) {
    constexpr double share = 0.125;
    for (std::size_t i = 0; i < from.variables.size(); ++i) {
        const Variable &before = from.variables[i], &after = to.variables[i];
        if (before.kind == Variable::Kind::constant || !before.varies) continue;
        const InputEstimate one = estimate_of(before), other = estimate_of(after);
        if (one.standard_uncertainty == 0 && other.standard_uncertainty == 0) continue;
        if (std::abs(other.value - one.value) > share * one.standard_uncertainty ||
            std::abs(other.standard_uncertainty - one.standard_uncertainty) > share * one.standard_uncertainty)
            return false;
    }
    return std::ranges::equal(from.correlations, to.correlations, [](const Correlation& one, const Correlation& other) {
        return std::abs(other.coefficient - one.coefficient) <= share * (1 - std::abs(one.coefficient));
    });
}

/// Whether the formula and the distances to its jumps are nearly linear in the constant, over two steps to each side.
bool is_straight(const VariedRow& row, std::size_t output, double step, const runtime::Progress& progress) try {
    constexpr std::uint64_t trials = 64;
    const std::vector<Binding> bindings = row.at(std::array{-2 * step, 0.0, 2 * step});
    if (!is_near(bindings[1], bindings[0]) || !is_near(bindings[1], bindings[2])) return false;
    const Model model = row.pathwise_model(bindings[1]);
    if (!model.is_users_value()) return false;
    const auto at_trials = [&](const formula::Formula& formula) {
        std::vector<std::array<double, 3>> all(trials);
        Model::Evaluator evaluator(model, formula, [&] { progress.report(0); });
        for (std::size_t i = 0; i < bindings.size(); ++i) {
            evaluator.set(Inputs(model.definition(), bindings[i]).case_of(output).settings);
            for (std::uint64_t trial = 0; trial < trials; ++trial)
                all[trial].at(i) = evaluator(point_at(model, {}, trial));
        }
        return all;
    };
    const formula::Formula value = model.value_of(output);
    const auto nearness = formula::nearness_of_step(value, model.inputs().seeds());
    const auto values = at_trials(value), nears = nearness ? at_trials(nearness->formula) : decltype(values)(trials);
    const double noise = 256 * rounding_of(model);
    std::array<std::uint64_t, 2> moved{}, bent{};  // the trials' values, and their distances
    for (std::uint64_t trial = 0; trial < trials; ++trial) {
        const auto [below, here, above] = values[trial];
        const auto [near_below, near, near_above] = nears[trial];
        if (!std::isfinite(below + above)) return false;
        if (4 * step * near > 1) continue;  // this sample may jump
        if (below != here || above != here) ++moved[0];
        if (!(std::abs(below + above - 2 * here) <= std::abs(above - below) / 16 + noise * std::abs(here))) ++bent[0];
        if (near == 0) continue;
        ++moved[1];
        if (!(std::abs(1 / near_below + 1 / near_above - 2 / near) <= step / 8 + noise / near)) ++bent[1];
    }
    // Some may have met a kink, or another jump. A bend in the constant would show in most.
    return 2 * bent[0] <= moved[0] && 4 * bent[1] <= moved[1];
} catch (const InputError&) {
    return false;  // the constant cannot move so far
}

/// A power of two up to `largest`. It is small beside the constant, unless that merely lies near 0, as a rate may.
double first_step(const VariedRow& row, std::size_t output, double largest, const runtime::Progress& progress) {
    const double size = std::abs(row.value()), widest = std::isinf(largest) ? 0x1p-5 : largest;
    double step = std::ldexp(1, std::ilogb(size != 0 ? std::min(largest, size / 32) : widest));
    while (2 * step <= widest) {
        const double wider = std::min(8 * step, std::ldexp(1, std::ilogb(widest)));
        if (!(wider > step) || !is_straight(row, output, wider, progress)) break;
        step = wider;
    }
    return step;
}

/// Central differences over one step and over two, which Richardson's extrapolation joins.
class Differences {
public:
    struct Slope {
        Derivative derivative;
        double bias = 0;  ///< by how much the two steps disagree, or 0 if that is within the sampling error
    };

    /// Halves the step from `largest` until the model allows it, and changes little over it.
    Differences(const VariedRow& row, double largest) : step_(largest), size_(std::abs(row.value())) {
        constexpr int most_halvings = 30;
        for (int halvings = 0; !model_; ++halvings) {
            try {
                if (!prepare(row) && halvings >= most_halvings) throw input_error("a distribution jumps with it");
            } catch (const InputError& error) {
                if (halvings >= most_halvings || step_ < 0x1p-30 * size_)
                    throw_at("the constant cannot move to both sides", error);
            }
            if (!model_) step_ /= 2;
        }
        if (step_ < 8 * rounding_of(model()) * size_)
            throw input_error("the formula's steps are too close for the constant's precision; make its deviation the "
                              "constant");
    }

    [[nodiscard]] const Model& model() const { return model_.value(); }

    Slope of(std::size_t output, bool meets_step, std::uint64_t samples, Accumulator& accumulator,
             const runtime::Progress& progress) const {
        const std::uint64_t count = replicates_for(Method::sobol, samples), length = replicate_length(samples);
        const Case scaled = with_scales(model(), model().inputs().case_of(output));
        std::array<std::vector<MomentTree>, 4> trees;
        Moments values;
        for (std::size_t i = 0; i < trees.size(); ++i) {
            Case moved = inputs_[i].case_of(output);
            for (const Inputs::Unbounded& each : inputs_[i].unbounded())
                moved.settings[each.scale] = scaled.settings[each.scale];
            trees.at(i).resize(count);
            accumulator.accumulate(accumulator.start(moved, count), 0, length, trees.at(i), {},
                                   [&, drawn = 0.0](std::uint64_t more) mutable {
                                       drawn += static_cast<double>(more) / static_cast<double>(count * length);
                                       progress.step(i, trees.size()).report(drawn);
                                       return true;
                                   });
            for (const MomentTree& tree : trees.at(i)) values = values.merged(tree.total());
        }
        Moments slopes, bias;
        for (std::size_t replicate = 0; replicate < count; ++replicate) {
            const auto mean = [&](std::size_t i) { return volumes_[i] * trees.at(i)[replicate].total().mean; };
            const double narrow = (mean(2) - mean(1)) / (2 * step_), wide = (mean(3) - mean(0)) / (4 * step_);
            slopes = slopes.merged({1, narrow + (narrow - wide) / 3});
            bias = bias.merged({1, (narrow - wide) / 3});
        }
        // However well the replicates agree, the step might have swept over one more sample.
        const double range =
            values.maximum > values.minimum ? values.maximum - values.minimum : std::max(1.0, std::abs(values.mean));
        // Without a jump, that sample changes little over a step.
        const double change =
            meets_step || has_steps(model().alone(output)) || slopes.squares == 0 ? range : range / 32;
        const double unseen = change / static_cast<double>(count * length);
        const double rounded =
            rounding_of(model()) * (scaled.volume * std::abs(values.mean) + size_ * std::abs(slopes.mean));
        const auto error_of = [&](const Moments& all) {
            return std::sqrt(all.variance() / static_cast<double>(count));
        };
        const double least = (scaled.volume * unseen + rounded) / step_, error = error_of(slopes);
        const bool disagree = std::abs(bias.mean) > std::max({3 * error_of(bias), error / 2, least / 2});
        return {{.estimate = slopes.mean,
                 .standard_error = std::max(std::sqrt(error * error + bias.mean * bias.mean), least),
                 .step = step_},
                disagree ? std::abs(bias.mean) : 0};
    }

private:
    bool prepare(const VariedRow& row) {
        const std::vector<Binding> bindings = row.at(std::array{-2 * step_, -step_, step_, 2 * step_, 0.0});
        if (!is_near(bindings[4], bindings[0]) || !is_near(bindings[4], bindings[3])) return false;
        ModelDefinition definition = row.definition(bindings[4]);
        definition.method = Method::sobol;
        inputs_.clear();
        volumes_.clear();
        for (const Binding& binding : std::span(bindings).first(4))
            volumes_.push_back(inputs_.emplace_back(definition, binding).case_of(0).volume);
        model_.emplace(std::move(definition));
        return true;
    }

    double step_, size_;
    std::optional<Model> model_;
    std::vector<Inputs> inputs_;  ///< at -2, -1, 1 and 2 steps
    std::vector<double> volumes_;
};

/// Where the two steps disagree, the estimate bends, or it jumps nearby because many samples have one value. A shorter
/// step tells which: the disagreement of a bend shrinks with it, and that of a jump grows until the step is clear of
/// it.
Derivative by_differences(const VariedRow& row, std::size_t output, double largest, std::uint64_t samples,
                          const runtime::Execution& execution, JobRecord& record, const runtime::Progress& progress) {
    constexpr int most_rounds = 8;
    double step = first_step(row, output, largest, progress);
    double bias = 0;
    for (int round = 0; round < most_rounds; ++round) {
        const Differences differences(row, step);
        Accumulator accumulator(differences.model(), execution, record);
        const Differences::Slope found =
            differences.of(output, std::isfinite(largest), samples, accumulator,
                           progress.part(1 - std::ldexp(1, -round), 1 - std::ldexp(0.5, -round)));
        if (3 * found.bias <= std::exchange(bias, found.bias)) return found.derivative;
        step = found.derivative.step / (round == 0 ? 2 : 4);
    }
    refuse_step();
}

Derivative pathwise(const Request& request, const Model& model, std::size_t output, Accumulator& accumulator,
                    const runtime::Progress& progress, std::vector<std::string>& warnings) {
    const formula::Node& last = model.alone(output).nodes.back();
    if (last.operation == formula::Operation::constant && last.value.bits == 0) return {};
    const Result found =
        integrate_case(request, model, with_scales(model, model.inputs().case_of(output)), accumulator, progress);
    if (found.stop == Result::Stop::cancelled) throw Cancelled();
    warnings = found.report.warnings;
    return {.estimate = found.estimate, .standard_error = found.standard_error};
}

}  // namespace

void check_derivatives(const CompiledRequest& compiled) {
    for (const std::string& name : compiled.request.derivatives) {
        at_place("in the derivative by " + io::printable(name), [&] {
            if (std::ranges::count(compiled.request.derivatives, name) > 1)
                throw input_error("it is given twice; drop one");
            return VariedRow(compiled, 0, name).pathwise_model();
        });
    }
}

void add_derivatives(const CompiledRequest& compiled, std::size_t number, const runtime::Execution& execution,
                     JobRecord& record, const runtime::Progress& progress, Row& row) {
    const std::vector<std::string>& names = compiled.request.derivatives;
    const std::uint64_t samples = row.outputs[0].samples;
    for (std::size_t turn = 0; const std::string& name : names) {
        const VariedRow varied(compiled, number, name);
        const Model model = varied.pathwise_model();
        for (std::size_t output = 0; output < row.outputs.size(); ++output) {
            const runtime::Progress part = progress.step(turn++, names.size() * row.outputs.size());
            std::vector<std::string> warnings;
            Derivative found = at_place(place_of(compiled, number, output, name), [&] {
                if (const auto largest = step_for(varied, model, output, part))
                    return by_differences(varied, output, *largest, samples, execution, record, part);
                Accumulator accumulator(model, execution, record);
                return pathwise({.method = compiled.request.method, .samples = samples, .quantiles = {}}, model, output,
                                accumulator, part, warnings);
            });
            found.name = name;
            row.outputs[output].derivatives.push_back(found);
            for (const std::string& warning : warnings)
                row.outputs[output].report.warnings.push_back(
                    fmt::format("in the derivative by {}: {}", name, warning));
        }
    }
}

}  // namespace lockstep::montecarlo
