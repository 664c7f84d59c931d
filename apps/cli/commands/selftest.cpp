#include "cli/commands.hpp"
#include "cli/diagnostics_output.hpp"
#include "jobs/session.hpp"

namespace lockstep::cli {
namespace {

Exit run_selftest(const Arguments& arguments) {
    Session session(arguments);
    const auto results = diagnostics::selftest({arguments.has("tiny"), arguments.text("only").value_or("")},
                                               session.device("selftest"), session.execution().progress);
    double seconds = 0;
    for (const diagnostics::CheckResult& result : results) seconds += result.compute_seconds;
    const Json json = selftest_json(results);
    session.print(json, session.heading() + selftest_text(json, aligned), seconds);
    return json["failed"] == 0 ? Exit::done : Exit::check_failed;
}

}  // namespace

Command selftest_command() {
    return {"selftest", "Check a device's arithmetic, and every kernel against its reference",
            with_device_options({{"only", "TEXT", "Run the checks with this in their names"},
                                 {"tiny", "", "Use sizes that a simulator such as Oclgrind can bear"}}),

            run_selftest};
}

}  // namespace lockstep::cli
