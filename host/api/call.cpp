#include "api/call.hpp"

#include "lockstep/error.hpp"

#include <array>
#include <cfenv>
#include <memory>
#include <utility>

namespace lockstep::api {
namespace {

constexpr const char* out_of_memory = "out of memory; free some, or try a smaller job";

struct Messages {
    const char* error = "";
    std::string error_storage;
    Warnings warnings;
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
        std::fesetenv(FE_DFL_ENV);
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

lockstep_status ending(lockstep_status status, const char* error) noexcept {
    try {
        last.error = last.error_storage.assign(error).c_str();
    } catch (const std::bad_alloc&) {
        last.error = out_of_memory;
    }
    return status;
}

lockstep_status outcome_of(const std::function<void(Warnings&)>& body, Warnings& warnings) noexcept {
    try {
        const DefaultArithmetic arithmetic;
        body(warnings);
        return ending(LOCKSTEP_OK, "");
    } catch (const VerificationError& error) {
        return ending(LOCKSTEP_VERIFICATION_ERROR, error.what());
    } catch (const InputError& error) {
        return ending(LOCKSTEP_INPUT_ERROR, error.what());
    } catch (const Cancelled& error) {
        return ending(LOCKSTEP_CANCELLED, error.what());
    } catch (const std::bad_alloc&) {
        return ending(LOCKSTEP_SYSTEM_ERROR, out_of_memory);
    } catch (const std::exception& error) {
        return ending(LOCKSTEP_SYSTEM_ERROR, error.what());
    } catch (...) {
        return ending(LOCKSTEP_SYSTEM_ERROR, "the progress callback or the driver threw an unknown exception");
    }
}

}  // namespace

CallersArithmetic::CallersArithmetic() {
    std::fesetenv(callers_environment);
}

CallersArithmetic::~CallersArithmetic() {
    std::fegetenv(callers_environment);
    std::fesetenv(FE_DFL_ENV);
}

lockstep_status run_call(const std::function<void(Warnings&)>& body) noexcept {
    Warnings warnings;  // not yet in `last`, which a call from a progress callback overwrites
    const lockstep_status status = outcome_of(body, warnings);
    last.warnings = std::move(warnings);
    return status;
}

}  // namespace lockstep::api

using lockstep::api::last;

const char* lockstep_last_error() {
    return last.error;
}

const char* lockstep_last_warning(size_t index) {
    return index < last.warnings.size() ? last.warnings[index].c_str() : nullptr;
}
