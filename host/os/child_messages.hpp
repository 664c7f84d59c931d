#pragma once
// What `run_child` and `serve_parent` have in common on every system.

#include <chrono>
#include <string>

namespace lockstep::os {

/// Ends the messages of a child that did all its work. A driver that calls exit(0) has not.
inline constexpr std::string_view farewell = "\x04";

inline constexpr const char* without_parent =
    "only Lockstep itself starts a child process; `lockstep --help` lists the commands";

/// The last whole line of what a child sent; empty if there is none.
inline std::string last_message_in(std::string_view text) {
    const std::size_t end = text.rfind('\n');
    if (end == std::string_view::npos) return {};
    text = text.substr(0, end);
    return std::string(text.substr(text.rfind('\n') + 1));
}

inline double seconds_since(std::chrono::steady_clock::time_point then) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

}  // namespace lockstep::os
