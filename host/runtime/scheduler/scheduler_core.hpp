#pragma once

#include "runtime/pacer.hpp"
#include "runtime/scheduler/worker_pool.hpp"

#include <deque>

namespace lockstep::runtime {

/// The part of a `Scheduler` that needs no types: it decides which worker runs what. Ranges shrink towards the end, as
/// in guided self-scheduling (Polychronopoulos and Kuck, IEEE Trans. Computers 36(12), 1987), and an idle worker
/// repeats a straggler's, as MapReduce's backup tasks do (Dean and Ghemawat, OSDI 2004).
class SchedulerCore {
public:
    using Take = std::function<bool(Range, const Message&)>;

    SchedulerCore(const Execution& execution, std::string_view task, Message setup, bool small);
    /// Cancels what is under way, and waits until the task is closed everywhere.
    ~SchedulerCore();
    SchedulerCore(const SchedulerCore&) = delete;
    SchedulerCore& operator=(const SchedulerCore&) = delete;

    [[nodiscard]] WorkerPool& pool() const { return pool_; }

    bool for_each_range(const Message& arguments, Range whole, double weight, const Progress& progress,
                        const Take& take);
    std::vector<Response> on_each_worker(std::span<const std::optional<Message>> arguments);

private:
    enum class State { closed, opening, idle, running, out };

    struct WorkerStatus {
        State state = State::closed;
        bool needs_closing = false;
        std::optional<std::uint64_t> range;  ///< the first unit of the range whose result this worker still owes
        RangeLimits limits;
        Pacer pacer{1, 1};
        double rate = 0;  ///< units a second
    };

    /// A range that has been handed out, and whose result has not been taken yet.
    struct PendingRange {
        Range range;
        unsigned workers = 0;  ///< how many are running the range
        Stopwatch age;
        std::optional<Message> result;
    };

    [[nodiscard]] std::size_t count(State state) const;
    void open(std::size_t worker);
    void hand_out(const Message& arguments);
    PendingRange* range_for(const WorkerStatus& status);
    [[nodiscard]] std::uint64_t size_for(const WorkerStatus& status) const;
    std::optional<Response> receive(const Progress& progress);
    void record(const Response& response, double weight);
    void drop(std::size_t worker, const std::exception_ptr& error);
    void cancel_running();

    std::unique_ptr<WorkerPool> own_pool_;
    WorkerPool& pool_;
    std::string task_;
    Message setup_;
    bool small_;
    bool has_opened_ = false;
    std::vector<WorkerStatus> statuses_;
    std::deque<PendingRange> pending_;  ///< in order
    Range left_;                        ///< not yet handed out
};

}  // namespace lockstep::runtime
