#pragma once

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "runtime/backend.hpp"

namespace lockstep::cli {

/// What the commands that compute share: the devices that the options choose, the progress bar, and the report.
class Session {
public:
    enum class Opening {
        at_once,
        deferred,  ///< unless the user has named a device, or wants it verified
    };

    explicit Session(const Arguments& arguments, const runtime::Needs& needs = {}, Opening opening = Opening::at_once);

    [[nodiscard]] const runtime::Execution& execution() const { return execution_; }
    /// As if --verify had been given.
    void insist_on_verifying() { execution_.verify = true; }
    /// Throws InputError if the serial reference was chosen, which `command` has no use for.
    [[nodiscard]] runtime::Device& device(std::string_view command) const;
    [[nodiscard]] std::string device_name() const;
    /// For the top of a report on the device: its name, driver and kernel shape.
    [[nodiscard]] std::string heading() const;

    /// For a job that did not all run on its device: the last line of its report names this in place of that.
    void name_the_place(std::string place) { place_ = std::move(place); }

    /// Warns on standard error, and again in the JSON.
    void warn(const std::string& message);

    /// Prints a command's result: `json` with the keys that all commands have, or else `text`.
    void print(Json json, const std::string& text, double compute_seconds);

    /// Ends a job: commits its outputs unless verification failed, and prints its result.
    /// `text` ends in a line with the job's speed, to which the device is added.
    Exit finish(const runtime::Report& report, Outputs& outputs, Json json, std::string text);

private:
    void open_backend(const runtime::BackendOptions& options);
    /// Each device's name and share of the work.
    [[nodiscard]] Json shares() const;

    bool json_;
    ProgressBar bar_;
    std::optional<runtime::Backend> backend_;
    std::optional<runtime::DeferredDevice> deferred_;
    runtime::Execution execution_;
    std::optional<std::string> place_;
    std::vector<std::string> warnings_;
};

std::optional<runtime::Shape> read_shape(const Arguments& arguments);

/// Throws InputError if a command that cannot be split is given several devices or ranks.
void check_splitting(const Command& command, const Arguments& arguments);

Json to_json(const runtime::Verification& verification);

}  // namespace lockstep::cli
