#include "explorer/tab.hpp"

#include "explorer/guard.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::explorer {
namespace {

bool is_silent(const Tab& tab) {
    return Tab::Clock::now() - tab.last_heard.load() > Tabs::silence;
}

/// The caller holds the tab's mutex.
void keep_drawing_of(Tab& tab) {
    try {
        tab.workbench.life().keep(tab.workbench.drawings());
    } catch (const std::exception& error) {
        fmt::print(stderr, "warning: a drawing could not be kept: {}\n", error.what());
    }
}

}  // namespace

runtime::Target Workbench::target() {
    if (!device_) device_ = devices_.open(choice_);
    return device_.get();
}

void Workbench::recover() {
    if (device_ && device_->has_failed()) release_device();
}

void Workbench::choose_device(DeviceChoice choice) {
    auto opened = devices_.open(choice);
    release_device();
    device_ = std::move(opened);
    choice_ = choice;
}

void Workbench::release_device() {
    rendered_.reset();
    life_.release_device();
    orbits_ = {};
    device_.reset();
}

std::shared_ptr<Tab> Tabs::retire(ByName::iterator tab) {
    tab->second->closed = true;
    closed_.emplace_back(*tab);
    tabs_.erase(tab);
    if (closed_.size() <= most_closed) return nullptr;
    std::shared_ptr<Tab> forgotten = std::move(closed_.front().second);
    closed_.pop_front();
    return forgotten;
}

std::string Tabs::open() {
    std::shared_ptr<Tab> forgotten;  // outlives the lock, because freeing a device waits for its queue
    const std::scoped_lock lock(mutex_);
    if (tabs_.size() >= most) {
        const auto quietest =
            std::ranges::min_element(tabs_, {}, [](const auto& entry) { return entry.second->last_heard.load(); });
        if (!is_silent(*quietest->second))
            throw Refusal(Refusal::Status::busy, fmt::format("{} tabs are open already; close one, and reload", most));
        forgotten = retire(quietest);
    }
    return tabs_.emplace(random_token(), std::make_shared<Tab>(devices_)).first->first;
}

std::shared_ptr<Tab> Tabs::find(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = tabs_.find(name);
    if (found == tabs_.end()) throw Refusal(Refusal::Status::gone, "the explorer has let go of this tab; reload it");
    found->second->last_heard = Tab::Clock::now();
    return found->second;
}

std::shared_ptr<Tab> Tabs::find_recent(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = tabs_.find(name); found != tabs_.end()) return found->second;
    const auto found = std::ranges::find_if(closed_, [&](const auto& entry) { return entry.first == name; });
    return found == closed_.end() ? nullptr : found->second;
}

void Tabs::close(const std::string& name) {
    std::shared_ptr<Tab> forgotten;  // outlives the lock
    const std::scoped_lock lock(mutex_);
    if (const auto found = tabs_.find(name); found != tabs_.end()) forgotten = retire(found);
}

void Tabs::close_all() {
    const ByName all = open_and_closed();
    for (const auto& [name, tab] : all) tab->closed = true;
    for (const auto& [name, tab] : all) {
        if (const std::unique_lock idle(tab->mutex, std::chrono::seconds(1)); idle) keep_drawing_of(*tab);
    }
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, tab] : tabs_) tab->closed = true;
    tabs_.clear();
    closed_.clear();
}

Tabs::ByName Tabs::open_and_closed() {
    const std::scoped_lock lock(mutex_);
    ByName tabs = tabs_;
    tabs.insert(closed_.begin(), closed_.end());
    return tabs;
}

void Tabs::keep_drawings() {
    for (const auto& [name, tab] : open_and_closed()) {
        const std::unique_lock idle(tab->mutex, std::try_to_lock);
        if (idle && Tab::Clock::now() - tab->last_heard.load() > std::chrono::seconds(1)) keep_drawing_of(*tab);
    }
}

void Tabs::release_idle_devices() {
    for (const auto& [name, tab] : open_and_closed()) {
        if (!tab->closed && !is_silent(*tab)) continue;
        const std::unique_lock idle(tab->mutex, std::try_to_lock);
        if (idle) tab->workbench.release_device();
    }
}

}  // namespace lockstep::explorer
