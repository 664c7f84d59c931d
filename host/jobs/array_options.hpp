#pragma once
// What map, stencil and rows share: reading their options, and printing or writing their results.

#include "array/job.hpp"
#include "jobs/session.hpp"

#include <deque>

namespace lockstep::jobs {

/// NAME=INPUT..., `own`, and the options for results.
std::vector<Option> with_array_options(Option first, const std::vector<Option>& own);
/// The same for a command that takes a formula, with those of every job.
std::vector<Option> with_formula_options(const std::vector<Option>& own);

array::Inputs read_inputs(const Arguments& arguments);
std::vector<array::Type> read_dtypes(const Arguments& arguments, std::size_t most);
array::FormulaRequest read_formula_request(const Arguments& arguments);

/// An array as nested lists. The same is added to `text`.
Json describe(const array::Array& array, std::string& text);
/// From the option `range`, and the depth of a picture among the inputs.
array::PngScale read_scale(const Arguments& arguments, const array::Inputs& inputs);
/// Writes a .npy, .csv or .png file.
std::unique_ptr<array::Sink> sink_for(Outputs::Entry& output, const array::PngScale& scale);

/// Before the job, because what an input was read as may be why that fails.
void warn_of_inputs(const array::Inputs& inputs, Session& session);

/// A command's results. One goes to every -o file, and several to one file each. With no file they are printed.
class ArrayResults {
public:
    ArrayResults(const Arguments& arguments, const array::Inputs& inputs, std::size_t count = 1);

    [[nodiscard]] std::span<array::Sink* const> sinks() const { return sinks_; }
    [[nodiscard]] const array::Layout& layout() const { return results_.front().layout; }

    /// The speed is that of `work` things called `unit`.
    void finish(Session& session, const runtime::Report& report, double work, std::string_view unit);

private:
    struct Result final : array::Sink {
        std::vector<std::unique_ptr<array::Sink>> files;
        std::optional<array::MemorySink> printed;
        array::Layout layout;
        std::vector<const array::Input*> replaced;  ///< by those files

        void begin(const array::Layout& given) override;
        void write(std::span<const std::byte> elements) override;
    };

    Outputs outputs_;
    std::deque<Result> results_;
    std::vector<array::Sink*> sinks_;
};

}  // namespace lockstep::jobs
