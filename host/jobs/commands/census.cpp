#include "life/census/census.hpp"
#include "io/error.hpp"
#include "io/file_lock.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "jobs/figures.hpp"
#include "jobs/session.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/analysis/growth.hpp"
#include "life/census/checkpoint.hpp"
#include "life/census/haul_log.hpp"

#include <fmt/format.h>

namespace lockstep::jobs {
namespace {

namespace census = life::census;

census::Request read_census(const Arguments& arguments) {
    census::Request request;
    census::Soups& soups = request.soups;
    soups = {arguments.text("seed").value_or(soups.seed), arguments.text("rule").value_or(soups.rule),
             arguments.text("symmetry").value_or(soups.symmetry)};
    request.first = arguments.count("first").value_or(0);
    request.count = arguments.count("soups").value_or(0);
    request.normalize();
    return request;
}

/// Goes on from the checkpoint if there is one, and saves to it. Keep the lock until the job ends.
[[nodiscard]] std::optional<io::FileLock> follow_checkpoint(const Arguments& arguments, census::Request& request) {
    const auto path = arguments.text("checkpoint");
    arguments.only_with("checkpoint-every", path.has_value(), "[:checkpoint:]");
    if (!path) return std::nullopt;
    for (const std::string& output : arguments.all("output")) check_distinct(std::array{output, *path});
    request.save_every_seconds = arguments.seconds("checkpoint-every").value_or(request.save_every_seconds);
    io::FileLock lock(*path);
    const io::OutputFile writable(*path);
    if (std::filesystem::is_regular_file(*path))
        request.done = census::read_checkpoint(*path, io::read_file(*path, std::size_t{1} << 30), request);
    request.normalize();
    request.save = [&arguments, path = *path,
                    job = census::Request{request.soups, request.first}](const census::Tally& done) {
        io::OutputFile file(path);
        file.write(census::checkpoint_text(job, done));
        file.commit();
        arguments.front_end.advise_on_interrupt(
            fmt::format("saved {}; run the same command to go on", io::counted(done.soups, "soup")));
    };
    return lock;
}

/// The commonest objects, the rarest, and all that grow.
std::string census_table(const census::Tally& tally, const life::Rule& rule) {
    constexpr std::size_t commonest = 12, rarest = 8, soups_shown = 3;
    const std::vector<census::Tally::Row> rows = tally.rows();
    Table table{{"count", "first soups", "apgcode", ""}};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto& [apgcode, count, first_soup] = rows[i];
        if (i < commonest || i + rarest >= rows.size() || life::analysis::starts_as_growth_code(apgcode)) {
            const std::span soups(tally.objects.at(apgcode).samples);
            table.push_back({io::with_commas(count),
                             fmt::format("{}", fmt::join(soups.first(std::min(soups.size(), soups_shown)), ", ")),
                             apgcode, std::string(life::analysis::common_name(rule, apgcode))});
        }
    }
    if (const std::size_t left_out = rows.size() + 1 - table.size(); left_out != 0) {
        table.insert(table.begin() + 1 + commonest,
                     {"...", "", format_message("{} more, which [:output=FILE.csv:] lists", left_out), ""});
    }
    return rows.empty() ? "" : aligned(table);
}

std::string describe_census(const census::Soups& soups, const census::Tally& tally) {
    constexpr std::size_t most_listed = 10;
    const std::uint64_t settled = tally.soups - tally.unresolved.size();
    std::string text = census_table(tally, life::parse_rule(soups.rule));
    text += fmt::format("{} of {} {}: {} of {}", io::counted(tally.soups, "soup"), soups.rule, soups.symmetry,
                        io::counted(tally.total(), "object"), io::counted(tally.objects.size(), "kind"));
    if (settled != 0)
        text += fmt::format(", {:.2f} a soup", static_cast<double>(tally.total()) / static_cast<double>(settled));
    for (const census::Lifespan& own : tally.longest) {
        const bool is_first = own == tally.longest.front();
        text += fmt::format("{} {} ({}{})", is_first ? "\nlongest-lived: soup" : ",", own.soup,
                            io::with_commas(own.generations), is_first ? " generations" : "");
    }
    if (const std::span all(tally.unresolved); !all.empty()) {
        text += fmt::format("\n{} did not settle: {}{}", io::counted(all.size(), "soup"),
                            fmt::join(all.first(std::min(all.size(), most_listed)), ", "),
                            all.size() > most_listed ? format_message(", and more that [:json:] lists") : "");
    }
    if (tally.left_to_host != 0)
        text += fmt::format("\n{} outgrew the kernel, and ran on the host", io::counted(tally.left_to_host, "soup"));
    return text + "\n";
}

Exit run_census(const Arguments& arguments) {
    census::Request request = read_census(arguments);
    Outputs outputs(arguments, {"csv", "txt"});
    const auto lock = follow_checkpoint(arguments, request);

    Session session(arguments);
    if (arguments.has("checkpoint")) arguments.front_end.allow_time_to_save();
    request.warn = [&](const std::string& message) { session.warn(message); };
    const auto [tally, report] = take_census(request, session.execution());
    Json rows = Json::array();
    std::string csv = "apgcode,count,first_soup\n";
    for (const auto& [apgcode, count, first_soup] : tally.rows()) {
        rows.push_back({{"apgcode", apgcode}, {"count", count}, {"first_soup", first_soup}});
        csv += fmt::format("{},{},{}\n", apgcode, count, first_soup);
    }
    for (auto& [format, file] : outputs) file.write(format == "csv" ? csv : census::haul_log(request.soups, tally));
    Json samples = Json::object(), notable = Json::array(), longest = Json::array();
    for (const auto& [apgcode, own] : tally.objects) samples[apgcode] = own.samples;
    for (const auto& [name, own] : tally.notable)
        notable.push_back({{"name", name}, {"count", own.count}, {"samples", own.samples}});
    for (const auto& [soup, generations] : tally.longest)
        longest.push_back({{"soup", soup}, {"lifespan", generations}});
    session.finish(report, outputs,
                   {{"soups", tally.soups},
                    {"objects", tally.total()},
                    {"seed", request.soups.seed},
                    {"first", request.first},
                    {"rule", request.soups.rule},
                    {"symmetry", request.soups.symmetry},
                    {"unresolved", tally.unresolved},
                    {"census", std::move(rows)},
                    {"samples", std::move(samples)},
                    {"longest_lived", std::move(longest)},
                    {"notable", std::move(notable)}},
                   describe_census(request.soups, tally) +
                       speed(static_cast<double>(tally.soups - request.done.soups), "soups", report.compute_seconds));
    return Exit::done;
}

}  // namespace

Command census_command() {
    return splittable(
        {"census", "Run apgsearch's Life soups, and count the objects that they leave",
         with_job_options({
             {"soups", "N", "How many soups to run", Option::Times::required},
             {"seed", "TEXT", "Soup k is the SHA-256 of this text followed by k (default: no text)"},
             {"first", "K", "The first soup's number (default 0)"},
             {"rule", "RULE", "Isotropic, with two states and without B0 (default B3/S23)"},
             {"symmetry", "NAME", "As Catagolue names it, such as C2_4, D4_+1 or D8_1 (default C1)"},
             output_option("Every object with its count and its first soup, as .csv; apgsearch's log, as .txt"),
             {"checkpoint", "FILE", "Go on from there, and save there at intervals, on Ctrl-C and at the end"},
             {"checkpoint-every", "T", "Seconds between checkpoints (default 60)"},
         }),

         run_census});
}

}  // namespace lockstep::jobs
