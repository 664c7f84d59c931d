#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lockstep::montecarlo {

/// Every combination of some constants' values. Without any there is one row.
class Sweep {
public:
    static constexpr std::size_t max_rows = 10'000;

    /// Reads `K=90,100,110`, and `K=90..110:5` for evenly spaced values.
    explicit Sweep(const std::vector<std::string>& texts);

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    /// A row's values, in the order of the names. The last changes fastest.
    [[nodiscard]] std::vector<double> row(std::size_t number) const;
    /// The same by name.
    [[nodiscard]] std::map<std::string, double> constants(std::size_t number) const;
    /// Does `work`, and gives its errors the row as their place.
    void at_row(std::size_t number, const std::function<void()>& work) const;
    /// A row in words: "K = 90, T = 1".
    [[nodiscard]] std::string describe(std::size_t number) const;

private:
    std::vector<std::string> names_;
    std::vector<std::vector<double>> values_;
    std::size_t rows_ = 1;
};

}  // namespace lockstep::montecarlo
