#include "array/race_detector.hpp"

#include "formula/listing.hpp"

#include <algorithm>

namespace lockstep::array {
namespace {

Sides place_in(const Sides& sides, std::uint32_t number) {
    return {number % sides[0], number / sides[0] % sides[1], number / sides[0] / sides[1]};
}

bool replaces(formula::Operation operation) {
    return operation == formula::Operation::atomic_exchange || operation == formula::Operation::compare_and_swap;
}

}  // namespace

RaceDetector::RaceDetector(const LaunchPlan& plan)
    : plan_(plan), nodes_(plan.formula.nodes), is_read_(nodes_.size()), set_own_(plan.formula.arrays.size()),
      learnt_(plan.threads) {
    using Scope = formula::Storage::Scope;
    static_assert(LaunchRequest::max_threads <= 1 << 10 && formula::max_characters <= 1 << 22, "a Stamp's bits");
    std::map<std::pair<const std::byte*, std::size_t>, Shadow*> by_memory;
    for (const formula::Storage& array : plan.formula.arrays) {
        Shadow*& shadow = shadow_of_.emplace_back();
        if (array.scope == Scope::group) shadow = &shadows_.emplace_back(Shadow{{}, true, true});
        if (array.scope != Scope::argument) continue;
        const LaunchArgument& argument = plan.argument(array.variable);
        Shadow*& known = by_memory[{argument.memory, bytes_of(array.type)}];
        if (known == nullptr) known = &shadows_.emplace_back(Shadow{{}, false, argument.is_unset});
        shadow = known;
    }
    for (const formula::Node& node : nodes_) {
        for (const std::uint32_t operand : std::span(node.operands).first(node.arity)) is_read_[operand] = true;
        const bool changes = is_access(node.operation) && node.operation != formula::Operation::load;
        if (changes && shadow_of_[node.value.bits] != nullptr) shadow_of_[node.value.bits]->is_changed = true;
    }
}

void RaceDetector::start_group(std::uint64_t group) {
    // Only a later group's store into an argument could still turn out to race with an unset read.
    if (fault_ && plan_.formula.arrays[fault_->array].scope != formula::Storage::Scope::argument) throw Stop();
    group_ = static_cast<std::uint32_t>(group);
    has_fenced_ = false;
    ++time_;
    std::ranges::fill(learnt_, 0);
    for (Shadow& shadow : shadows_) {
        if (!shadow.is_shared) continue;
        for (const auto& entry : shadow.pages) entry.second->fill({});
    }
    for (std::size_t array = 0; array < set_own_.size(); ++array)
        if (shadow_of_[array] == nullptr)
            set_own_[array].assign(plan_.threads * plan_.formula.arrays[array].length, false);
}

void RaceDetector::end_round() {
    if (!std::exchange(has_met_, false)) return;
    last_barrier_ = time_++;
    std::ranges::fill(learnt_, std::ranges::max(learnt_));
}

/// Whether neither the order of one thread nor a barrier puts one access before the other.
bool RaceDetector::is_concurrent(const Stamp& earlier, const Stamp& now) const {
    return earlier.time != 0 &&
           (earlier.group != now.group || (earlier.thread != now.thread && earlier.time > last_barrier_));
}

bool RaceDetector::may_race(const Stamp& earlier, const Stamp& now) const {
    return is_concurrent(earlier, now) && earlier.time > learnt_[now.thread];
}

LaunchFinding RaceDetector::found(LaunchFinding::Kind kind, std::uint64_t index, const Stamp& first,
                                  const Stamp& second) const {
    const auto described = [&](const Stamp& stamp) {
        using enum ThreadAccess::Kind;
        if (stamp.time == 0) return ThreadAccess();
        const formula::Node& node = nodes_[stamp.node];
        return ThreadAccess{is_atomic(node.operation)                    ? atomic
                            : node.operation == formula::Operation::load ? load
                                                                         : store,
                            line_of(plan_.formula, node), place_in(plan_.request.groups, stamp.group),
                            place_in(plan_.request.group, stamp.thread)};
    };
    return {kind, nodes_[first.node].value.bits, index, {described(first), described(second)}};
}

void RaceDetector::stop(const LaunchFinding& finding) {
    fault_ = finding;
    throw Stop();
}

RaceDetector::Record* RaceDetector::record_for(Shadow& shadow, std::uint64_t place) {
    ++accesses_;
    auto page = shadow.pages.find(place / page_elements);
    if (page == shadow.pages.end()) {
        if (pages_ == max_bytes / sizeof(Page)) return ++missed_, nullptr;
        ++pages_;
        page = shadow.pages.emplace(place / page_elements, std::make_unique<Page>()).first;
    }
    return &(*page->second)[place % page_elements];
}

/// The launch goes on, in case the element's store is only late.
void RaceDetector::check_set(bool is_set, const Stamp& now, std::uint64_t index) {
    const formula::Operation operation = nodes_[now.node].operation;
    const bool only_stores = operation == formula::Operation::store ||
                             (operation == formula::Operation::atomic_exchange && !is_read_[now.node]);
    if (!is_set && !only_stores && !fault_) fault_ = found(LaunchFinding::Kind::unset, index, now, {});
}

void RaceDetector::check_atomics(const Stamp& earlier, const Stamp& now, std::uint64_t index) {
    if (!is_concurrent(earlier, now)) return;
    const formula::Operation first = nodes_[earlier.node].operation, second = nodes_[now.node].operation;
    if (replaces(first) || replaces(second) || is_read_[earlier.node] || is_read_[now.node]) {
        if (!order_) order_ = found(LaunchFinding::Kind::order, index, earlier, now);
    } else if (first != second && may_race(earlier, now)) {
        stop(found(LaunchFinding::Kind::race, index, earlier, now));
    }
}

void RaceDetector::check(Record& record, const Stamp& now, std::uint64_t index, bool repeats) {
    const auto require_order = [&](const Stamp& earlier) {
        if (may_race(earlier, now)) stop(found(LaunchFinding::Kind::race, index, earlier, now));
    };
    const formula::Operation operation = nodes_[now.node].operation;
    // Stores of one value give the same bits in any order.
    if (!repeats) require_order(record.store);
    if (operation != formula::Operation::load) std::ranges::for_each(record.loads, require_order);
    if (is_atomic(operation))
        check_atomics(record.atomic, now, index);
    else
        require_order(record.atomic);

    Stamp& kept = is_atomic(operation)                     ? record.atomic
                  : operation == formula::Operation::store ? record.store
                                                           : record.loads.at(may_race(record.loads[0], now) ? 1 : 0);
    if (!may_race(kept, now)) kept = now;
}

void RaceDetector::access(const Stamp& now, std::uint64_t index, bool repeats) {
    const std::size_t number = nodes_[now.node].value.bits;
    const formula::Storage& array = plan_.formula.arrays[number];
    const LaunchArgument* const argument =
        array.scope == formula::Storage::Scope::argument ? &plan_.argument(array.variable) : nullptr;
    if (index >= (argument != nullptr ? argument->length : array.length))
        stop(fault_.value_or(found(LaunchFinding::Kind::outside, index, now, {})));
    Shadow* const shadow = shadow_of_[number];
    if (shadow == nullptr) {
        auto is_set = set_own_[number][now.thread * array.length + index];
        check_set(is_set, now, index);
        is_set = true;
    } else if (shadow->is_changed || shadow->starts_unset) {
        Record* const record = record_for(*shadow, (argument != nullptr ? argument->offset : 0) + index);
        if (record == nullptr) return;
        check_set(!shadow->starts_unset || record->store.time != 0 || record->atomic.time != 0, now, index);
        check(*record, now, index, repeats);
    }
}

void RaceDetector::observe(std::uint64_t thread, const formula::Node& node, std::uint64_t index, bool repeats) {
    has_met_ = has_met_ || node.operation == formula::Operation::barrier;
    has_fenced_ = has_fenced_ || node.operation == formula::Operation::fence;
    if (!is_access(node.operation) || is_internal(plan_.formula.arrays[node.value.bits])) return;
    const auto place = static_cast<std::uint32_t>(&node - nodes_.data());
    if (is_atomic(node.operation) && is_read_[place]) learnt_[thread] = published_;
    access({time_, group_, static_cast<std::uint32_t>(thread) & 0x3ffU, place & 0x3fffffU}, index, repeats);
    if (replaces(node.operation) || (has_fenced_ && node.operation != formula::Operation::load)) published_ = time_++;
}

}  // namespace lockstep::array
