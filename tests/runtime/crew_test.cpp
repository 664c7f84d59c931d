#include "runtime/crew/team.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <array>
#include <atomic>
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
    using Order = std::monostate;
    using Reply = std::vector<std::uint64_t>;

    Listing(const Setup& setup, const Seat& /*seat*/)
        : victims_(setup.victims), trouble_(opened++ < setup.victims ? setup.trouble : Trouble::none) {
        if (trouble_ == Trouble::cannot_open) fail();
    }

    [[nodiscard]] static Grain grain() { return {3, 50}; }

    Reply operator()(const Order& /*order*/, Range range, const Progress& progress) const {
        if (trouble_ == Trouble::fails_later) fail();
        if (trouble_ == Trouble::never_finishes) ++troubled;
        while (trouble_ == Trouble::never_finishes || troubled < victims_) {
            progress.report(0);
            std::this_thread::yield();
        }
        Reply numbers(range.count);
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

/// Checks that every number comes once, in order, and gives the crew.
std::unique_ptr<Crew> list_numbers(const Listing::Setup& setup) {
    opened = troubled = 0;
    auto crew = make_thread_crew(std::array<Device*, 3>{});
    std::vector<std::uint64_t> got, expected(10'007);
    std::iota(expected.begin(), expected.end(), 5);
    Team<Listing>({.crew = crew.get()}, setup).spread({}, {5, expected.size()}, 1, {}, [&](Range, const auto& numbers) {
        got.insert(got.end(), numbers.begin(), numbers.end());
        return true;
    });
    CHECK(got == expected);
    double work = 0;
    for (const auto& member : crew->members) work += member.work;
    CHECK(work == 10'007);
    return crew;
}

struct Sample {
    std::vector<std::string> words;
    std::optional<std::vector<int>> numbers;
    std::variant<std::monostate, std::string> choice;
    std::unordered_map<int, std::string> names;

    void transfer(Parcel& parcel) { parcel(words, numbers, choice, names); }
    bool operator==(const Sample&) const = default;
};

}  // namespace

TEST_CASE("a team delivers every range once, in order") {
    CHECK(list_numbers({})->warnings.empty());
}

TEST_CASE("the others do the work of members that fail, with a warning, until none is left") {
    for (const Trouble trouble : {Trouble::cannot_open, Trouble::fails_later}) {
        const auto crew = list_numbers({trouble, 2});
        test::check_contains(crew->warnings.at(0), "of the 3 chosen: it is on fire");
        CHECK(test::error_of<SystemError>([&] { list_numbers({trouble, 3}); }) == "it is on fire");
    }
}

TEST_CASE("a member that never finishes holds nobody back") {
    const auto crew = list_numbers({Trouble::never_finishes, 1});
    CHECK(crew->warnings.empty());
    CHECK(std::ranges::count(crew->members, 0.0, &Crew::Member::work) >= 1);
}

TEST_CASE("cancelling a job stops all its members") {
    opened = troubled = 0;
    const auto crew = make_thread_crew(std::array<Device*, 2>{});
    const Listing::Setup setup{Trouble::never_finishes, 2};
    Team<Listing> team({.crew = crew.get()}, setup);
    const Progress until_both_work([](double) { return troubled < 2; });
    CHECK_THROWS_AS(team.spread({}, {0, 99}, 1, until_both_work, [](Range, const auto&) { return true; }), Cancelled);
}

TEST_CASE("a parcel gives back what was packed") {
    test::check_property([](const std::vector<std::string>& words, const std::vector<int>& numbers) {
        Sample sample{words};
        if (numbers.size() % 2 == 0) sample.numbers = numbers;
        if (!words.empty()) sample.choice = words.front();
        for (const int number : numbers) sample.names[number] = std::to_string(number);
        Parcel packed;
        packed.pack(sample, 7);
        Parcel opened_parcel(packed.take_bytes());
        RC_ASSERT(opened_parcel.unpack<Sample>() == sample);
        RC_ASSERT(opened_parcel.unpack<int>() == 7);
    });
}
