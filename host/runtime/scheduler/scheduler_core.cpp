#include "runtime/scheduler/scheduler_core.hpp"

#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lockstep::runtime {
namespace {

/// Results are taken in order. This many for each worker may wait for an earlier one, which bounds the memory.
constexpr std::size_t ranges_a_worker = 6;
/// Towards the end ranges shrink, so that workers finish together, but not below this, or launches would dominate.
constexpr double shortest_seconds = 0.004;
/// An idle worker repeats a range that has been out for this long, plus twice the time that it would take itself.
constexpr double grace_seconds = 0.05;

}  // namespace

SchedulerCore::SchedulerCore(const Execution& execution, std::string_view task, Message setup, bool small)
    : own_pool_(execution.target.has_pool() ? nullptr : std::make_unique<WorkerPool>(execution.target)),
      pool_(own_pool_ ? *own_pool_ : execution.target.pool()), task_(task), setup_(std::move(setup)), small_(small),
      statuses_(pool_.workers.size()) {
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
        if (pool_.workers[i].lost) statuses_[i].state = State::out;
    }
}

SchedulerCore::~SchedulerCore() {
    // The job has its result or its error by now, so a further failure is of no interest.
    const auto await = [&](std::size_t responses) {
        while (responses > 0) {
            if (pool_.receive({})) --responses;
        }
    };
    cancel_running();
    const Stopwatch waiting;
    await(count(State::opening) + count(State::running));
    if (count(State::opening) != 0) pool_.build_seconds += waiting.seconds();
    std::size_t closing = 0;
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
        if (!statuses_[i].needs_closing) continue;
        pool_.send(i, {Request::Kind::close});
        ++closing;
    }
    await(closing);
}

std::size_t SchedulerCore::count(State state) const {
    return std::ranges::count(statuses_, state, &WorkerStatus::state);
}

void SchedulerCore::open(std::size_t worker) {
    pool_.send(worker, {Request::Kind::open, task_}, setup_);
    statuses_[worker].state = State::opening;
    statuses_[worker].needs_closing = true;
}

void SchedulerCore::cancel_running() {
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
        if (statuses_[i].state == State::running) pool_.cancel(i);
        statuses_[i].range.reset();
    }
}

std::uint64_t SchedulerCore::size_for(const WorkerStatus& status) const {
    if (statuses_.size() == 1 || small_)
        return status.limits.paces_itself ? status.limits.most : std::max(status.limits.least, status.pacer.size());
    double all = 0;
    for (const WorkerStatus& other : statuses_) all += other.state == State::out ? 0 : other.rate;
    const double share = status.rate == 0 ? 1 : status.rate / all;
    const double fair = std::max(static_cast<double>(left_.count) * share / 2, status.rate * shortest_seconds);
    return std::max(status.limits.least,
                    std::min(status.pacer.size(), static_cast<std::uint64_t>(std::min(fair, 0x1p63))));
}

/// One that a failed worker has left, else a new one, else one that a slower worker holds up.
SchedulerCore::PendingRange* SchedulerCore::range_for(const WorkerStatus& status) {
    const std::uint64_t size = size_for(status);
    auto orphan = std::ranges::find_if(
        pending_, [](const PendingRange& pending) { return !pending.result && pending.workers == 0; });
    if (orphan != pending_.end()) {
        if (const Range range = orphan->range; range.count > size) {
            orphan->range = {range.first + size, range.count - size};
            orphan = pending_.insert(orphan, PendingRange{Range{range.first, size}});
        }
        return &*orphan;
    }
    if (left_.count != 0 && pending_.size() < ranges_a_worker * statuses_.size()) {
        const Range range{left_.first, std::min(size, left_.count)};
        left_ = {range.end(), left_.count - range.count};
        return &pending_.emplace_back(PendingRange{range});
    }
    const auto late = std::ranges::find_if(pending_, [&](const PendingRange& pending) {
        return !pending.result && pending.workers == 1 && pending.range.count <= status.limits.most &&
               (pending.age.seconds() - grace_seconds) * status.rate > 2 * static_cast<double>(pending.range.count);
    });
    return late != pending_.end() ? &*late : nullptr;
}

void SchedulerCore::hand_out(const Message& arguments) {
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
        WorkerStatus& status = statuses_[i];
        if (status.state == State::closed && (!small_ || count(State::closed) + count(State::out) == statuses_.size()))
            open(i);
        PendingRange* const pending = status.state == State::idle ? range_for(status) : nullptr;
        if (pending == nullptr) continue;
        pool_.send(i, {Request::Kind::run, task_, pending->range}, arguments);
        status.state = State::running;
        status.range = pending->range.first;
        ++pending->workers;
    }
}

std::optional<Response> SchedulerCore::receive(const Progress& progress) {
    auto response = pool_.receive(progress);
    if (!response) return response;
    WorkerStatus& status = statuses_[response->worker];
    if (status.state == State::opening && !response->error.thrown) {
        status.limits = response->limits;
        status.pacer = Pacer(status.limits.least, status.limits.most, status.limits.least);
        if (!std::exchange(has_opened_, true)) pool_.build_seconds += response->build_seconds;
    }
    status.state = State::idle;
    return response;
}

/// Throws the error if no worker is left, or if it is not one that another device might be spared.
void SchedulerCore::drop(std::size_t worker, const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const Cancelled&) {
        if (statuses_.size() == 1) throw;  // else it was asked to give up a range that is no longer needed
    } catch (const Error& failure) {
        statuses_[worker].state = State::out;
        if (!pool_.survives_failures || count(State::out) == statuses_.size()) throw;
        pool_.workers[worker].lost = dynamic_cast<const InputError*>(&failure) == nullptr;
        const std::string warning = fmt::format("the other devices took over from number {} of the {} chosen: {}",
                                                worker + 1, statuses_.size(), message_of(failure));
        if (std::ranges::count(pool_.warnings, warning) == 0) pool_.warnings.push_back(warning);
    }
}

void SchedulerCore::record(const Response& response, double weight) {
    WorkerStatus& status = statuses_[response.worker];
    const auto first = std::exchange(status.range, std::nullopt);
    if (!first) return;
    PendingRange& pending =
        *std::ranges::find(pending_, *first, [](const PendingRange& each) { return each.range.first; });
    --pending.workers;
    if (response.error.thrown) return;
    pending.result = response.result;
    status.pacer.record(pending.range.count, response.seconds);
    status.rate = static_cast<double>(pending.range.count) / std::max(response.seconds, 1e-6);
    pool_.workers[response.worker].work += weight * static_cast<double>(pending.range.count);
    for (std::size_t i = 0; i < statuses_.size(); ++i) {
        if (statuses_[i].range != first) continue;
        pool_.cancel(i);
        statuses_[i].range.reset();
    }
}

bool SchedulerCore::for_each_range(const Message& arguments, Range whole, double weight, const Progress& progress,
                                   const Take& take) {
    const auto share = [&](std::uint64_t unit) {
        return static_cast<double>(unit - whole.first) / static_cast<double>(whole.count);
    };
    pending_.clear();
    left_ = whole;
    while (left_.count != 0 || !pending_.empty()) {
        hand_out(arguments);
        const Range head = pending_.empty() ? Range{left_.first} : pending_.front().range;
        if (statuses_.size() > 1) progress.report(share(head.first));
        const auto response = receive(progress.part(share(head.first), share(head.end())));
        if (!response) continue;
        record(*response, weight);
        if (response->error.thrown) drop(response->worker, response->error.thrown);
        hand_out(arguments);
        for (; !pending_.empty() && pending_.front().result; pending_.pop_front()) {
            if (!take(pending_.front().range, *pending_.front().result)) return false;
        }
    }
    return true;
}

std::vector<Response> SchedulerCore::on_each_worker(std::span<const std::optional<Message>> arguments) {
    std::vector<Response> responses(arguments.size());
    has_opened_ = true;
    const auto settle = [&] {
        double longest_build = 0;
        while (count(State::opening) + count(State::running) != 0) {
            const auto response = receive({});
            if (!response) continue;
            if (response->error.thrown) std::rethrow_exception(response->error.thrown);
            responses[response->worker] = *response;
            longest_build = std::max(longest_build, response->build_seconds);
        }
        pool_.build_seconds += longest_build;
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i] && !statuses_[i].needs_closing) open(i);
    }
    settle();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!arguments[i]) continue;
        pool_.send(i, {Request::Kind::run, task_}, *arguments[i]);
        statuses_[i].state = State::running;
    }
    settle();
    return responses;
}

}  // namespace lockstep::runtime
