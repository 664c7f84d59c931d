#pragma once

#include "life/census/soup_fate.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace lockstep::life::census {

/// Runs `search_serially` for the soups that a device has given up, on the host's other cores, while the device goes
/// on.
class HostSearch {
public:
    /// `recipe` must outlive the search.
    explicit HostSearch(const Recipe& recipe) : recipe_(recipe) {}
    ~HostSearch();
    HostSearch(const HostSearch&) = delete;
    HostSearch& operator=(const HostSearch&) = delete;

    void add(std::uint64_t number);
    /// How many soups are still to be done.
    [[nodiscard]] std::uint64_t waiting() const { return waiting_; }
    /// Waits for all the soups, and calls `report` meanwhile.
    Tally finish(const std::function<void()>& report);

private:
    void work();

    const Recipe& recipe_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::uint64_t> queue_;
    std::atomic<std::uint64_t> waiting_ = 0;
    std::atomic<bool> stopping_ = false;
    Tally tally_;
    std::exception_ptr error_;
    std::vector<std::thread> threads_;
};

}  // namespace lockstep::life::census
