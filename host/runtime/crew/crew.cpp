#include "runtime/crew/crew.hpp"

#include "lockstep/error.hpp"
#include "runtime/crew/desk.hpp"
#include "runtime/device.hpp"

#include <utility>

namespace lockstep::runtime {
namespace {

constexpr std::chrono::milliseconds patience(20);

class SoloCrew final : public Crew {
public:
    explicit SoloCrew(Device* device) : desk_(0, {device}) { members.push_back({name_of(device)}); }

    void call(std::size_t /*member*/, Call call) override {
        call_ = std::move(call);
        cancelled_ = false;
    }

    std::optional<Answer> wait(const Progress& progress) override {
        if (cancelled_) return Answer{.error = std::make_exception_ptr(Cancelled())};
        return desk_.answer(std::exchange(call_, {}), progress);
    }

    void cancel(std::size_t /*member*/) override { cancelled_ = true; }

private:
    Desk desk_;
    Call call_;
    bool cancelled_ = false;
};

class ThreadCrew final : public Crew {
public:
    explicit ThreadCrew(std::span<Device* const> devices) : letters_(devices.size() * devices.size()) {
        for (Device* const device : devices) {
            const std::size_t member = members.size();
            members.push_back({name_of(device)});
            desks_.emplace_back(member, Seat{device, &posts_.emplace_back(*this, member)}, answers_);
        }
    }

    void call(std::size_t member, Call call) override { desks_[member].call(std::move(call)); }
    std::optional<Answer> wait(const Progress& /*progress*/) override { return answers_.take(patience); }
    void cancel(std::size_t member) override { desks_[member].cancel(); }

private:
    class OwnPost final : public Post {
    public:
        OwnPost(ThreadCrew& crew, std::size_t member) : crew_(crew), member_(member) {}

        void send(std::size_t member, std::string bytes) override {
            crew_.letters(member_, member).put(std::move(bytes));
        }

        std::string receive(std::size_t member, const Progress& progress) override {
            for (;; progress.report(0)) {
                if (auto bytes = crew_.letters(member, member_).take(patience)) return std::move(*bytes);
            }
        }

    private:
        ThreadCrew& crew_;
        std::size_t member_;
    };

    Mailbox<std::string>& letters(std::size_t from, std::size_t to) { return letters_[from * members.size() + to]; }

    Mailbox<Answer> answers_;
    std::vector<Mailbox<std::string>> letters_;
    std::deque<OwnPost> posts_;
    std::deque<DeskThread> desks_;  // last, so that the threads end first
};

}  // namespace

std::unique_ptr<Crew> make_solo_crew(Device* device) {
    return std::make_unique<SoloCrew>(device);
}

std::unique_ptr<Crew> make_thread_crew(std::span<Device* const> devices) {
    return std::make_unique<ThreadCrew>(devices);
}

std::string name_of(const Device* device) {
    return device != nullptr ? device->info().name : "reference";
}

}  // namespace lockstep::runtime
