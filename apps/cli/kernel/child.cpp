#include "cli/kernel/child.hpp"

#include "cli/kernel/trials.hpp"
#include "io/mapped_file.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "jobs/figures.hpp"

#include <cstdio>
#include <fstream>
#include <random>

namespace lockstep::cli {
namespace {

constexpr const char* printed_file = "printed";
/// The child makes this file when a launch is slow, since the parent reads its messages only at the end.
constexpr const char* slow_file = "slow";
constexpr std::size_t max_printed_bytes = std::size_t{16} << 20;
/// After a launch has run this long, the user is told that the kernel may be endless.
constexpr double patience_seconds = 10;

/// The place of the "-" in a value that names standard input.
std::size_t standard_input_in(const std::string& option, const std::string& value) {
    if (option == "FILE") return value == "-" ? 0 : std::string::npos;
    const std::size_t start = value.find('=') + 1;
    const bool is_input = (option == "ARGUMENT" || option == "expect") && start != 0;
    return is_input && value.substr(start, value.find(':', start) - start) == "-" ? start : std::string::npos;
}

}  // namespace

KernelChild::KernelChild(std::filesystem::path folder, bool is_simulated, const os::Send& send)
    : folder_(std::move(folder)), is_simulated_(is_simulated), send_(send), news_{{"warnings", Json::array()}},
      watcher_([this] { watch(); }) {
    wording = as_option;
}

KernelChild::~KernelChild() {
    std::unique_lock lock(mutex_);
    is_over_ = true;
    lock.unlock();
    changed_.notify_one();
    watcher_.join();
}

void KernelChild::watch() {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return is_over_; })) {
        const double seconds = launch_ ? launch_->seconds() : 0;
        if (seconds > patience_seconds) std::ofstream{folder_ / slow_file};
        if (seconds <= max_seconds_) continue;
        news_["is_overdue"] = true;
        send_(json_text(news_));
        os::exit_at_once(0);  // nothing else stops a kernel
    }
}

void KernelChild::tell(const std::string& key, Json value) {
    const std::scoped_lock lock(mutex_);
    news_[key] = std::move(value);
    send_(json_text(news_));
}

void KernelChild::warn(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(news_["warnings"], Json(message)) == 0) news_["warnings"].push_back(message);
}

void KernelChild::show(Json json, const std::string& text) {
    tell("text", text);
    tell("result", std::move(json));
}

void KernelChild::begin_build(const std::string& device) {
    tell("step", {{"device", device}});
}

void KernelChild::begin_launch(const std::string& kernel, const std::string& device, double max_seconds) {
    tell("step", {{"device", device}, {"kernel", kernel}, {"max_seconds", max_seconds}});
    const std::scoped_lock lock(mutex_);
    max_seconds_ = max_seconds;
    launch_.emplace();
}

void KernelChild::end_launch() {
    const std::scoped_lock lock(mutex_);
    launch_.reset();
    if (news_.contains("printed_bytes")) return;
    // On Windows, a file's size by its name may lag behind while it is open.
    news_["printed_bytes"] =
        std::streamoff{std::ifstream(folder_ / printed_file, std::ios::binary | std::ios::ate).tellg()};
}

void kernel_as_child(std::span<const std::string> words, const os::Send& send) {
    KernelChild child(words[0], words.size() > 1 && words[1] == "simulate", send);
    try {
        std::setvbuf(stdout, nullptr, _IONBF, 0);
        Arguments::Values values;
        for (std::size_t i = 3; i < words.size(); i += 2) values[words[i - 1]].push_back(words[i]);
        if (child.is_simulated()) values.erase("show-source");
        Command command = kernel_command();
        command.run = [](const Arguments& arguments) {
            return run_trials(arguments, dynamic_cast<KernelChild&>(arguments.front_end));
        };
        run_command(command, {std::move(values), child});
    } catch (const std::exception& error) {
        child.tell("error", {{"kind", diagnostic_of(error).kind}, {"message", worded(message_of(error), as_option)}});
    }
}

KernelParent::KernelParent(const Arguments& arguments) : front_end_(arguments.front_end) {
    std::optional<io::SharedBytes> piped;
    std::error_code failure;
    folder_ =
        std::filesystem::temp_directory_path(failure) / fmt::format("lockstep-kernel-{:08x}", std::random_device()());
    const std::filesystem::path spooled = folder_ / "standard input";
    for (const Option& option : kernel_command().options) {
        for (std::string value : arguments.all(option.name)) {
            if (const std::size_t at = standard_input_in(option.name, value); at != std::string::npos) {
                if (!piped) piped = io::map_file("-");
                value.replace(at, 1, spooled.string());
            }
            values_[option.name].push_back(std::move(value));
        }
    }
    if (failure || !std::filesystem::create_directory(folder_, failure))
        throw system_failure("cannot make a folder among the temporary files; set {} to a writable one",
                             os::temporary_folder_variable());
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, failure);
    if (!piped) return;
    io::OutputFile file(spooled);
    file.write(piped->bytes);
    file.commit();
}

KernelParent::~KernelParent() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void KernelParent::warn(const std::string& message) {
    if (std::ranges::count(warnings_, message) == 0) front_end_.warn(warnings_.emplace_back(message));
}

KernelParent::Ending KernelParent::run(const os::Variables& changes) {
    std::vector<std::string> words{std::string(kernel_word), folder_.string(), changes.empty() ? "run" : "simulate"};
    for (const auto& [name, values] : values_)
        for (const std::string& value : values) words.insert(words.end(), {name, value});
    const auto go_on = [&](double /*share*/) {
        if (std::error_code ignored; std::filesystem::exists(folder_ / slow_file, ignored))
            warn(changes.empty() ? "the kernel is still running; if it has an endless loop, Ctrl-C stops it"
                                 : "Oclgrind is about a thousand times slower than a device; Ctrl-C stops it");
        return front_end_.progress.goes_on(0);
    };
    os::File output;
    if (const std::error_code failure = output.open(folder_ / printed_file, os::File::Mode::overwrite))
        throw system_failure("cannot write into {}: {}", folder_.string(), failure.message());
    const os::ChildResult result = os::run_child(std::move(words), changes, {.go_on = go_on}, &output);
    Ending ending{result.last_message.empty() ? Json::object() : Json::parse(result.last_message), "", result.crash};
    static_cast<void>(output.close());
    const io::SharedBytes all_printed = io::map_file(folder_ / printed_file);
    const std::string_view printed = all_printed.bytes.substr(0, ending.news.value("printed_bytes", std::string::npos));
    ending.printed = printed.substr(0, max_printed_bytes);
    if (printed.size() > max_printed_bytes) warn("the kernel printed over 16 MiB, and the rest is left out");
    if (!ending.printed.empty() && !ending.printed.ends_with('\n')) ending.printed += '\n';
    for (const Json& warning : ending.news.value("warnings", Json::array())) warn(warning);
    if (result.end == os::ChildResult::End::cancelled || !front_end_.progress.goes_on(0)) {
        std::fwrite(ending.printed.data(), 1, ending.printed.size(), stderr);
        if (const Json step = ending.news.value("step", Json()); step.contains("kernel"))
            front_end_.advise_on_interrupt(step["kernel"].get<std::string>() +
                                           " was running; if it never ends, check the conditions of its loops");
        throw Cancelled();
    }
    return ending;
}

void KernelParent::require_result(const Ending& ending) const {
    const Json& news = ending.news;
    if (news.contains("result") && !news.contains("error")) return;
    std::fwrite(ending.printed.data(), 1, ending.printed.size(), stderr);
    if (news.contains("error")) throw_error({.kind = news["error"]["kind"], .cause = news["error"]["message"]});
    if (!news.contains("step"))
        throw system_failure("an OpenCL driver crashed as it started ({}); run `lockstep doctor`", ending.crash);
    const std::string device = news["step"]["device"], kernel = news["step"].value("kernel", "");
    if (kernel.empty())
        throw system_failure("\"{}\" crashed while it built {} ({}); try another [:device:]", device,
                             values_.at("FILE").front(), ending.crash);
    if (news.contains("is_overdue"))
        throw system_failure("{} has not ended after {} on \"{}\", and was stopped; check the conditions of its loops, "
                             "launch fewer work-items, or allow more with [:max-seconds:]",
                             kernel, duration(news["step"]["max_seconds"]), device);
    throw system_failure(
        "{} crashed on \"{}\" ({}); it probably touched memory outside its arrays, which [:check:] finds, "
        "or has private arrays too large for the stack",
        kernel, device, ending.crash);
}

}  // namespace lockstep::cli
