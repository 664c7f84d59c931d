#pragma once

#include "montecarlo/declarations.hpp"
#include "montecarlo/model.hpp"
#include "runtime/needs.hpp"

namespace lockstep::montecarlo {

/// A request that has been checked, with its data read and its formulas compiled.
struct CompiledRequest {
    Request request;
    Sweep sweep;
    Declarations declarations;
    Model model;
    std::vector<std::vector<Case>> cases;  ///< a case for each row and output
    std::vector<std::string> warnings;
    Labels labels;  ///< the request's and its model file's

    [[nodiscard]] runtime::Needs needs() const;
    /// The place for a message about a case: "for R at K = 90", or nothing if there is no other.
    [[nodiscard]] std::string place_of(std::size_t row, std::size_t output) const;
};

/// Throws InputError for a request that cannot be run. `read_file` gives a data file's contents, by default from the
/// disk.
CompiledRequest compile_request(const Request& request, const ReadFile& read_file = {});

inline Model make_model(const Request& request) {
    return compile_request(request).model;
}

[[noreturn]] void refuse_formula_beside_model();

}  // namespace lockstep::montecarlo
