#pragma once

#include "montecarlo/request.hpp"
#include "montecarlo/sweep.hpp"

#include <set>

namespace lockstep::montecarlo {

/// The limit of the numbers in all the quantile tables of a request, and of those in all its cases.
inline constexpr std::size_t max_case_numbers = 100'000'000;

/// Gives a data file's contents.
using ReadFile = std::function<std::string(const std::filesystem::path&)>;

/// The variables and correlations that a request and its model file declare, with the data that they resample.
class Declarations {
public:
    using Constants = std::map<std::string, double>;

    /// Reads each column once, and checks the variables of the first row.
    Declarations(const Request& request, const Sweep& sweep, const ReadFile& read_file);

    /// The variables and correlations where some constants have these values. `differentiated` may name one of them.
    [[nodiscard]] Binding bind(const Constants& constants, const std::string& differentiated = {}) const;

    [[nodiscard]] const std::vector<Declaration>& variables() const { return variables_; }
    [[nodiscard]] const std::map<std::string, Column>& columns() const { return columns_; }
    [[nodiscard]] const std::set<std::filesystem::path>& files() const { return files_; }

private:
    Column read_column(const Request& request, const ReadFile& read_file, const Declaration& declaration,
                       std::string_view source);
    [[nodiscard]] std::vector<Correlation> correlations_of(std::vector<Variable>& variables) const;

    std::vector<Declaration> variables_, correlations_;  ///< the request's correlations come ahead of the file's
    std::map<std::string, Column> columns_;
    std::set<std::filesystem::path> files_;
};

/// Gives quantile tables to the variables that need them. The cases of one kernel need tables of one length, so `add`
/// must see each binding before `fill` gets any.
class Tabulator {
public:
    void add(const Binding& binding);
    void fill(Binding& binding) const;

private:
    using Key = std::pair<Variable::Kind, std::vector<double>>;

    std::map<Key, Data> tables_;
    std::map<std::string, std::size_t> lengths_;  ///< by the variable's name
    std::size_t numbers_ = 0;
};

}  // namespace lockstep::montecarlo
