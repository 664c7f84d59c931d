#pragma once

#include "runtime/scheduler/scheduler_core.hpp"
#include "runtime/scheduler/serialization.hpp"

namespace lockstep::runtime {

/// Runs a task on whatever an execution has: the reference, one device, several, or MPI's ranks. A task is a class like
/// this one, whose three types can be serialised.
///
///     struct Squares {
///         static constexpr std::string_view name = "squares";  // no other task's
///         using Setup = ...;      // for the whole job
///         using Arguments = ...;  // for some ranges
///         using Result = ...;     // of one range; it must not refer to the device
///
///         Squares(const Setup&, Worker&);  // once on each worker, whose target may be the reference
///         RangeLimits limits() const;
///         Result run(const Arguments&, Range, const Progress&);
///     };
template <class Task>
class Scheduler {
public:
    using Setup = typename Task::Setup;
    using Arguments = typename Task::Arguments;
    using Result = typename Task::Result;

    /// `setup` outlives the scheduler. A `small` job is not worth more than one worker.
    Scheduler(const Execution& execution, const Setup& setup, bool small = false)
        : core_(execution, Task::name, message_of(std::shared_ptr<const Setup>(std::shared_ptr<void>(), &setup)),
                small) {
        static_cast<void>(registered);
    }

    [[nodiscard]] WorkerPool& pool() const { return core_.pool(); }

    /// Cuts `whole` into ranges, and hands them out as workers finish. A range may be run twice, so its result must
    /// depend on nothing else. `take(range, result)` gets them in order on this thread, and may return false to stop
    /// early, which this then returns too. After that or an exception, the scheduler takes no more work. `weight` is a
    /// unit's work, for the workers' shares.
    template <class Take>
    bool for_each_range(Arguments arguments, Range whole, double weight, const Progress& progress, Take&& take) {
        return core_.for_each_range(
            message_with(std::move(arguments)), whole, weight, progress,
            [&](Range range, const Message& result) { return take(range, *value_of<Result>(result)); });
    }

    /// Runs each of the first workers on its own arguments, if it has some, and waits for them all. Any failure ends
    /// the job.
    std::vector<std::shared_ptr<const Result>> on_each_worker(std::vector<std::optional<Arguments>> arguments) {
        std::vector<std::optional<Message>> messages;
        for (auto& own : arguments)
            messages.push_back(own ? std::optional(message_with(std::move(*own))) : std::nullopt);
        std::vector<std::shared_ptr<const Result>> results;
        for (const Response& response : core_.on_each_worker(messages))
            results.push_back(response.has_result ? value_of<Result>(response.result) : nullptr);
        return results;
    }

private:
    class Open final : public OpenTask {
    public:
        Open(const Message& setup, Worker& worker) : setup_(value_of<Setup>(setup)), task_(*setup_, worker) {}

        static std::unique_ptr<OpenTask> make(const Message& setup, Worker& worker) {
            return std::make_unique<Open>(setup, worker);
        }
        [[nodiscard]] RangeLimits limits() const override { return task_.limits(); }
        Message run(const Message& arguments, Range range, const Progress& progress) override {
            return message_with(task_.run(*value_of<Arguments>(arguments), range, progress));
        }

    private:
        std::shared_ptr<const Setup> setup_;
        Task task_;
    };

    /// Set as the program starts, so that a rank which only serves knows the task too.
    static inline const bool registered = OpenTask::add_opener(Task::name, Open::make);

    SchedulerCore core_;
};

}  // namespace lockstep::runtime
