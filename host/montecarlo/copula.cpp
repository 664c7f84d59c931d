#include "montecarlo/copula.hpp"

#include "io/error.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::montecarlo {
namespace {

/// The lower triangle whose product with its transpose is the matrix. A variable that the earlier ones fix, as by a
/// correlation of 1, leaves a column of zeros.
std::vector<std::vector<double>> cholesky(std::vector<std::vector<double>> matrix) {
    constexpr double rounding = 1e-12, its_root = 1e-6;
    for (std::size_t i = 0; i < matrix.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            double rest = matrix[i][j];
            for (std::size_t k = 0; k < j; ++k) rest -= matrix[i][k] * matrix[j][k];
            const bool is_fixed = j == i ? rest < rounding : matrix[j][j] == 0;
            if (is_fixed && (j == i ? rest < -rounding : std::abs(rest) > its_root))
                throw make_error<ContradictoryCorrelations>(
                    ErrorKind::input,
                    "the correlation matrix is not positive semidefinite: the coefficients contradict "
                    "each other, and a pair that is not given counts as 0; check them, or weaken them");
            matrix[i][j] = is_fixed ? 0 : j == i ? std::sqrt(rest) : rest / matrix[j][j];
        }
    }
    return matrix;
}

}  // namespace

Copula copula_of(const Binding& binding) {
    constexpr std::size_t max_correlated = 100;
    std::map<std::size_t, std::size_t> rows;
    for (const Correlation& pair : binding.correlations) rows[pair.first] = rows[pair.second] = 0;
    if (rows.size() > max_correlated) throw input_error("at most {} variables can be correlated", max_correlated);
    Copula copula;
    std::vector matrix(rows.size(), std::vector<double>(rows.size()));
    for (auto& [variable, row] : rows) {
        row = copula.variables.size();
        matrix[row][row] = 1;
        copula.variables.push_back(variable);
    }
    for (const Correlation& pair : binding.correlations) {
        const auto [column, row] = std::minmax(rows[pair.first], rows[pair.second]);
        if (std::exchange(matrix[column][row], 1) != 0)  // the upper triangle is otherwise unused
            throw input_error("the correlation of {} and {} is given twice; drop one",
                              binding.variables[pair.first].name, binding.variables[pair.second].name);
        matrix[row][column] = pair.coefficient;
    }
    copula.factor = cholesky(std::move(matrix));
    return copula;
}

std::vector<std::size_t> correlated_groups(const Binding& binding) {
    boost::disjoint_sets_with_storage<> sets(binding.variables.size());
    for (const Correlation& pair : binding.correlations)
        if (pair.coefficient != 0 || pair.varies) sets.union_set(pair.first, pair.second);
    std::map<std::size_t, std::size_t> firsts;  // by set
    std::vector<std::size_t> groups;
    for (std::size_t i = 0; i < binding.variables.size(); ++i)
        groups.push_back(firsts.try_emplace(sets.find_set(i), i).first->second);
    return groups;
}

}  // namespace lockstep::montecarlo
