#include "runtime/job.hpp"

#include "lockstep/error.hpp"
#include "runtime/device.hpp"
#include "runtime/scheduler/worker_pool.hpp"

#include <utility>

namespace lockstep::runtime {

void Progress::report(double done) const {
    if (callback_ && !callback_(from_ + span_ * done)) throw Cancelled();
}

Progress Progress::part(double from, double to) const {
    Progress result = *this;
    result.from_ = from_ + span_ * from;
    result.span_ = span_ * (to - from);
    return result;
}

Device& DeferredDevice::open() {
    if (device_ != nullptr) return *device_;
    const Stopwatch watch;
    device_ = &open_();
    opening_seconds_ = watch.seconds() - device_->build_seconds();
    return *device_;
}

double DeferredDevice::setup_seconds() const {
    return device_ != nullptr ? opening_seconds_ + device_->build_seconds() : 0;
}

ComputeClock::ComputeClock(const Device* device, const WorkerPool* pool, const DeferredDevice* deferred)
    : device_(device), pool_(pool), deferred_(deferred), counted_until_(now()) {}

double ComputeClock::now() const {
    if (deferred_ != nullptr) return stopwatch_.seconds() - deferred_->setup_seconds();
    if (pool_ != nullptr) return stopwatch_.seconds() - pool_->build_seconds;
    return stopwatch_.seconds() - (device_ != nullptr ? device_->build_seconds() : 0);
}

double ComputeClock::seconds() const {
    return counted_ + (running_ ? now() - counted_until_ : 0);
}

void ComputeClock::excluding_idle_time(const std::function<void()>& work) {
    // In a pool the device belongs to its worker's thread.
    if (device_ == nullptr || pool_ != nullptr || !running_) return excluding(work);
    const Setting stopped(*this, false);
    counted_ += device_->busy_seconds_during(work);
}

bool ComputeClock::set_running(bool running) {
    counted_ = seconds();
    counted_until_ = now();
    return std::exchange(running_, running);
}

}  // namespace lockstep::runtime
