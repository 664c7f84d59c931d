#pragma once

#include "explorer/devices.hpp"
#include "life/simulation.hpp"
#include "mandelbrot/mandelbrot.hpp"

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>

namespace lockstep::explorer {

/// What one browser tab has on its device. It has a context and a queue of its own, so tabs share nothing.
class Workbench {
public:
    explicit Workbench(const Devices& devices) : devices_(devices), choice_(devices.first) {}

    /// Opened at the first use. Null for the serial reference.
    runtime::Device* device();
    /// The Life pattern moves along.
    void choose_device(DeviceChoice choice);
    /// Frees the device until its next use. The Life pattern waits on the host.
    void release_device();

    mandelbrot::OrbitCache& orbits() { return orbits_; }
    /// Empty at first.
    life::Simulation& life();
    void start_life(life::Pattern pattern);
    /// Makes the pattern as it is now the one that `restart_life` returns to, in place of the one that was started.
    void keep_life() { restart_point_ = life().pattern(); }
    void restart_life() { start_life(restart_point_); }

private:
    const Devices& devices_;
    DeviceChoice choice_;
    std::unique_ptr<runtime::Device> device_;
    mandelbrot::OrbitCache orbits_;
    std::optional<life::Simulation> life_;
    life::Pattern waiting_life_{life::Overrides().apply("")};
    life::Pattern restart_point_ = waiting_life_;
};

struct Tab {
    using Clock = std::chrono::steady_clock;

    explicit Tab(const Devices& devices) : workbench(devices) {}

    std::timed_mutex mutex;  ///< guards the workbench
    Workbench workbench;
    std::atomic<bool> closed = false;
    std::atomic<std::uint64_t> newest_view = 0;  ///< by the page's own count
    std::atomic<Clock::time_point> last_heard = Clock::now();
};

/// The open tabs, by their random names. Any thread may call it.
class Tabs {
public:
    static constexpr std::size_t most = 8;
    /// A browser may hold a background tab's timers to one a minute.
    static constexpr std::chrono::seconds silence{90};

    explicit Tabs(Devices devices) : devices_(std::move(devices)) {}

    [[nodiscard]] const Devices& devices() const { return devices_; }

    /// Past the limit a silent tab makes room. Throws Refusal if there is none.
    std::string open();
    /// Throws Refusal if it is closed.
    std::shared_ptr<Tab> find(const std::string& name);
    /// Its work stops, and its device is freed after that.
    void close(const std::string& name);
    void close_all();

    /// For tabs that crashed, froze or lost their connection, and so could not say that they were closed.
    void release_silent_devices();

private:
    using ByName = std::map<std::string, std::shared_ptr<Tab>>;

    Devices devices_;
    std::mutex mutex_;
    ByName tabs_;
};

}  // namespace lockstep::explorer
