#pragma once

#include "runtime/crew/dispatcher.hpp"
#include "runtime/crew/parcel.hpp"

namespace lockstep::runtime {

/// The type of a task, which is a class like this one. Its three types must be fit for a `Parcel`.
///
///     struct Squares {
///         static constexpr std::string_view name = "squares";
///         using Setup = ...;  // for the whole job
///         using Order = ...;  // for some ranges
///         using Reply = ...;  // for one range; it must not refer to the device
///
///         Squares(const Setup&, const Seat&);
///         Grain grain() const;
///         Reply operator()(const Order&, Range, const Progress&);
///     };
template <class Task>
const TaskType& task_type() {
    class Open final : public Worker {
    public:
        Open(const void* setup, const Seat& seat) : task_(*static_cast<const typename Task::Setup*>(setup), seat) {}

        [[nodiscard]] Grain grain() const override { return task_.grain(); }
        Value work(const void* order, Range range, const Progress& progress) override {
            return std::make_shared<typename Task::Reply>(
                task_(*static_cast<const typename Task::Order*>(order), range, progress));
        }

    private:
        Task task_;
    };
    constexpr auto codec = []<class T>(const T*) {
        return TaskType::Codec{[](Parcel& parcel, const void* value) { parcel.pack(*static_cast<const T*>(value)); },
                               [](Parcel& parcel) -> Value { return std::make_shared<T>(parcel.unpack<T>()); }};
    };
    static const TaskType type{Task::name, codec(static_cast<const typename Task::Setup*>(nullptr)),
                               codec(static_cast<const typename Task::Order*>(nullptr)),
                               codec(static_cast<const typename Task::Reply*>(nullptr)),
                               [](const void* setup, const Seat& seat) -> std::unique_ptr<Worker> {
                                   return std::make_unique<Open>(setup, seat);
                               }};
    return type;
}

/// A task on whatever an execution has: one device, several, or a cluster.
template <class Task>
class Team {
public:
    using Order = typename Task::Order;
    using Reply = typename Task::Reply;

    /// `setup` outlives the team. A `small` job is not worth more than one member.
    Team(const Execution& execution, const typename Task::Setup& setup, bool small = false)
        : dispatcher_(execution, task_type<Task>(), Value(Value(), &setup), small) {}

    [[nodiscard]] Crew& crew() const { return dispatcher_.crew(); }

    /// Cuts `whole` into ranges, and hands them out as members finish. A range may be done twice, so a reply must
    /// depend on nothing else. `take(range, reply)` gets them in order on this thread, and may return false to stop
    /// early, which this then returns too. After that or an exception, the team takes no more work. `weight` is a
    /// unit's work, for the members' shares.
    template <class Take>
    bool spread(Order order, Range whole, double weight, const Progress& progress, Take&& take) {
        return dispatcher_.spread(
            std::make_shared<Order>(std::move(order)), whole, weight, progress,
            [&](Range range, const void* reply) { return take(range, *static_cast<const Reply*>(reply)); });
    }

    /// Gives each of the first members its own order, if it has one, and waits for them all. Any failure ends the job.
    std::vector<std::shared_ptr<const Reply>> each(std::vector<std::optional<Order>> orders) {
        std::vector<Value> values;
        for (auto& order : orders) values.push_back(order ? std::make_shared<Order>(std::move(*order)) : nullptr);
        std::vector<std::shared_ptr<const Reply>> replies;
        for (const Answer& answer : dispatcher_.each(values))
            replies.push_back(std::static_pointer_cast<const Reply>(answer.reply));
        return replies;
    }

private:
    Dispatcher dispatcher_;
};

}  // namespace lockstep::runtime
