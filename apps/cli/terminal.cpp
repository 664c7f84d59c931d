#include "cli/terminal.hpp"

#include "cli/ranks.hpp"

namespace lockstep::cli {

Terminal::Terminal(const jobs::Arguments::Values& given)
    : json_(given.contains("json")), bar_(!given.contains("quiet")) {
    wording = as_option;
    ranks = cli::ranks();
    progress = runtime::Progress([this](double done) {
        bar_.show(done);
        return !interrupted();
    });
}

void Terminal::warn(const std::string& message) {
    bar_.clear();
    fmt::print(stderr, "warning: {}\n", message);
}

void Terminal::show(jobs::Json json, const std::string& text) {
    bar_.clear();
    fmt::print("{}", json_ ? jobs::json_text(std::move(json)) + '\n' : text);
}

void Terminal::advise_on_interrupt(const std::string& advice) {
    cli::advise_on_interrupt(worded(advice, wording));
}

}  // namespace lockstep::cli
