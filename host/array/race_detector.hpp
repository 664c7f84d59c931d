#pragma once
// Finds races and reads of unset elements while the reference runs a kernel. Each element remembers a few of its
// accesses with their times, as in FastTrack (Flanagan and Freund, PLDI 2009). No vector clock is needed, because the
// groups run one after another, and a group's threads meet only all together.

#include "array/launch_plan.hpp"

#include <deque>

namespace lockstep::array {

/// Whether an array is a front end's own, such as a table of printed lines, which verifying leaves out.
inline bool is_internal(const formula::Storage& array) {
    return array.name.starts_with("__");
}

class RaceDetector {
public:
    /// What the records of elements may take. Elements that are first used after that are not watched.
    static constexpr std::size_t max_bytes = std::size_t{256} << 20;

    /// Ends the launch, as nothing after a finding can be trusted.
    struct Stop : std::exception {};

    explicit RaceDetector(const LaunchPlan& plan);

    void start_group(std::uint64_t group);
    /// As formula::Effects::observe, for a thread of the current group.
    void observe(std::uint64_t thread, const formula::Node& node, std::uint64_t index, bool repeats);
    /// Every thread of the group has run up to its next pause.
    void end_round();

    /// A race wins over an unset element, which it often explains. The last choice is an `order`.
    [[nodiscard]] std::optional<LaunchFinding> finding() const { return fault_ ? fault_ : order_; }
    [[nodiscard]] std::uint64_t watched_elements() const { return pages_ * page_elements; }
    /// The share of the accesses that went to watched elements.
    [[nodiscard]] double watched_share() const {
        return missed_ == 0 ? 1 : 1 - static_cast<double>(missed_) / static_cast<double>(accesses_);
    }

private:
    struct Stamp {
        std::uint64_t time = 0;  ///< 0 for no access
        std::uint32_t group = 0;
        std::uint32_t thread : 10 = 0, node : 22 = 0;
    };
    /// Of accesses that do not race with each other, the earliest that nothing has ordered stand for all.
    struct Record {
        std::array<Stamp, 2> loads;
        Stamp store, atomic;
    };
    static constexpr std::size_t page_elements = 256;
    using Page = std::array<Record, page_elements>;
    /// The records of one memory, which several arguments may share.
    struct Shadow {
        std::unordered_map<std::uint64_t, std::unique_ptr<Page>> pages;
        bool is_shared = false, starts_unset = false, is_changed = false;
    };

    [[nodiscard]] bool is_concurrent(const Stamp& earlier, const Stamp& now) const;
    [[nodiscard]] bool may_race(const Stamp& earlier, const Stamp& now) const;
    [[nodiscard]] LaunchFinding found(LaunchFinding::Kind kind, std::uint64_t index, const Stamp& first,
                                      const Stamp& second) const;
    Record* record_for(Shadow& shadow, std::uint64_t place);
    void check_set(bool is_set, const Stamp& now, std::uint64_t index);
    void check_atomics(const Stamp& earlier, const Stamp& now, std::uint64_t index);
    void check(Record& record, const Stamp& now, std::uint64_t index, bool repeats);
    void access(const Stamp& now, std::uint64_t index, bool repeats);
    [[noreturn]] void stop(const LaunchFinding& finding);

    const LaunchPlan& plan_;
    const std::vector<formula::Node>& nodes_;
    std::vector<bool> is_read_;  ///< for each node, whether another uses its value
    std::deque<Shadow> shadows_;
    std::vector<Shadow*> shadow_of_;          ///< for each array; null for a thread's
    std::vector<std::vector<bool>> set_own_;  ///< for each array of a thread, all threads' elements that are set
    std::uint64_t pages_ = 0, accesses_ = 0, missed_ = 0;

    std::uint32_t group_ = 0;
    std::uint64_t time_ = 1, last_barrier_ = 0;
    bool has_met_ = false, has_fenced_ = false;
    /// An exchange, or any change behind a fence, publishes all that came before it. A thread that then uses an atomic
    /// operation's value has learnt that. These are the times up to which it is so, which may hide a race.
    std::uint64_t published_ = 0;
    std::vector<std::uint64_t> learnt_;

    std::optional<LaunchFinding> fault_, order_;
};

}  // namespace lockstep::array
