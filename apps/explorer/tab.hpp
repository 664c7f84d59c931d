#pragma once

#include "explorer/devices.hpp"
#include "explorer/drawings.hpp"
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
    Workbench(const Workbench&) = delete;
    Workbench& operator=(const Workbench&) = delete;

    /// Opens the device at its first use.
    runtime::Target target();
    /// The Life pattern moves along.
    void choose_device(DeviceChoice choice);
    /// Frees the device until its next use. The Life pattern waits on the host.
    void release_device();
    /// Does that if something has failed on the device, so that its next use gets a new context.
    void recover();

    mandelbrot::OrbitCache& orbits() { return orbits_; }
    /// The samples of the latest finished picture.
    std::optional<mandelbrot::Rendered>& rendered() { return rendered_; }
    LifeDocument& life() { return life_; }
    [[nodiscard]] Drawings drawings() const { return Drawings(devices_.drawings_folder); }
    [[nodiscard]] const life::RuleFolders& rule_folders() const { return devices_.rule_folders; }

private:
    const Devices& devices_;
    DeviceChoice choice_;
    std::unique_ptr<runtime::Device> device_;
    mandelbrot::OrbitCache orbits_;
    std::optional<mandelbrot::Rendered> rendered_;
    LifeDocument life_{[this] { return target(); }};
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
    /// The closed tabs whose patterns are kept, for the pages that follow them after a reload.
    static constexpr std::size_t most_closed = 4;
    /// A browser may hold a background tab's timers to one a minute.
    static constexpr std::chrono::seconds silence{90};

    explicit Tabs(Devices devices) : devices_(std::move(devices)) {}

    [[nodiscard]] const Devices& devices() const { return devices_; }

    /// Past the limit a silent tab makes room. Throws Refusal if there is none.
    std::string open();
    /// Throws Refusal if it is closed.
    std::shared_ptr<Tab> find(const std::string& name);
    /// An open tab or one that was closed lately. Null if there is neither.
    std::shared_ptr<Tab> find_recent(const std::string& name);
    /// Its work stops, and its device is freed after that.
    void close(const std::string& name);
    void close_all();

    /// Of closed tabs, and of those that crashed, froze or lost their connection, and so could not say so.
    void release_idle_devices();
    /// Writes the drawings that were too large to write at each stroke, once their tabs are idle.
    void keep_drawings();

private:
    using ByName = std::map<std::string, std::shared_ptr<Tab>>;

    /// Returns a tab that is now forgotten, for the caller to drop outside the lock.
    std::shared_ptr<Tab> retire(ByName::iterator tab);

    ByName open_and_closed();

    Devices devices_;
    std::mutex mutex_;
    ByName tabs_;
    std::deque<std::pair<std::string, std::shared_ptr<Tab>>> closed_;  ///< the oldest first
};

}  // namespace lockstep::explorer
