#include "diagnostics/selftest.hpp"
#include "cli/report.hpp"
#include "cli/session.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

using Status = diagnostics::Outcome::Status;

Exit run(const Arguments& arguments) {
    Session session(arguments);
    const auto results = diagnostics::selftest({arguments.has("--tiny"), arguments.text("--only").value_or("")},
                                               session.device("selftest"), session.execution().progress);
    std::map<std::string, int> totals;
    Table table{{"check", "exact", "detail"}};
    Json checks = Json::array();
    double seconds = 0;
    for (const auto& [name, outcome, compute_seconds] : results) {
        const auto index = static_cast<std::size_t>(outcome.status);
        const char* const status = std::array{"passed", "passed", "failed", "skipped"}.at(index);
        ++totals[status];
        seconds += compute_seconds;
        table.push_back({name, std::array{"yes", "no, allowed for", "FAILED", "skipped"}.at(index), outcome.detail});
        checks.push_back({{"name", name},
                          {"status", status},
                          {"exact", outcome.status == Status::passed},
                          {"detail", outcome.detail}});
    }
    session.print({{"passed", totals["passed"]},
                   {"failed", totals["failed"]},
                   {"skipped", totals["skipped"]},
                   {"checks", checks}},
                  fmt::format("{}{}\n{} passed, {} failed, {} skipped\n", session.heading(), aligned(table),
                              totals["passed"], totals["failed"], totals["skipped"]),
                  seconds);
    return totals["failed"] == 0 ? Exit::done : Exit::check_failed;
}

}  // namespace

Command selftest_command() {
    return {"selftest",
            "Check a device's arithmetic, and every kernel against its reference",
            with_device_options({{"--only", "TEXT", "Run the checks with this in their names"},
                                 {"--tiny", "", "Use sizes that a simulator such as Oclgrind can bear"}}),
            {"--only pi --kernel-shape gpu"},
            run};
}

}  // namespace lockstep::cli
