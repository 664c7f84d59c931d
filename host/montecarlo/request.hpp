#pragma once

#include "io/csv_table.hpp"
#include "montecarlo/model_definition.hpp"

#include <filesystem>

namespace lockstep::montecarlo {

std::string_view to_string(Method method);

/// What a model's names mean, for people. A lone formula's result has the empty name.
struct Labels {
    std::string title;
    std::map<std::string, std::string> units, descriptions;

    [[nodiscard]] std::string unit_of(const std::string& name) const {
        return units.contains(name) ? units.at(name) : "";
    }
    [[nodiscard]] std::string description_of(const std::string& name) const {
        return descriptions.contains(name) ? descriptions.at(name) : "";
    }
};

/// The numbers of a CSV file's column that are resampled, with what reading them has warned of.
struct Column {
    Data values;
    std::vector<std::string> warnings;
};

/// The contents of a model file, which formats/model_file.hpp reads.
struct ModelFile {
    std::vector<Declaration> variables, correlations;
    std::vector<formula::Step> steps;
    std::filesystem::path folder;  ///< where the file's data files are sought
    Labels labels;
    std::string name, text;  ///< the file's name without its folder, and its contents
};

/// What the user asks for, with the variables and sweeps still as text.
struct Request {
    static constexpr std::uint64_t max_samples = 1'000'000'000'000'000'000;
    static constexpr std::uint64_t standard_samples = 1U << 24;  ///< if nothing says when to stop
    static constexpr std::uint32_t standard_digits = 2;
    static constexpr double standard_coverage = 0.95;  ///< of a first-order budget

    std::string formula;
    std::vector<std::string> variables;     ///< "x=0..1", "z[12]~normal(0,1)"
    std::vector<std::string> correlations;  ///< "a,b=0.6"
    Method method = Method::sobol;
    std::uint64_t seed = 0;
    bool single_precision = false;
    std::optional<std::uint64_t> samples;
    /// Stop when half the 95% interval is within either tolerance.
    std::optional<double> relative_tolerance, absolute_tolerance;
    std::optional<double> max_seconds;  ///< for each row, and again for each budget
    /// The probabilities of the quantiles. A sweep without any keeps no values, which saves more time than a short row
    /// takes.
    std::vector<double> quantiles{0.025, 0.5, 0.975};

    /// A model file, in place of the formula. The variables and the correlations above replace its own, or add to them.
    std::optional<ModelFile> model;
    std::vector<std::string> sweeps;  ///< "K=90,100,110", "K=90..110:5"
    std::optional<double> coverage;   ///< the probability of the coverage intervals
    /// Stop when all that a coverage reports is stable to so many digits of the standard uncertainty. It is 2 if there
    /// is a coverage, and nothing says when to stop.
    std::optional<std::uint32_t> digits;
    bool budget = false;
    /// Stop the budget when half of each index's 95% interval is within this. Else it takes `samples`, or 2^20.
    std::optional<double> budget_tolerance;
    bool first_order = false;              ///< the GUM's own budget, which needs a coverage to validate it
    bool per_element = false;              ///< both budgets list a vector's elements one by one
    std::vector<std::string> derivatives;  ///< the constants to differentiate the estimates by
    Labels labels;                         ///< these replace the model file's
    bool exports_samples = false;
    /// No tolerance ends a run before its samples have cost so much, or are `standard_samples`. That takes a CPU some
    /// hundredths of a second. An error bar knows nothing of an event that no sample has met.
    std::uint64_t least_instructions = std::uint64_t{1} << 31;
    io::CsvOptions csv;  ///< how to read the files that are resampled
    /// From a record: the columns by their variables' declarations, in place of the files, and a cutoff for each case.
    std::map<std::string, Column> columns;
    std::vector<Cutoff> cutoffs;

    [[nodiscard]] bool has_tolerance() const { return relative_tolerance || absolute_tolerance; }
    [[nodiscard]] std::uint32_t digits_or_standard() const { return digits.value_or(standard_digits); }
    [[nodiscard]] bool stops_by_digits() const {
        return digits || (coverage && !samples && !max_seconds && !has_tolerance());
    }
};

}  // namespace lockstep::montecarlo
