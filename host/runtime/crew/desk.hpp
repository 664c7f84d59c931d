#pragma once

#include "runtime/crew/crew.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace lockstep::runtime {

/// A member's side of a crew: it holds the open task, and answers calls.
class Desk {
public:
    Desk(std::size_t member, const Seat& seat) : member_(member), seat_(seat) {}

    /// An error goes into the answer.
    Answer answer(const Call& call, const Progress& progress);

private:
    std::size_t member_;
    Seat seat_;
    Value setup_;
    std::unique_ptr<Worker> worker_;  // after the setup, to which it refers
};

/// A queue between threads.
template <class T>
class Mailbox {
public:
    void put(T value) {
        const std::scoped_lock lock(mutex_);
        values_.push_back(std::move(value));
        filled_.notify_one();
    }

    /// Nothing if it stays empty for that long.
    std::optional<T> take(std::chrono::microseconds patience) {
        std::unique_lock lock(mutex_);
        if (!filled_.wait_for(lock, patience, [&] { return !values_.empty(); })) return std::nullopt;
        T value = std::move(values_.front());
        values_.pop_front();
        return value;
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<T> values_;
};

/// A desk on a thread of its own.
class DeskThread {
public:
    DeskThread(std::size_t member, const Seat& seat, Mailbox<Answer>& answers);
    ~DeskThread();
    DeskThread(const DeskThread&) = delete;
    DeskThread& operator=(const DeskThread&) = delete;

    void call(Call call);
    void cancel() { cancelled_ = true; }

private:
    Mailbox<Call> calls_;  ///< one without a type ends the thread
    std::atomic<bool> cancelled_ = false;
    std::thread thread_;
};

}  // namespace lockstep::runtime
