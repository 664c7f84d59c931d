#include "runtime/job.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "runtime/crew/crew.hpp"
#include "runtime/device.hpp"

namespace lockstep::runtime {
namespace {

double build_seconds(const Device* device, const Crew* crew) {
    if (crew != nullptr) return crew->build_seconds;
    return device != nullptr ? device->build_seconds() : 0;
}

}  // namespace

void Progress::report(double done) const {
    if (callback_ && !callback_(from_ + span_ * done)) throw Cancelled();
}

Progress Progress::part(double from, double to) const {
    Progress result = *this;
    result.from_ = from_ + span_ * from;
    result.span_ = span_ * (to - from);
    return result;
}

Verification Verification::of(std::uint64_t checked, std::uint64_t total, std::string_view noun,
                              std::string difference) {
    if (checked == total) return {1, "all " + io::counted(total, noun), std::move(difference)};
    return {static_cast<double>(checked) / static_cast<double>(total),
            io::with_commas(checked) + " of " + io::counted(total, noun), std::move(difference)};
}

ComputeClock::ComputeClock(const Device* device, const Crew* crew)
    : device_(device), crew_(crew), excluded_(-build_seconds(device, crew)) {}

double ComputeClock::seconds() const {
    return stopwatch_.seconds() - build_seconds(device_, crew_) - excluded_;
}

}  // namespace lockstep::runtime
