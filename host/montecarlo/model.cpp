#include "montecarlo/model.hpp"

#include "formula/lexer.hpp"
#include "io/error.hpp"
#include "montecarlo/normal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace lockstep::montecarlo {

std::string output_text(const ModelDefinition& definition, std::size_t output) {
    return definition.steps.empty() ? definition.formula : definition.outputs()[output];
}

formula::Options formula_options(const ModelDefinition& definition) {
    return {.real = definition.real,
            .result = definition.real,
            .for_unknown_names =
                definition.steps.empty() ? "" : "declare it as a constant or an input, or define it further up",
            .steps = definition.steps,
            .on_lost_integer = formula::Options::OnLostInteger::give_nan};
}

Model::Model(ModelDefinition definition)
    : definition_(std::move(definition)), inputs_(definition_, definition_.binding) {
    constexpr std::uint32_t many_dimensions = 2000;
    const auto integrand_of = [&](const std::string& text) {
        return definition_.derivative.empty() ? compiled(text) : formula::derivative(compiled(text), inputs_.seeds());
    };
    const std::vector<std::string> outputs = definition_.outputs();
    if (outputs.size() == 1) {
        integrand_ = integrand_of(output_text(definition_, 0));
    } else {
        integrand_ = integrand_of(fmt::format("choose(int64({}), {})", inputs_.selector(), fmt::join(outputs, ", ")));
        for (const std::string& output : outputs) outputs_.push_back(integrand_of(output));
    }
    is_path_ = !inputs_.splits().empty() || inputs_.dimensions() > many_dimensions ||
               (integrand_.has(formula::Operation::loop) && integrand_.has(formula::Operation::gather));
    find_unused();
}

formula::Formula Model::value_of(std::size_t output) const {
    return compiled(output_text(definition_, output));
}

formula::Formula Model::compiled(const std::string& text) const {
    formula::Options options = formula_options(definition_);
    options.factor = inputs_.factor();
    return formula::compile(text, inputs_.names(), options);
}

std::uint32_t Model::computed_length(const formula::Node& vector) const {
    const bool is_stored = vector.operation == formula::Operation::parameter &&
                           inputs_.names()[integrand_.parameters[vector.value.bits].variable].is_stored;
    return is_stored ? 0 : vector.length;
}

void Model::check_patience(double seconds) const {
    constexpr double least = 3;
    if (!is_timed() || seconds < std::max(least, definition_.max_seconds)) return;
    throw input_error("a few samples took more than {:.0f} s, so a loop in the formula may never end; check its "
                      "condition, or allow more [:max-seconds:]",
                      std::floor(seconds));
}

void Model::find_unused() {
    std::set<std::string_view> words;
    const auto add_words = [&](std::string_view text) {
        for (const formula::Token& token : formula::tokenize(text)) words.insert(token.text);
    };
    add_words(definition_.formula);
    for (const formula::Step& step : definition_.steps) add_words(step.text);
    for (const Variable& variable : definition_.binding.variables) {
        if (variable.used_by_another || words.contains(variable.name)) continue;
        if (variable.kind == Variable::Kind::interval && !std::isfinite(variable.arguments[1] - variable.arguments[0]))
            throw input_error("the formula does not use {}, so its integral over an infinite interval diverges",
                              variable.name);
        unused_.push_back(variable.name);
    }
}

Model::Evaluator::Evaluator(const Model& model, const formula::Formula& formula, std::function<void()> now_and_then)
    : model_(model), formula_(formula), evaluator_(formula, std::move(now_and_then)),
      quantile_(normal_formulas(model.real()).quantile), radius_(normal_formulas(model.real()).radius),
      cosine_(normal_formulas(model.real()).cosine), sine_(normal_formulas(model.real()).sine),
      increments_(model.inputs_.splits().size()) {
    for (const formula::Parameter& parameter : formula.parameters)
        arguments_.resize(arguments_.size() + std::max(1U, parameter.length));
    const std::vector<double> table = model.inputs_.table();
    fill(Inputs::Source::Kind::table, std::span(table).subspan(model.inputs_.data_offset()));
    set(model.inputs_.case_of(0).settings);
}

void Model::Evaluator::set(std::span<const double> settings) {
    if (!settings.empty()) fill(Inputs::Source::Kind::settings, settings);
}

void Model::Evaluator::fill(Inputs::Source::Kind kind, std::span<const double> numbers) {
    const bool single = model_.real() == formula::Type::f32;
    for (std::size_t place = 0; const formula::Parameter& parameter : formula_.parameters) {
        const Inputs::Source source = model_.inputs_.source_of(parameter);
        const std::uint32_t length = std::max(1U, parameter.length);
        for (std::uint32_t i = 0; source.kind == kind && i < length; ++i) {
            const double number = numbers[source.first + i];
            arguments_[place + i] =
                single ? formula::Value::of(static_cast<float>(number)) : formula::Value::of(number);
        }
        place += length;
    }
}

template <class Real>
void Model::Evaluator::build_bridges(std::span<const double> point) {
    const auto at = [&](formula::Evaluator& function, std::size_t dimension) {
        const formula::Value u = formula::Value::of(static_cast<Real>(point[dimension]));
        return function({&u, 1}).as<Real>();
    };
    const auto normal = [&, coarse = model_.inputs_.coarse_splits()](std::size_t dimension) {
        if (dimension < coarse) return at(quantile_, dimension);
        return (dimension - coarse) % 2 == 0 ? at(radius_, dimension) * at(cosine_, dimension + 1)
                                             : at(radius_, dimension - 1) * at(sine_, dimension);
    };
    for (std::size_t dimension = 0; const Inputs::Split& split : model_.inputs_.splits()) {
        const Real sum = split.left == split.right ? 0 : static_cast<Real>(increments_[split.left]);
        const Real part = static_cast<Real>(split.share) * sum + static_cast<Real>(split.sd) * normal(dimension++);
        increments_[split.right] = static_cast<double>(sum - part);
        increments_[split.left] = static_cast<double>(part);
    }
    fill(Inputs::Source::Kind::bridge, increments_);
}

double Model::Evaluator::operator()(std::span<const double> point) {
    const bool single = model_.real() == formula::Type::f32;
    fill(Inputs::Source::Kind::point, point);
    if (!increments_.empty()) single ? build_bridges<float>(point) : build_bridges<double>(point);
    const formula::Value value = evaluator_(arguments_);
    return formula::Number{formula_.type(), value}.real();
}

std::string Model::describe(std::span<const double> point, std::span<const double> settings) const {
    constexpr std::uint32_t most_elements = 12;
    const auto value_of = [&](const std::string& text) {
        const formula::Formula variable = formula::compile(text, inputs_.names(), {.real = real(), .result = real()});
        Evaluator evaluator(*this, variable);
        evaluator.set(settings);
        return evaluator(point);
    };
    std::vector<std::string> parts;
    for (const Variable& variable : definition_.binding.variables) {
        if (variable.kind == Variable::Kind::constant) continue;
        std::vector<double> elements;
        for (std::uint32_t i = 0; i < std::min(variable.length, most_elements); ++i)
            elements.push_back(value_of(fmt::format("{}[{}]", variable.name, i)));
        parts.push_back(variable.length == 0 ? fmt::format("{} = {}", variable.name, value_of(variable.name))
                                             : fmt::format("{} = [{}{}]", variable.name, fmt::join(elements, ", "),
                                                           variable.length > most_elements ? ", ..." : ""));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace lockstep::montecarlo
