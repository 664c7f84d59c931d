#pragma once

#include "io/error.hpp"
#include "io/input_file.hpp"
#include "jobs/json.hpp"
#include "runtime/backend.hpp"

#include <deque>

namespace lockstep::jobs {

/// All that a job asks of whoever runs it: the terminal, or a caller of the library.
class FrontEnd {
public:
    struct MemoryOutput {
        std::string name;  ///< its extension gives the format
        std::string bytes{};
    };

    FrontEnd() = default;
    virtual ~FrontEnd() = default;
    FrontEnd(const FrontEnd&) = delete;
    FrontEnd& operator=(const FrontEnd&) = delete;

    virtual void warn(const std::string& message) = 0;
    /// The job's result, for a program and for a person.
    virtual void show(Json json, const std::string& text) = 0;
    /// Devices that are open already. For null, the job opens its own.
    virtual runtime::Backend* lend(const runtime::BackendOptions& /*wanted*/) { return nullptr; }
    /// What to tell the user if the job is interrupted from now on.
    virtual void advise_on_interrupt(const std::string& /*advice*/) {}
    /// From now on the job saves its work when it is interrupted, however long that takes.
    virtual void allow_time_to_save() {}

    /// A file, or for "-" the `input` or else standard input.
    [[nodiscard]] io::InputFile open(const std::string& path) const {
        return path == "-" && input ? io::InputFile("the input", *input) : io::InputFile(path);
    }

    Wording wording = as_keyword;
    runtime::Progress progress;
    runtime::Transport* ranks = nullptr;
    std::optional<std::string_view> input;
    std::deque<MemoryOutput> memory_outputs;  ///< written beside the files that the job is given
};

}  // namespace lockstep::jobs
