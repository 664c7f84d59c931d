#pragma once

#include <functional>
#include <set>
#include <string>
#include <thread>

namespace lockstep::runtime {

/// While one lives, it is handed each program that a job asks a device for, before that is built and even if it was
/// built earlier. The text is what the driver gets, below a comment with the device and the build options.
class SourceLog {
public:
    enum class Threads { all, own };
    using Listener = std::function<void(const std::string& kernel, const std::string& text)>;

    /// The line that stands above the code which was generated from the user's.
    static constexpr std::string_view users_part = "// ---- Generated from your code ----";

    SourceLog(Threads threads, Listener listener);
    ~SourceLog();
    SourceLog(const SourceLog&) = delete;
    SourceLog& operator=(const SourceLog&) = delete;

    /// Whether any log wants this thread's programs.
    static bool is_listening();
    /// A log takes each `program`, which is only an identity, once. Null is always new.
    static void record(const void* program, std::string_view device, const std::string& kernel,
                       std::string_view options, const std::function<std::string()>& source);

private:
    [[nodiscard]] bool hears_this_thread() const {
        return threads_ == Threads::all || owner_ == std::this_thread::get_id();
    }

    Threads threads_;
    std::thread::id owner_ = std::this_thread::get_id();
    Listener listener_;
    std::set<const void*> seen_;
};

}  // namespace lockstep::runtime
