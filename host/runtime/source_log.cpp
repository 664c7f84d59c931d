#include "runtime/source_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

namespace lockstep::runtime {
namespace {

struct OpenLogs {
    std::recursive_mutex mutex;  // making a source for emulated reals asks for another program
    std::vector<SourceLog*> logs;
    std::atomic<std::size_t> count = 0;
};

/// Never destroyed, because a caller's atexit handler may run a job.
OpenLogs& open_logs() {
    static OpenLogs& all = *new OpenLogs;
    return all;
}

std::string with_heading(std::string_view device, std::string_view options, const std::string& source) {
    std::string heading = fmt::format("// Build options: {}\n// Device: {}\n", options, device);
    if (const std::size_t at = source.find(SourceLog::users_part); at != std::string::npos)
        heading += fmt::format("// Your code starts at line {}. The rest is Lockstep's library.\n",
                               4 + std::ranges::count(std::string_view(source).substr(0, at), '\n'));
    return heading + source;
}

}  // namespace

SourceLog::SourceLog(Threads threads, Listener listener) : threads_(threads), listener_(std::move(listener)) {
    const std::scoped_lock lock(open_logs().mutex);
    open_logs().logs.push_back(this);
    ++open_logs().count;
}

SourceLog::~SourceLog() {
    const std::scoped_lock lock(open_logs().mutex);
    std::erase(open_logs().logs, this);
    --open_logs().count;
}

bool SourceLog::is_listening() {
    if (open_logs().count == 0) return false;
    const std::scoped_lock lock(open_logs().mutex);
    return std::ranges::any_of(open_logs().logs, &SourceLog::hears_this_thread);
}

void SourceLog::record(const void* program, std::string_view device, const std::string& kernel,
                       std::string_view options, const std::function<std::string()>& source) {
    const std::scoped_lock lock(open_logs().mutex);
    for (SourceLog* const log : open_logs().logs) {
        if (log->hears_this_thread() && (program == nullptr || log->seen_.insert(program).second))
            log->listener_(kernel, with_heading(device, options, source()));
    }
}

}  // namespace lockstep::runtime
