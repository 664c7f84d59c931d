#include "explorer/tab.hpp"

#include "explorer/guard.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::explorer {
namespace {

bool is_silent(const Tab& tab) {
    return Tab::Clock::now() - tab.last_heard.load() > Tabs::silence;
}

}  // namespace

runtime::Device* Workbench::device() {
    if (!device_) device_ = devices_.open(choice_);
    return device_.get();
}

void Workbench::choose_device(DeviceChoice choice) {
    auto opened = devices_.open(choice);
    release_device();
    device_ = std::move(opened);
    choice_ = choice;
}

void Workbench::release_device() {
    if (life_) {
        try {
            waiting_life_ = life_->pattern();
        } catch (const std::exception&) {
            // A device that has failed cannot give the cells back, and that must not keep the tab on it.
            waiting_life_ = {life_->universe(), life::Cells(life_->universe().rule.states)};
        }
    }
    life_.reset();
    orbits_ = {};
    device_.reset();
}

life::Simulation& Workbench::life() {
    if (!life_) {
        life_ = life::Simulation(waiting_life_, device());
        waiting_life_.cells = {};
    }
    return *life_;
}

void Workbench::start_life(life::Pattern pattern) {
    life_ = life::Simulation(pattern, device());
    restart_point_ = std::move(pattern);
    waiting_life_.cells = {};
}

std::string Tabs::open() {
    ByName::node_type evicted;  // outlives the lock, because freeing a device waits for its queue
    const std::scoped_lock lock(mutex_);
    if (tabs_.size() >= most) {
        const auto quietest =
            std::ranges::min_element(tabs_, {}, [](const auto& entry) { return entry.second->last_heard.load(); });
        if (!is_silent(*quietest->second))
            throw Refusal(Refusal::Status::busy, fmt::format("{} tabs are open already; close one, and reload", most));
        quietest->second->closed = true;
        evicted = tabs_.extract(quietest);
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

void Tabs::close(const std::string& name) {
    const std::shared_ptr<Tab> tab = find(name);
    tab->closed = true;
    const std::scoped_lock lock(mutex_);
    tabs_.erase(name);
}

void Tabs::close_all() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, tab] : tabs_) tab->closed = true;
    tabs_.clear();
}

void Tabs::release_silent_devices() {
    std::unique_lock lock(mutex_);
    const ByName tabs = tabs_;
    lock.unlock();
    for (const auto& [name, tab] : tabs) {
        if (!is_silent(*tab)) continue;
        const std::unique_lock idle(tab->mutex, std::try_to_lock);
        if (idle) tab->workbench.release_device();
    }
}

}  // namespace lockstep::explorer
