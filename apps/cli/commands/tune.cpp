#include "diagnostics/tune.hpp"
#include "cli/commands.hpp"
#include "io/error.hpp"
#include "jobs/figures.hpp"
#include "jobs/session.hpp"
#include "runtime/tuning_file.hpp"
#include "runtime/user_folders.hpp"

namespace lockstep::cli {
namespace {

Exit run_tune(const Arguments& arguments) {
    const double max_seconds = arguments.seconds("max-seconds").value_or(90);
    if (runtime::config_folder().empty())
        throw input_error("there is no folder to store the tuning in; set HOME or LOCKSTEP_CONFIG_DIR");
    Session session(arguments);
    runtime::Device& device = session.device("tune");
    const std::filesystem::path path = runtime::tuning_path(runtime::config_folder(), device);
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    io::OutputFile file(path);

    const runtime::ComputeClock clock(&device);
    const auto result =
        diagnostics::tune(device, arguments.text("only").value_or(""), max_seconds, session.execution().progress);
    file.write(runtime::tuning_text(device));
    file.commit();

    for (const std::string& rejection : result.rejected) session.warn("rejected " + rejection);
    if (!result.complete) session.warn("time ran out before every value was tried; raise --max-seconds");
    Table table{{"parameter", "default", "chosen", "gain"}};
    Json parameters = Json::array();
    for (const auto& [name, default_value, chosen, gain] : result.parameters) {
        table.push_back({name, std::to_string(default_value), std::to_string(chosen),
                         chosen == default_value ? "" : fmt::format("{:.0f}%", 100 * (gain - 1))});
        parameters.push_back({{"name", name}, {"default", default_value}, {"chosen", chosen}, {"gain", gain}});
    }
    session.print({{"parameters", parameters}, {"files", Json::array({path.string()})}},
                  fmt::format("{}{}\nwrote {}\n", session.heading(), aligned(table), path.string()), clock.seconds());
    return Exit::done;
}

}  // namespace

Command tune_command() {
    return {"tune", "Find and store the fastest launch parameters for a device",
            with_device_options({{"only", "TEXT", "Tune the parameters with this in their names"},
                                 {"max-seconds", "T", "Try no new value after this long (default 90)"}}),

            run_tune};
}

}  // namespace lockstep::cli
