#pragma once

#include "cli/interrupts.hpp"
#include "cli/progress_bar.hpp"
#include "jobs/arguments.hpp"

namespace lockstep::cli {

/// The program as a job's front end: results on standard output, and warnings and a progress bar on standard error.
class Terminal final : public jobs::FrontEnd {
public:
    explicit Terminal(const jobs::Arguments::Values& given);

    void warn(const std::string& message) override;
    void show(jobs::Json json, const std::string& text) override;
    void advise_on_interrupt(const std::string& advice) override;
    void allow_time_to_save() override { saving_.emplace(true); }

private:
    bool json_;
    ProgressBar bar_;
    std::optional<SavingTime> saving_;
};

}  // namespace lockstep::cli
