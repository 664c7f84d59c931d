#include "life/census/host_search.hpp"

#include "os/system.hpp"

namespace lockstep::life::census {

HostSearch::~HostSearch() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void HostSearch::add(std::uint64_t number) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(number);
    if (++waiting_ > threads_.size() && threads_.size() < os::usable_cores()) threads_.emplace_back([this] { work(); });
    changed_.notify_all();
}

void HostSearch::work() {
    analysis::Catalogue catalogue(recipe_.table);
    const runtime::Progress progress([this](double /*done*/) { return !stopping_; });
    for (std::unique_lock lock(mutex_);;) {
        changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
        if (stopping_) return;
        const std::uint64_t number = queue_.front();
        queue_.pop_front();
        lock.unlock();
        try {
            Tally own{.left_to_host = 1};
            search_serially(recipe_, catalogue, number, own, progress);
            lock.lock();
            tally_.add(own);
        } catch (...) {
            if (!lock.owns_lock()) lock.lock();
            error_ = std::current_exception();
        }
        --waiting_;
        changed_.notify_all();
    }
}

Tally HostSearch::finish(const std::function<void()>& report) {
    for (;; report()) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return waiting_ == 0 || error_; })) continue;
        if (error_) std::rethrow_exception(error_);
        return std::move(tally_);
    }
}

}  // namespace lockstep::life::census
