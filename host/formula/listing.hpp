#pragma once
// Generated OpenCL C made fit to read. This happens only while a runtime::SourceLog listens: otherwise a new name or
// comment in a formula would cost a new build.

#include "formula/formula.hpp"

#include <map>

namespace lockstep::formula {

/// The line of the user's text, from 1, on which a node's statement starts. 0 if that is not known.
std::uint32_t line_of(const Formula& formula, const Node& node);

class Listing {
public:
    explicit Listing(const Formula& formula);

    /// What a writer puts before a node's statements.
    [[nodiscard]] std::string mark(std::uint32_t place) const;
    /// Has the listing put the user's `name` before a `word` that the code around it declares.
    void alias(const std::string& word, const std::string& name) { aliases_[word] = name; }

    /// The same function, indented. Each value vN gets the user's name before it, each statement of the user's is
    /// quoted above its code, and each literal has its value beside its bits.
    [[nodiscard]] std::string of(std::string function) const;

private:
    [[nodiscard]] std::string quotation(const Node& node) const;
    [[nodiscard]] std::string renamed(std::string_view word) const;
    [[nodiscard]] std::string with_names(std::string_view line) const;

    const Formula& formula_;
    bool is_wanted_;
    std::map<std::string, std::string, std::less<>> aliases_;
};

}  // namespace lockstep::formula
