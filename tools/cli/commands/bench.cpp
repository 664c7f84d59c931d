#include "diagnostics/bench.hpp"
#include "cli/report.hpp"
#include "cli/session.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

Exit run(const Arguments& arguments) {
    arguments.exclude("--json", "--markdown");
    Outputs outputs(arguments.all("--output"), {"md"});
    Session session(arguments);
    runtime::Device& device = session.device("bench");
    const runtime::ComputeClock clock(&device);
    const diagnostics::BenchResult result = diagnostics::bench(device, session.execution().progress);

    bool verified = true;
    Json json{{"peaks", Json::array()}, {"workloads", Json::array()}};
    Table peaks{{"peak", "rate", "verified"}};
    for (const diagnostics::Peak& peak : result.peaks) {
        const bool latency = peak.limit == diagnostics::Limit::launches;
        peaks.push_back(
            {peak.name,
             latency ? duration(1 / peak.rate) + " from queueing to done" : with_prefix(peak.rate, peak.unit + "/s"),
             peak.verified ? "yes" : "WRONG"});
        json["peaks"].push_back(
            {{"name", peak.name}, {"rate", peak.rate}, {"unit", peak.unit + "/s"}, {"verified", peak.verified}});
        if (latency) json["launch_latency_seconds"] = 1 / peak.rate;
        verified = verified && peak.verified;
    }
    Table speeds{{"workload", "rate", "share of peak", "over the reference", "verified"}};
    for (const diagnostics::Speed& speed : result.speeds) {
        const bool passed = speed.verification.passed();
        speeds.push_back({speed.name, with_prefix(speed.rate, speed.unit + "/s"),
                          fmt::format("{:.0f}% of {}", 100 * speed.share_of_peak, speed.limit),
                          fmt::format("{:.1f}x", speed.rate / speed.reference_rate),
                          passed ? "yes" : "WRONG: " + speed.verification.difference});
        json["workloads"].push_back({{"name", speed.name},
                                     {"rate", speed.rate},
                                     {"unit", speed.unit + "/s"},
                                     {"limit", speed.limit},
                                     {"share_of_peak", speed.share_of_peak},
                                     {"speedup", speed.rate / speed.reference_rate},
                                     {"verified", passed},
                                     {"verification", to_json(speed.verification)}});
        verified = verified && passed;
    }

    const auto laid_out = [&](auto layout) { return session.heading() + layout(peaks) + "\n" + layout(speeds); };
    for (auto& [format, file] : outputs) file.write(laid_out(markdown));
    const std::vector<std::string> files = verified ? outputs.commit() : std::vector<std::string>();
    json["files"] = files;
    std::string text = laid_out(arguments.has("--markdown") ? markdown : aligned);
    if (!files.empty()) text += fmt::format("\nwrote {}\n", fmt::join(files, ", "));
    session.print(std::move(json), text, clock.seconds());
    return verified ? Exit::done : Exit::check_failed;
}

}  // namespace

Command bench_command() {
    return {
        "bench",
        "Measure each workload beside the device's own peaks",
        with_device_options({{"--markdown", "", "Print the tables as Markdown"}, output_option("The tables as .md")}),
        {"-o speeds.md"},
        run};
}

}  // namespace lockstep::cli
