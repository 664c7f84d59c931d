#include "cli/device_report.hpp"

#include "cli/command_line.hpp"
#include "cli/diagnostics_output.hpp"
#include "io/error.hpp"
#include "jobs/session.hpp"
#include "os/process.hpp"
#include "os/system.hpp"

#include <fmt/core.h>

#include <cctype>

namespace lockstep::cli {
namespace {

constexpr int format_version = 1;

/// Passes on a step's results so far, and the part of it that starts.
using Update = std::function<void(const Json& results, const std::string& next)>;

/// The results that `work` last gave, and a `problem` that is empty if it ran to its end.
Json run_step(Json results, double seconds, const ProgressCallback& progress,
              const std::function<void(const Update&)>& work) {
    using End = os::ChildResult::End;
    Json state{{"results", std::move(results)}, {"next", "the start"}};
    const auto child = os::run_in_child(
        [&](const os::Send& send) {
            try {
                work([&](const Json& more, const std::string& next) {
                    state["results"].update(more);
                    state["next"] = next;
                    send(json_text(state));
                });
            } catch (const std::exception& error) {
                state["error"] = worded(message_of(error), as_option);
                send(json_text(state));
            }
        },
        {.total_seconds = seconds, .go_on = progress});
    if (!child.last_message.empty()) state = Json::parse(child.last_message);

    const std::string where = state["next"];
    std::string problem;
    if (state.contains("error")) problem = fmt::format("it failed at {}: {}", where, state["error"].get<std::string>());
    if (child.end == End::crashed) problem = fmt::format("it crashed at {} ({})", where, child.crash);
    if (child.end == End::hung) problem = fmt::format("it hung at {}, or its {:.0f} s ran out there", where, seconds);
    if (child.end == End::cancelled) problem = fmt::format("it was interrupted at {}", where);
    state["results"]["problem"] = problem;
    return state["results"];
}

Json device_json(const runtime::Device& device) {
    const runtime::DeviceInfo& info = device.info();
    return {{"name", info.name},
            {"type", to_string(info.type)},
            {"vendor", info.vendor},
            {"platform", info.platform},
            {"driver", info.driver},
            {"version", info.version},
            {"compute_units", info.compute_units},
            {"clock_mhz", info.clock_mhz},
            {"global_memory_bytes", info.global_memory_bytes},
            {"fp64", info.fp64.available},
            {"double_slowdown", info.fp64.slowdown},
            {"kernel_shape", to_string(device.shape())},
            {"tuning", device.tuning()}};
}

void replace_word(std::string& text, const std::string& word, std::string_view with) {
    const auto in_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
    };
    for (std::size_t at = 0; !word.empty() && (at = text.find(word, at)) != std::string::npos; ++at) {
        if (in_word(at - 1) || in_word(at + word.size())) continue;
        text.replace(at, word.size(), with);
        at += with.size() - 1;
    }
}

/// Paths and drivers' messages may name the user or the machine. Only these keys hold such text.
void remove_private_names(Json& json, bool free_text = false) {
    static const std::vector<std::string> names = os::private_names();
    if (json.is_string() && free_text) {
        auto& text = json.get_ref<std::string&>();
        if (const std::string home = os::environment("HOME"); home.size() > 1) replace_word(text, home, "~");
        for (const std::string& name : names) {
            if (name != "root") replace_word(text, name, "(name)");
        }
    }
    if (!json.is_structured()) return;
    for (const auto& item : json.items()) {
        const std::string& key = item.key();
        remove_private_names(item.value(), key == "message" || key == "fix" || key == "detail" || key == "problem");
    }
}

std::string section(const Json& step, const std::string& title, const std::string& body) {
    const std::string problem = step["problem"];
    return fmt::format("\n## {}\n\n{}{}", title,
                       problem.empty() ? "" : "**Incomplete:** " + markdown_text(problem) + "\n\n", body);
}

}  // namespace

Json gather_report(const Arguments& arguments, double max_seconds, const ProgressCallback& progress) {
    const runtime::Stopwatch stopwatch;
    // A step may run until this share of the time is gone, and so has what the earlier ones left.
    const auto step = [&](double from, double until, Json empty, const std::function<void(const Update&)>& work) {
        return run_step(
            std::move(empty), until * max_seconds - stopwatch.seconds(),
            [&](double done) { return progress(from + (until - from) * done); }, work);
    };
    Json report{{"format", "lockstep-report"},
                {"version", format_version},
                {"lockstep", program_version()},
                {"system", os::describe_system()},
                {"device", nullptr}};
    report["doctor"] = step(0, 0.25, doctor_json({}),
                            [](const Update& update) { update(doctor_json(diagnostics::doctor({})), "the end"); });
    Json selftest = step(0.25, 0.65, selftest_json({}), [&](const Update& update) {
        Session session(arguments);
        runtime::Device& device = session.device("report");
        update({{"device", device_json(device)}}, "the start");
        const auto so_far = [&](const auto& results, const std::string& next) { update(selftest_json(results), next); };
        so_far(diagnostics::selftest({.before_each = so_far}, device, {}), "the end");
    });
    report["device"] = selftest.value("device", Json());
    selftest.erase("device");
    report["selftest"] = std::move(selftest);
    report["bench"] = step(0.65, 1, bench_json({}), [&](const Update& update) {
        Session session(arguments);
        const auto so_far = [&](const auto& result, const std::string& next) { update(bench_json(result), next); };
        so_far(diagnostics::bench(session.device("report"), {}, so_far), "the end");
    });
    report["seconds"] = stopwatch.seconds();
    remove_private_names(report);
    return report;
}

std::string report_markdown(const Json& report) {
    Table facts{{"fact", "value"}, {"Lockstep", report["lockstep"]}, {"system", report["system"]}};
    for (const auto& fact : report["device"].items())
        facts.push_back({fact.key(), fact.value().is_string() ? fact.value().get<std::string>() : fact.value().dump()});
    Table findings{{"severity", "finding", "fix"}};
    for (const Json& finding : report["doctor"]["findings"])
        findings.push_back({finding["severity"], finding["message"], finding["fix"]});
    return "# Lockstep device report\n\n" + markdown(facts) + section(report["doctor"], "doctor", markdown(findings)) +
           section(report["selftest"], "selftest", selftest_text(report["selftest"], markdown)) +
           section(report["bench"], "bench", bench_text(report["bench"], markdown));
}

}  // namespace lockstep::cli
