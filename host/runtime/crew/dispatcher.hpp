#pragma once

#include "runtime/crew/crew.hpp"
#include "runtime/pacer.hpp"

#include <deque>
#include <functional>

namespace lockstep::runtime {

/// The part of a `Team` that needs no types: it decides which member does what.
class Dispatcher {
public:
    using Take = std::function<bool(Range, const void*)>;

    Dispatcher(const Execution& execution, const TaskType& type, Value setup, bool small);
    /// Cancels what is under way, and waits until the task is closed everywhere.
    ~Dispatcher();
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;

    [[nodiscard]] Crew& crew() const { return crew_; }

    bool spread(const Value& order, Range whole, double weight, const Progress& progress, const Take& take);
    std::vector<Answer> each(std::span<const Value> orders);

private:
    /// What is known of a member.
    struct Hand {
        enum class State { closed, opening, idle, working, out };

        State state = State::closed;
        bool called = false;                 ///< it has been asked to open, and so needs closing
        std::optional<std::uint64_t> piece;  ///< the first unit of the piece for which its reply is still wanted
        Grain grain;
        Pacer pacer{1, 1};
        double rate = 0;  ///< units a second
    };

    /// A range that has been handed out, and not yet taken.
    struct Piece {
        Range range;
        unsigned hands = 0;  ///< that work on it
        Stopwatch age;
        Value reply;
    };

    [[nodiscard]] std::size_t count(Hand::State state) const;
    void open(std::size_t member);
    void hand_out(const Value& order);
    Piece* piece_for(const Hand& hand);
    [[nodiscard]] std::uint64_t size_for(const Hand& hand) const;
    std::optional<Answer> wait(const Progress& progress);
    void absorb(const Answer& answer, double weight);
    void drop(std::size_t member, const std::exception_ptr& error);
    void cancel_work();

    std::unique_ptr<Crew> own_crew_;
    Crew& crew_;
    const TaskType& type_;
    Value setup_;
    bool small_;
    bool has_opened_ = false;
    std::vector<Hand> hands_;
    std::deque<Piece> pieces_;  ///< in order
    Range left_;                ///< not yet in a piece
};

}  // namespace lockstep::runtime
