#include "cli/diagnostics_output.hpp"

#include "jobs/session.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

std::string rate_of(const Json& row) {
    return with_prefix(row["rate"], row["unit"].get<std::string>());
}

}  // namespace

Json doctor_json(const diagnostics::Diagnosis& diagnosis) {
    Json findings = Json::array();
    for (const auto& [severity, message, fix] : diagnosis.findings) {
        const char* const word = std::array{"error", "warning", "info"}.at(static_cast<std::size_t>(severity));
        findings.push_back({{"severity", word}, {"message", message}, {"fix", fix}});
    }
    return {{"findings", findings}, {"usable_devices", diagnosis.usable_devices}};
}

Json selftest_json(const std::vector<diagnostics::CheckResult>& results) {
    Json json{{"passed", 0}, {"failed", 0}, {"skipped", 0}, {"checks", Json::array()}};
    for (const auto& [name, outcome, seconds] : results) {
        const char* const status =
            std::array{"passed", "passed", "failed", "skipped"}.at(static_cast<std::size_t>(outcome.status));
        json[status] = json[status].get<int>() + 1;
        json["checks"].push_back({{"name", name},
                                  {"status", status},
                                  {"exact", outcome.status == diagnostics::Outcome::Status::passed},
                                  {"detail", outcome.detail}});
    }
    return json;
}

std::string selftest_text(const Json& selftest, TableStyle style) {
    Table table{{"check", "exact", "detail"}};
    for (const Json& check : selftest["checks"]) {
        const char* const exact = check["exact"]                ? "yes"
                                  : check["status"] == "passed" ? "no, allowed for"
                                  : check["status"] == "failed" ? "FAILED"
                                                                : "skipped";
        table.push_back({check["name"], exact, check["detail"]});
    }
    return fmt::format("{}\n{} passed, {} failed, {} skipped\n", style(table), selftest["passed"].dump(),
                       selftest["failed"].dump(), selftest["skipped"].dump());
}

Json bench_json(const diagnostics::BenchResult& result) {
    Json json{{"peaks", Json::array()}, {"workloads", Json::array()}};
    for (const diagnostics::Peak& peak : result.peaks) {
        json["peaks"].push_back(
            {{"name", peak.name}, {"rate", peak.rate}, {"unit", peak.unit + "/s"}, {"verified", peak.verified}});
        if (peak.limit == diagnostics::Limit::launches) json["launch_latency_seconds"] = 1 / peak.rate;
    }
    for (const diagnostics::Speed& speed : result.speeds) {
        const auto& kernels = speed.kernel_seconds;
        json["workloads"].push_back({{"name", speed.name},
                                     {"rate", speed.rate},
                                     {"unit", speed.unit + "/s"},
                                     {"limit", speed.limit},
                                     {"share_of_peak", speed.share_of_peak},
                                     {"speedup", speed.rate / speed.reference_rate},
                                     {"kernel_seconds", kernels ? Json(*kernels) : Json()},
                                     {"host_seconds", kernels ? Json(speed.seconds - *kernels) : Json()},
                                     {"kernel_rate", kernels ? Json(speed.kernel_rate) : Json()},
                                     {"host_share", kernels ? Json(1 - *kernels / speed.seconds) : Json()},
                                     {"verified", speed.verification.passed()},
                                     {"verification", to_json(speed.verification)}});
    }
    return json;
}

std::string bench_text(const Json& bench, TableStyle style) {
    Table peaks{{"peak", "rate", "verified"}};
    for (const Json& peak : bench["peaks"]) {
        peaks.push_back({peak["name"],
                         peak["name"] == "launch" ? duration(bench["launch_latency_seconds"]) + " from queueing to done"
                                                  : rate_of(peak),
                         peak["verified"] ? "yes" : "WRONG"});
    }
    Table speeds{
        {"workload", "rate", "share of peak", "over the reference", "kernels alone", "host's share", "verified"}};
    for (const Json& row : bench["workloads"]) {
        const bool timed = !row["kernel_rate"].is_null();
        speeds.push_back(
            {row["name"], rate_of(row),
             fmt::format("{:.0f}% of {}", 100 * row["share_of_peak"].get<double>(), row["limit"].get<std::string>()),
             fmt::format("{:.1f}x", row["speedup"].get<double>()),
             timed ? rate_of({{"rate", row["kernel_rate"]}, {"unit", row["unit"]}}) : "unknown",
             timed ? fmt::format("{:.0f}%", 100 * row["host_share"].get<double>()) : "unknown",
             row["verified"] ? "yes" : "WRONG: " + row["verification"]["difference"].get<std::string>()});
    }
    return style(peaks) + "\n" + style(speeds);
}

bool all_verified(const Json& bench) {
    const auto verified = [](const Json& row) -> bool { return row["verified"]; };
    return std::ranges::all_of(bench["peaks"], verified) && std::ranges::all_of(bench["workloads"], verified);
}

}  // namespace lockstep::cli
