#pragma once

#include "formula/derivative.hpp"
#include "montecarlo/model_definition.hpp"

namespace lockstep::montecarlo {

/// The numbers that a model is run with, for one output in one row of a sweep. Cases differ only in numbers, so one
/// kernel serves them all.
struct Case {
    /// How finely the real type resolves a variable that lies away from 0.
    struct Resolution {
        std::string variable;
        double step, width;                  ///< the spacing of the reals there, and the variable's range
        std::optional<std::uint32_t> scale;  ///< for a half line: the setting that is its width
    };

    /// What the kernel reads in place of literals: the numbers that a sweep changes, the scales of infinite intervals
    /// and the output's number. For a budget the first two are the value's mean and the reciprocal of its sd.
    std::vector<double> settings;
    double volume = 1;  ///< the product of the finite intervals' lengths
    /// The least probability, above 0, of an outcome of a counting variable; infinite if there is none.
    double rarest_outcome = 0;
    std::size_t output = 0;
    std::vector<Resolution> resolutions;
    std::optional<Cutoff> cutoff;

    /// A variable's rounding step as a share of its range.
    [[nodiscard]] double coarseness(const Resolution& resolution) const {
        return resolution.step / (resolution.scale ? settings[*resolution.scale] : resolution.width);
    }
};

/// A model's variables as definitions in the formula language, from the coordinates of a point of the unit cube.
class Inputs {
public:
    /// Where a name that has no definition gets its elements.
    struct Source {
        enum class Kind { point, bridge, settings, table };

        Kind kind = Kind::point;
        std::uint32_t first = 0;
    };

    /// One step of a Brownian bridge, for a dimension of its own. The sum of some increments, which is kept in the
    /// place of the first, is split in two. If both places are the same, it starts as the sum of all.
    struct Split {
        std::uint32_t left, right;
        double share, sd;  ///< the left part is `share` of the sum, and a normal number with that sd
    };

    /// A variable over an infinite interval.
    struct Unbounded {
        std::uint32_t scale;  ///< the place of its scale among the settings
        std::uint32_t first_dimension, dimensions;
        bool is_whole_line;
        std::size_t variable;  ///< its place among the model's variables
    };

    /// Random inputs that a budget takes together, because they are correlated.
    using Group = std::vector<std::string>;

    /// `binding` is the model's, perhaps with another row's numbers.
    Inputs(const ModelDefinition& definition, const Binding& binding);

    [[nodiscard]] const std::vector<formula::Variable>& names() const { return names_; }
    [[nodiscard]] Source source_of(const formula::Parameter& parameter) const { return sources_[parameter.variable]; }
    [[nodiscard]] std::uint32_t dimensions() const { return static_cast<std::uint32_t>(owners_.size()); }
    /// A formula that multiplies the user's, or nothing: the Jacobian of the maps from the cube to the infinite
    /// intervals, and in a derivative the growth of the finite ones.
    [[nodiscard]] const std::string& factor() const { return factor_; }
    /// In a derivative: the name of its constant, and that of the constant's tangent.
    [[nodiscard]] const formula::Seeds& seeds() const { return seeds_; }
    /// Whether the derivative's constant also acts through numbers that the host computes, such as a quantile table.
    [[nodiscard]] bool hides_derivative() const { return hides_derivative_; }
    /// The numbers in the quantile tables.
    [[nodiscard]] std::uint64_t tabulated() const { return tabulated_; }
    [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
    /// The first so many splits take the quantile of their coordinate. The others take theirs in pairs.
    [[nodiscard]] std::uint32_t coarse_splits() const { return coarse_splits_; }
    [[nodiscard]] const std::vector<Unbounded>& unbounded() const { return unbounded_; }
    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
    [[nodiscard]] std::uint32_t group_of(std::uint32_t dimension) const { return group_numbers_[dimension]; }
    /// The name that holds the output's number, if there are several.
    [[nodiscard]] const std::string& selector() const { return selector_; }

    /// The case of an output, with all scales 1.
    [[nodiscard]] Case case_of(std::size_t output) const;
    /// The numbers that no case changes: four for each split, for a budget each dimension's group, and then the
    /// constant vectors and the data. A source's `first` counts from `data_offset`.
    [[nodiscard]] std::vector<double> table() const;
    [[nodiscard]] std::uint32_t data_offset() const;

private:
    /// The random numbers that a variable is made from, as formulas.
    struct Draws {
        std::size_t place;    ///< the variable's
        std::string uniform;  ///< its first dimensions
        std::string normal;   ///< empty unless the variable is correlated, or a bridge
    };

    // inputs.cpp
    std::string add(std::string name, std::uint32_t length, Source source);
    std::string add_uniform(std::size_t owner, std::uint32_t length);
    std::string add_setting(double value);
    std::string add_data(const Data& data, bool varies = false);
    std::string define(const std::string& name, std::string definition);
    std::vector<std::string> add_bridges(const std::vector<Variable>& variables);
    std::vector<std::string> correlated_normals(const Binding& binding, const std::vector<std::string>& uniforms);
    void find_groups(const Binding& binding, bool per_element);
    std::string number(const Variable& variable, double value);
    std::string with_numbers(const Variable& variable, std::string_view text);
    std::string constant(const Variable& variable);
    void note_resolution(const Variable& variable);

    // inputs_drawing.cpp
    std::string definition_of(const Variable& variable, const Draws& draws);
    std::string map_interval(const Variable& variable, const Draws& draws);
    std::string add_table(const Variable& variable);
    std::string interpolation(const Variable& variable, const std::string& normal);
    std::string count(const Variable& variable, const std::string& uniform);
    [[nodiscard]] std::string truncated(const Variable& variable) const;

    formula::Type real_;
    bool for_budget_, hides_derivative_ = false;
    std::string derivative_;
    formula::Seeds seeds_;
    std::vector<formula::Variable> names_;
    std::vector<Source> sources_;      ///< for each of `names_`
    std::vector<std::size_t> owners_;  ///< for each dimension, its variable
    std::vector<Split> splits_;
    std::vector<Unbounded> unbounded_;
    std::vector<Group> groups_;
    std::vector<std::uint32_t> group_numbers_;  ///< for each dimension
    std::vector<Data> data_;
    std::uint64_t tabulated_ = 0;
    std::uint32_t data_size_ = 0, coarse_splits_ = 0;
    std::string factor_, selector_;
    Case case_;
};

}  // namespace lockstep::montecarlo
