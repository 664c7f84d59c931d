#pragma once
// How workers and their scheduler reach each other: between threads, or between MPI's ranks. The MPI module includes
// this header and links nothing of the library, so all that it uses is inline.

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace lockstep::runtime {

/// A value on its way; serialization.hpp makes and reads one. Within a process only the pointer travels.
struct Message {
    std::shared_ptr<const void> value;                ///< null once it has crossed to another process
    std::string (*serialize)(const void*) = nullptr;  ///< gives a multiple of 8 bytes
    std::shared_ptr<std::string> bytes;               ///< shared by the copies, and filled when one first has to cross
    std::size_t from = 0;                             ///< the sender's rank
};

enum class Channel { requests, cancellations, responses, peers };

/// One rank's end of the connection to the others. Any thread may call it.
class Transport {
public:
    /// Finishes the sends.
    virtual ~Transport() = default;

    /// Sends without waiting. Messages on one channel from one rank to another keep their order.
    virtual void send(std::size_t to, Channel channel, Message message) = 0;
    /// The next message from that rank, or from any. Nothing if none comes in time.
    virtual std::optional<Message> receive(Channel channel, std::optional<std::size_t> from,
                                           std::chrono::microseconds timeout) = 0;
    /// Whether all that was sent has left in time. MPI moves a message only while its sender is in one of these calls.
    virtual bool flush(std::chrono::microseconds /*timeout*/) { return true; }

    std::size_t rank = 0, ranks = 1;
    std::size_t rank_on_node = 0;
    std::string host;  ///< the machine's name; empty between threads
};

/// The messages that have reached a rank.
class Inbox {
public:
    void put(Channel channel, Message message) {
        const std::scoped_lock lock(mutex_);
        messages_.emplace_back(channel, std::move(message));
        filled_.notify_all();
    }

    std::optional<Message> take(Channel channel, std::optional<std::size_t> from, std::chrono::microseconds timeout) {
        std::unique_lock lock(mutex_);
        auto next = messages_.end();
        const auto has_come = [&] {
            next = std::ranges::find_if(messages_, [&](const auto& entry) {
                return entry.first == channel && entry.second.from == from.value_or(entry.second.from);
            });
            return next != messages_.end();
        };
        if (!has_come() && (timeout.count() == 0 || !filled_.wait_for(lock, timeout, has_come))) return std::nullopt;
        Message message = std::move(next->second);
        messages_.erase(next);
        return message;
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<std::pair<Channel, Message>> messages_;
};

}  // namespace lockstep::runtime
