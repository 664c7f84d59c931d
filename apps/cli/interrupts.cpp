#include "cli/interrupts.hpp"

#include "cli/commands.hpp"
#include "io/output_file.hpp"
#include "os/console.hpp"
#include "os/process.hpp"
#include "runtime/stopwatch.hpp"

#include <atomic>
#include <mutex>

namespace lockstep::cli {
namespace {

std::atomic<bool> signalled = false;
std::atomic<bool> patient = false;
std::atomic<bool> silent = false;
/// Never destroyed, because a signal may arrive while the program exits.
std::string* const last_advice = new std::string;
std::mutex advice_mutex;

constexpr const char* crash_message =
    "error: the job crashed, probably within the OpenCL driver; run `lockstep doctor` to find the cause\n";
std::string bad_access_message;

[[noreturn]] void exit_now(const char* message, Exit status) {
    io::OutputFile::abandon_all();
    os::print_error(message);
    os::exit_at_once(static_cast<int>(status));
}

void respond_to_crash(bool is_bad_access) {
    exit_now(is_bad_access && !bad_access_message.empty() ? bad_access_message.c_str() : crash_message,
             Exit::system_failed);
}

}  // namespace

void handle_interrupts() {
#ifndef __SANITIZE_ADDRESS__  // whose own report says more
    os::on_crash(respond_to_crash);
#endif
    os::on_interrupt([] {
        signalled = true;
        // `timeout` and job schedulers send several signals at once, which are one request.
        for (const runtime::Stopwatch waited; patient || waited.seconds() < 0.6;) {
            if (os::await_ctrl_c(std::chrono::milliseconds(50)) && waited.seconds() > 1) break;
        }
        exit_now(silent ? "" : ("error: " + interrupt_message() + "\n").c_str(), Exit::interrupted);
    });
}

void fail_at_once(const std::string& message) {
    exit_now(message.empty() ? "" : ("error: " + message + "\n").c_str(), Exit::system_failed);
}

void report_crashes_as(const std::string& message) {
    bad_access_message = message.empty() ? "" : "error: " + message + "\n";
    os::on_crash(respond_to_crash);
}

std::string interrupt_message() {
    const std::scoped_lock lock(advice_mutex);
    return last_advice->empty() ? "interrupted" : "interrupted; " + *last_advice;
}

void advise_on_interrupt(std::string advice) {
    const std::scoped_lock lock(advice_mutex);
    *last_advice = std::move(advice);
}

void exit_silently_on_interrupt() {
    silent = true;
}

bool interrupted() {
    return signalled;
}

SavingTime::SavingTime(bool needed) {
    patient = needed;
}

SavingTime::~SavingTime() {
    patient = false;
}

}  // namespace lockstep::cli
