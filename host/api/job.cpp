#include "api/job.hpp"

#include "api/arguments.hpp"
#include "io/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/open_device.hpp"

void lockstep_device::release(std::shared_ptr<void> object) {
    {
        const std::scoped_lock lock(released_lock_);
        released_.push_back(std::move(object));
    }
    if (user == std::this_thread::get_id()) return;
    if (const std::unique_lock idle(turn, std::try_to_lock); idle) destroy_released();
}

void lockstep_device::destroy_released() {
    std::vector<std::shared_ptr<void>> objects;
    const std::scoped_lock lock(released_lock_);
    objects.swap(released_);
}

namespace lockstep::api {

runtime::Execution execution_of(const lockstep_options* given) {
    const lockstep_options options = given != nullptr ? read_struct(given, "options") : lockstep_options{};
    if ((options.flags & ~std::uint64_t{LOCKSTEP_VERIFY | LOCKSTEP_SHOW_SOURCE}) != 0)
        throw input_error("options has a flag set that this release does not know; upgrade Lockstep");
    ProgressCallback callback;
    if (options.progress != nullptr) {
        callback = [options](double done) {
            const CallersArithmetic arithmetic;
            return options.progress(done, options.context) != 0;
        };
    }
    return {{}, (options.flags & LOCKSTEP_VERIFY) != 0, runtime::Progress(std::move(callback)), true};
}

void check_not_forked(std::int64_t owner) {
    if (os::process_id() != owner)
        throw system_failure("a forked child cannot use the devices that its parent has listed or opened; start the "
                             "process with spawn, not fork");
}

Job::Job(lockstep_device* device, const lockstep_options* options, Warnings& warnings,
         const std::function<runtime::Needs()>& needs)
    : device_(required(device, "device")), warnings_(warnings), execution_(execution_of(options)) {
    check_not_forked(device_.process);
    if (device_.user == std::this_thread::get_id())
        throw input_error("a progress callback cannot start a job on the device that called it; open another");
    turn_ = std::unique_lock(device_.turn, std::defer_lock);
    while (!turn_.try_lock_for(std::chrono::milliseconds(50))) execution_.progress.report(0);
    backend_ = &backend_for(needs);
    if (const runtime::Target usual = device_.backend->target(); !usual.is_reference() && usual.device().has_failed()) {
        device_.launches = {};
        device_.raw_kernels.clear();
    }
    backend_->recover();
    execution_.target = backend_->target();
    device_.user = std::this_thread::get_id();
    found_device_idle_ = std::exchange(device_.is_idle, false);
    if (options == nullptr || (options->flags & LOCKSTEP_SHOW_SOURCE) == 0) return;
    last_sources().clear();
    sources_.emplace(runtime::SourceLog::Threads::own,
                     [](const std::string& /*kernel*/, const std::string& text) { last_sources().push_back(text); });
}

runtime::Backend& Job::backend_for(const std::function<runtime::Needs()>& needs) {
    const runtime::Target usual = device_.backend->target();
    if (!needs || usual.is_reference() ||
        (usual.device().info().fp64.is_exact() && usual.device().info().fp64.slowdown == 1))
        return *device_.backend;
    const runtime::Needs wanted = needs();
    const std::string spec = runtime::spec_for_job(runtime::inventory().devices, device_.spec, wanted, warnings_);
    if (spec != device_.spec && !device_.with_doubles)
        device_.with_doubles.emplace(runtime::BackendOptions{spec, device_.shape}, warnings_);
    runtime::Backend& chosen = spec != device_.spec ? *device_.with_doubles : *device_.backend;
    runtime::warn_of_slow_doubles(chosen.target().device(), wanted, warnings_);
    return chosen;
}

void Job::mention_emulation(const std::function<runtime::Needs()>& needs) const {
    const runtime::Target target = execution_.target;
    if (device_.has_mentioned_emulation || target.is_reference() || target.device().info().fp64.is_exact()) return;
    const runtime::Needs wanted = needs();
    device_.has_mentioned_emulation = wanted.doubles == runtime::Needs::Doubles::exact;
    runtime::warn_of_slow_doubles(target.device(), wanted, warnings_);
}

Job::~Job() {
    if (std::uncaught_exceptions() != 0) device_.launches.empty_sums.clear();  // memory may be short
    device_.destroy_released();
    device_.user = std::thread::id();
}

double Job::accept(const runtime::Report& report) const {
    warnings_.insert(warnings_.end(), report.warnings.begin(), report.warnings.end());
    if (execution_.target.has_pool())
        std::ranges::copy(execution_.target.pool().warnings, std::back_inserter(warnings_));
    if (execution_.verify && !execution_.compares())
        warnings_.emplace_back("nothing was compared, because the reference itself ran this job");
    if (!report.verification) return 0;
    report.verification->require_passed();
    return report.verification->share;
}

}  // namespace lockstep::api
