#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace lockstep::mandelbrot::deep {

/// Runs pairs of tasks that take about a microsecond, which is too short to wake a thread. So its thread spins for as
/// long as this lives. The caller takes a task back if the thread has not begun it, and so loses little when no core is
/// free.
class SecondCore {
public:
    void run_both(const std::function<void()>& own, const std::function<void()>& offered) {
        offer_.store(&offered, std::memory_order_release);
        own();
        if (offer_.exchange(nullptr, std::memory_order_relaxed) != nullptr) return offered();
        spin_until([&] { return done_.load(std::memory_order_acquire); });
        done_.store(false, std::memory_order_relaxed);
    }

private:
    static void spin_until(auto ready) {
        for (unsigned turn = 1; !ready(); ++turn) {
            if (turn % 8192 == 0) std::this_thread::yield();
        }
    }

    void serve(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            spin_until([&] { return offer_.load(std::memory_order_relaxed) != nullptr || stop.stop_requested(); });
            if (const auto* const task = offer_.exchange(nullptr, std::memory_order_acquire)) {
                (*task)();
                done_.store(true, std::memory_order_release);
            }
        }
    }

    std::atomic<const std::function<void()>*> offer_ = nullptr;
    std::atomic<bool> done_ = false;
    std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace lockstep::mandelbrot::deep
