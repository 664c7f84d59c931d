#include "montecarlo/hit_counter.hpp"
#include "montecarlo/pi.hpp"
#include "montecarlo/xoroshiro.hpp"
#include "runtime/philox.hpp"
#include "support/support.hpp"

#include <bit>
#include <numbers>

using namespace lockstep;
using namespace lockstep::montecarlo;

namespace {

void check_hits(const PiRequest& request, std::uint64_t hits) {
    for (const auto shape : test::both_shapes) {
        INFO(to_string(shape), " shape, ", request.samples, " samples, ", request.streams, " streams");
        CHECK(estimate_pi(request, {&test::device(shape)}).hits == hits);
    }
}

}  // namespace

TEST_CASE("Philox's counter and key are laid out as in Random123's known answers") {
    using Block = std::array<std::uint32_t, 4>;
    const auto block = [](std::uint64_t index, std::uint64_t seed) {
        return runtime::philox_block(index, runtime::PhiloxStream::pi, seed);
    };
    CHECK(block(0, 0) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(block(1, 42) == Block{0xfcdb2127, 0x53ba6cfd, 0x838f5a6e, 0x744e06fb});
    CHECK(block(0xffffffff, 42) == Block{0x6e2412de, 0x41d4ec95, 0x29dd3e0c, 0xaed56cfa});
    CHECK(block(0x100000000, 42) == Block{0x42e0b8b3, 0x7dbf5de8, 0x2fe739d4, 0x6aaf03eb});
}

TEST_CASE("xoroshiro's streams and floats are Numba's") {
    Xoroshiro stream = Xoroshiro::seeded(42);
    CHECK(stream == Xoroshiro{0xbdd732262feb6e95, 0xbdd732262feb6e95});
    CHECK(stream.jumped() == Xoroshiro{0x045a2c270718bc3b, 0x05b3939a23e533b4});
    const JumpTable table;
    for (int i = 0; i < 63; ++i) stream = table.jumped(stream);
    CHECK(stream == Xoroshiro{0x76b742e42a230fd4, 0xdc8b43f1975775b9});
    CHECK(Xoroshiro(stream).next() == 0x534286d5c17a858d);
    for (const std::uint32_t bits : {0x3ea6850e, 0x3dbc4ee6, 0x3e2a3467, 0x3f48a178})
        CHECK(std::bit_cast<std::uint32_t>(stream.next_uniform()) == bits);
    CHECK(Xoroshiro::seeded(2362621375128073891).next_uniform() == 1);
}

TEST_CASE("the hits are the known ones") {
    CHECK(estimate_pi({2'000'000}, {}).hits == 1'570'568);
    CHECK(estimate_pi({32'000, 42, Generator::xoroshiro, 64}, {}).hits == 24'938);
    check_hits({2'000'000}, 1'570'568);
    check_hits({32'000, 42, Generator::xoroshiro, 64}, 24'938);
    check_hits({32'000, 0, Generator::xoroshiro, 64}, 25'151);
    check_hits({100'000'000, 1, Generator::xoroshiro, 1024}, 78'543'533);
}

TEST_CASE("awkward numbers of samples and streams equal the reference") {
    test::Random random(2);
    for (const std::uint64_t samples : {1, 2, 3, 17, 47, 49, 257, 8191, 786'433, 1'000'003}) {
        for (const std::uint64_t streams : {0, 1, 17, 129, 262'145}) {
            const PiRequest request{samples, random.bits(), streams == 0 ? Generator::philox : Generator::xoroshiro,
                                    std::max<std::uint64_t>(streams, 1)};
            check_hits(request, estimate_pi(request, {}).hits);
        }
    }
}

TEST_CASE("a range of Philox points may start anywhere, and cross from one high counter word to the next") {
    for (const std::uint64_t first : {1UL, (1UL << 33) - 50'001, (1UL << 59) - 3}) {
        for (const auto shape : test::both_shapes)
            CHECK(make_device_philox(5, test::device(shape))->count(first, 100'004, {}) ==
                  make_reference_philox(5)->count(first, 100'004, {}));
    }
}

TEST_CASE("hits are counted past 2^32") {
    const PiResult result = estimate_pi({5'600'000'000}, {&test::device()});
    CHECK(result.hits > 1UL << 32);
    CHECK(std::abs(result.estimate - std::numbers::pi) < 5 * result.standard_error);
}

TEST_CASE("the interval holds pi about 95 times in 100, and is never a point") {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        const auto [low, high] = estimate_pi({500, seed}, {}).interval;
        covered += low < std::numbers::pi && std::numbers::pi < high ? 1 : 0;
    }
    CHECK(covered > 1860);
    CHECK(covered < 1940);
    const auto [low, high] = estimate_pi({1}, {}).interval;
    CHECK(high - low > 3);
}
