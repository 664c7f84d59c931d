#pragma once

#include "os/system.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <string>

namespace lockstep::io {

/// Encodes the pieces of a file on all cores, and hands them over in their order, on the caller's thread.
template <class Encoded = std::string>
class EncoderQueue {
public:
    /// The most input that is being encoded at one time, unless one piece alone is larger.
    static constexpr std::size_t max_bytes = std::size_t{32} << 20;

    explicit EncoderQueue(std::function<void(const Encoded&)> write) : write_(std::move(write)) {}

    /// Starts `encode`, which owns its input of `bytes` bytes. What it throws comes out of a later call.
    template <class Encode>
    void add(std::size_t bytes, Encode encode) {
        write_until(std::clamp<std::size_t>(max_bytes / std::max<std::size_t>(bytes, 1), 1, most_) - 1);
        pending_.push_back(std::async(std::launch::async | std::launch::deferred, std::move(encode)));
    }

    void finish() { write_until(0); }

private:
    void write_until(std::size_t left) {
        while (pending_.size() > left) {
            std::future<Encoded> oldest = std::move(pending_.front());
            pending_.pop_front();
            write_(oldest.get());
        }
    }

    std::function<void(const Encoded&)> write_;
    std::size_t most_ = 2 * os::usable_cores();  ///< pieces at a time: no core idles while the oldest is awaited
    std::deque<std::future<Encoded>> pending_;
};

}  // namespace lockstep::io
