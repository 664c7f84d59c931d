#include "cli/commands.hpp"
#include "cli/diagnostics_output.hpp"
#include "jobs/session.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

Exit run_bench(const Arguments& arguments) {
    arguments.exclude("json", "markdown");
    Outputs outputs(arguments.all("output"), {"md"});
    Session session(arguments);
    runtime::Device& device = session.device("bench");
    const runtime::ComputeClock clock(&device);
    Json json = bench_json(diagnostics::bench(device, session.execution().progress));

    const bool verified = all_verified(json);
    const auto laid_out = [&](TableStyle style) { return session.heading() + bench_text(json, style); };
    for (auto& [format, file] : outputs) file.write(laid_out(markdown));
    const std::vector<std::string> files = verified ? outputs.commit() : std::vector<std::string>();
    json["files"] = files;
    std::string text = laid_out(arguments.has("markdown") ? markdown : aligned);
    if (!files.empty()) text += fmt::format("\nwrote {}\n", fmt::join(files, ", "));
    session.print(std::move(json), text, clock.seconds());
    return verified ? Exit::done : Exit::check_failed;
}

}  // namespace

Command bench_command() {
    return {"bench", "Measure each workload beside the device's own peaks",
            with_device_options({{"markdown", "", "Print the tables as Markdown"}, output_option("The tables as .md")}),

            run_bench};
}

}  // namespace lockstep::cli
