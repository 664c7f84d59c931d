#include "api/call.hpp"

#include "io/error.hpp"
#include "os/system.hpp"

#include <array>
#include <cfenv>
#include <utility>

namespace lockstep::api {
namespace {

constexpr const char* out_of_memory = "out of memory; free some, or try a smaller job";

struct Messages {
    const char* error = "";
    lockstep_diagnostic parts{LOCKSTEP_ERROR_NONE, 0, "", "", "", ""};
    std::string error_storage;
    Diagnostic parts_storage;
    Warnings warnings;
    std::vector<std::string> sources;
};

// An atexit handler or a destructor may call after the thread's objects are destroyed, so the end of the thread only
// empties its messages.
alignas(Messages) thread_local std::array<std::byte, sizeof(Messages)> room_for_last;
thread_local Messages& last = *new (room_for_last.data()) Messages;
thread_local const struct Emptier {
    ~Emptier() {
        std::destroy_at(&last);
        std::construct_at(&last);
    }
} emptier;

/// That of the innermost call on this thread.
thread_local std::fenv_t* callers_environment = nullptr;

/// Games and libraries built with -ffast-math flush denormals for their whole thread, which would change our bits.
class DefaultArithmetic {
public:
    DefaultArithmetic() : outer_(std::exchange(callers_environment, &callers_)) {
        std::fegetenv(&callers_);
        os::reset_floating_point();
    }
    ~DefaultArithmetic() {
        std::fesetenv(&callers_);
        callers_environment = outer_;
    }
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;

private:
    std::fenv_t callers_{};
    std::fenv_t* outer_;
};

static_assert(static_cast<int>(ErrorKind::cancelled) == LOCKSTEP_ERROR_CANCELLED);

/// Sets this thread's error to the exception that is being handled.
void keep_error() {
    Diagnostic& parts = last.parts_storage;
    try {
        throw;
    } catch (const std::exception& error) {
        parts = diagnostic_of(error);
    } catch (...) {
        parts = {.kind = ErrorKind::system, .cause = "the progress callback or the driver threw an unknown exception"};
    }
    for (std::string* const part : {&parts.cause, &parts.remedy}) *part = worded(*part);
    last.error = last.error_storage.assign(message_of(parts)).c_str();
    last.parts = {static_cast<std::int32_t>(parts.kind),
                  parts.formula_line,
                  parts.setting.c_str(),
                  parts.place.c_str(),
                  parts.cause.c_str(),
                  parts.remedy.c_str()};
}

}  // namespace

std::vector<std::string>& last_sources() {
    return last.sources;
}

CallersArithmetic::CallersArithmetic() {
    std::fesetenv(callers_environment);
}

CallersArithmetic::~CallersArithmetic() {
    std::fegetenv(callers_environment);
    os::reset_floating_point();
}

lockstep_status run_call(const std::function<void(Warnings&)>& body) noexcept {
    Warnings warnings;  // not yet in `last`, which a call from a progress callback overwrites
    try {
        try {
            const DefaultArithmetic arithmetic;
            body(warnings);
            last = {.sources = std::move(last.sources)};
        } catch (...) {
            keep_error();
        }
        for (std::string& warning : warnings) warning = worded(warning);
    } catch (const std::bad_alloc&) {
        last = {out_of_memory, {LOCKSTEP_ERROR_MEMORY, 0, "", "", out_of_memory, ""}};
        warnings.clear();
    }
    last.warnings = std::move(warnings);
    return status_of(static_cast<ErrorKind>(last.parts.kind));
}

}  // namespace lockstep::api

using lockstep::api::last;

const char* lockstep_last_error() {
    return last.error;
}

const lockstep_diagnostic* lockstep_last_diagnostic() {
    return &last.parts;
}

const char* lockstep_last_warning(size_t index) {
    return index < last.warnings.size() ? last.warnings[index].c_str() : nullptr;
}

const char* lockstep_last_source(size_t index) {
    return index < last.sources.size() ? last.sources[index].c_str() : nullptr;
}
