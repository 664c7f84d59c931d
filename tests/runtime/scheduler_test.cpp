#include "runtime/scheduler/scheduler.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

using namespace lockstep;
using namespace lockstep::runtime;

namespace {

enum class Trouble { none, cannot_open, fails_later, never_finishes };

std::atomic<int> opened = 0, troubled = 0;

/// Lists a range's numbers. The first workers to open have the trouble, and the others wait until it has come.
class Listing {
public:
    static constexpr std::string_view name = "listing";
    struct Setup {
        Trouble trouble = Trouble::none;
        int victims = 0;
    };
    using Arguments = std::monostate;
    using Result = std::vector<std::uint64_t>;

    Listing(const Setup& setup, Worker& /*worker*/)
        : victims_(setup.victims), trouble_(opened++ < setup.victims ? setup.trouble : Trouble::none) {
        if (trouble_ == Trouble::cannot_open) fail();
    }

    [[nodiscard]] static RangeLimits limits() { return {3, 50}; }

    Result run(const Arguments& /*arguments*/, Range range, const Progress& progress) const {
        if (trouble_ == Trouble::fails_later) fail();
        if (trouble_ == Trouble::never_finishes) ++troubled;
        while (trouble_ == Trouble::never_finishes || troubled < victims_) {
            progress.report(0);
            std::this_thread::yield();
        }
        Result numbers(range.count);
        std::iota(numbers.begin(), numbers.end(), range.first);
        return numbers;
    }

private:
    [[noreturn]] static void fail() {
        ++troubled;
        throw SystemError("it is on fire");
    }

    int victims_;
    Trouble trouble_;
};

/// Checks that every number comes once, in order, and gives the pool.
std::unique_ptr<WorkerPool> list_numbers(const Listing::Setup& setup) {
    opened = troubled = 0;
    auto pool = std::make_unique<WorkerPool>(std::array<Target, 3>{});
    std::vector<std::uint64_t> got, expected(10'007);
    std::iota(expected.begin(), expected.end(), 5);
    Scheduler<Listing>({Target({}, *pool)}, setup)
        .for_each_range({}, {5, expected.size()}, 1, {}, [&](Range, const auto& numbers) {
            got.insert(got.end(), numbers.begin(), numbers.end());
            return true;
        });
    CHECK(got == expected);
    double work = 0;
    for (const auto& worker : pool->workers) work += worker.work;
    CHECK(work == 10'007);
    return pool;
}

/// The shortest whole task. docs/architecture.md points here.
template <int power>
struct SumOfPowers {
    static constexpr std::string_view name = power == 2 ? "sum of squares" : "sum of other powers";
    using Setup = std::monostate;
    using Arguments = std::monostate;
    using Result = std::uint64_t;

    SumOfPowers(const Setup& /*setup*/, Worker& /*worker*/) {}

    static RangeLimits limits() { return {.least = 1, .most = 30}; }

    static Result run(const Arguments& /*arguments*/, Range range, const Progress& /*progress*/) {
        Result sum = 0;
        for (std::uint64_t n = range.first; n < range.end(); ++n) sum += static_cast<Result>(std::pow(n, power));
        return sum;
    }

    static Result below(std::uint64_t end, const Execution& execution) {
        const Setup setup;
        Result total = 0;
        Scheduler<SumOfPowers>(execution, setup).for_each_range({}, {0, end}, 1, {}, [&](Range, Result sum) {
            total += sum;
            return true;
        });
        return total;
    }
};

struct Sample {
    std::vector<std::string> words;
    std::optional<std::vector<int>> numbers;
    std::variant<std::monostate, std::string> choice;
    std::unordered_map<int, std::string> names;

    std::vector<Range> ranges;

    void serialize(auto& archive) { archive(words, numbers, choice, names, ranges); }
};

}  // namespace

TEST_CASE("a scheduler delivers every range once, in order") {
    CHECK(list_numbers({})->warnings.empty());
}

TEST_CASE("two tasks of one name are both refused, and no other is") {
    CHECK(SumOfPowers<2>::below(101, {}) == 338'350);
    test::check_contains(test::error_of<std::logic_error>([] { SumOfPowers<1>::below(9, {}); }), "two tasks are named");
    test::check_contains(test::error_of<std::logic_error>([] { SumOfPowers<3>::below(9, {}); }), "two tasks are named");
}

TEST_CASE("the others do the work of workers that fail, with a warning, until none is left") {
    for (const Trouble trouble : {Trouble::cannot_open, Trouble::fails_later}) {
        const auto pool = list_numbers({trouble, 2});
        test::check_contains(pool->warnings.at(0), "of the 3 chosen: it is on fire");
        CHECK(test::error_of<SystemError>([&] { list_numbers({trouble, 3}); }) == "it is on fire");
    }
}

TEST_CASE("a worker that never finishes holds nobody back") {
    const auto pool = list_numbers({Trouble::never_finishes, 1});
    CHECK(pool->warnings.empty());
    CHECK(std::ranges::count(pool->workers, 0.0, &WorkerPool::Entry::work) >= 1);
}

TEST_CASE("cancelling a job stops all its workers") {
    opened = troubled = 0;
    const auto pool = std::make_unique<WorkerPool>(std::array<Target, 2>{});
    const Listing::Setup setup{Trouble::never_finishes, 2};
    Scheduler<Listing> scheduler({Target({}, *pool)}, setup);
    const Progress until_both_work([](double) { return troubled < 2; });
    CHECK_THROWS_AS(scheduler.for_each_range({}, {0, 99}, 1, until_both_work, [](Range, const auto&) { return true; }),
                    Cancelled);
}

TEST_CASE("a message gives back in another process what was sent") {
    test::check_property(
        [](const std::vector<std::string>& words, const std::vector<int>& numbers, std::uint64_t count) {
            Sample sent{.words = words, .ranges = {{7, count}}};
            if (numbers.size() % 2 == 0) sent.numbers = numbers;
            if (!words.empty()) sent.choice = words.front();
            for (const int number : numbers) sent.names[number] = std::to_string(number);
            const Message message = message_with(sent);
            const auto bytes = std::make_shared<std::string>(message.serialize(message.value.get()));
            RC_ASSERT(bytes->size() % 8 == 0U);
            const auto got = value_of<Sample>({.bytes = bytes});
            RC_ASSERT(std::tie(got->words, got->numbers, got->choice, got->names) ==
                      std::tie(sent.words, sent.numbers, sent.choice, sent.names));
            RC_ASSERT(got->ranges.at(0).count == count);
        });
}
