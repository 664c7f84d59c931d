#include "runtime/device_choice.hpp"
#include "runtime/job.hpp"
#include "runtime/pacer.hpp"
#include "support/support.hpp"

#include <algorithm>

using namespace lockstep;
using namespace lockstep::runtime;

namespace {

std::vector<DeviceInfo> workstation() {
    std::vector<DeviceInfo> devices{
        {.name = "AMD Ryzen 9", .type = DeviceType::cpu, .compute_units = 32, .clock_mhz = 5000},
        {.name = "Intel Iris Xe",
         .type = DeviceType::gpu,
         .compute_units = 96,
         .clock_mhz = 1500,
         .shares_host_memory = true},
        {.name = "GeForce RTX 4090", .type = DeviceType::gpu, .compute_units = 20, .clock_mhz = 2000},
        {.name = "AMD Radeon (Clover)",
         .type = DeviceType::gpu,
         .compute_units = 64,
         .clock_mhz = 2000,
         .unusable = "too old"},
    };
    for (std::size_t i = 0; i < devices.size(); ++i) devices[i].index = i;
    return devices;
}

constexpr SourceFile numbering{"numbering.cl", R"(
kernel void number(global uint* out, uint count) {
    if (get_global_id(0) < count) out[get_global_id(0)] = STEP * get_global_id(0);
})"};

}  // namespace

TEST_CASE("a device is chosen by type, index or name, and by default is the best usable card") {
    const auto devices = workstation();
    const auto index = [&](const char* spec) { return choose_device(devices, spec).index; };
    CHECK(index("") == 2);
    CHECK(index("GPU") == 2);
    CHECK(index("cpu") == 0);
    CHECK(index("1") == 1);
    CHECK(index("iris") == 1);
    CHECK(index("name:4090") == 2);
    CHECK(index("4090") == 2);  // no device has that index
    test::check_contains(test::error_of([&] { index("amd"); }), "0 \"AMD Ryzen 9\", 3 \"AMD Radeon");
    test::check_contains(test::error_of([&] { index("4"); }), "no device matches '4'");
    test::check_contains(test::error_of<SystemError>([&] { index("3"); }), "too old");
    test::check_contains(test::error_of<SystemError>([] { choose_device({}, ""); }), "device=reference");
}

TEST_CASE("all has a GPU that two drivers list once, and neither CPUs nor lists are merged") {
    auto devices = workstation();
    devices[0].identities = {"UUID 00"};
    devices[2].identities = {"PCI 1", "UUID 11"};
    devices.push_back(devices[0]);
    devices.push_back(devices[2]);
    devices.back().identities = {"UUID 11"};
    devices.push_back(devices[2]);
    devices.back().identities = {"PCI 2"};
    devices[5].platform = "another driver";
    for (std::size_t i = 0; i < devices.size(); ++i) devices[i].index = devices[i].platform_index = i;
    using Indices = std::vector<std::size_t>;
    const auto indices = [&](const char* spec) {
        Indices result;
        for (const DeviceInfo* device : choose_devices(devices, spec)) result.push_back(device->index);
        return result;
    };
    CHECK(indices("All") == Indices{0, 1, 2, 4, 6});
    CHECK(indices("5, 2,2") == Indices{5, 2, 2});
    CHECK(indices("iris") == Indices{1});
    test::check_contains(test::error_of([&] { indices("0,4090"); }), "no device '4090'");
    test::check_contains(test::error_of([&] { indices("0,"); }), "no device ''");

    const auto for_ranks = [&](const char* spec) {
        Indices result;
        for (std::size_t rank = 0; rank < 3; ++rank) result.push_back(choose_for_rank(devices, spec, rank).index);
        return result;
    };
    CHECK(for_ranks("") == Indices{2, 6, 2});
    CHECK(for_ranks("1,0") == Indices{1, 0, 1});
    CHECK(for_ranks("cpu") == Indices{0, 0, 0});
}

TEST_CASE("a launch shrinks its group to the limits and covers every item, and no more") {
    Device& device = test::device();
    const Kernel number = device.kernel(numbering, "number", {{"STEP", 3}});
    const Extent group = number.fit({1 << 20, 1});
    CHECK(group.x <= device.info().max_group_size);
    auto out = device.buffer<std::uint32_t>(12);
    out.clear();
    number({{11}, {1 << 20}}, out, 11U);
    CHECK(out.at(10) == 30);
    CHECK(out.at(11) == 0);
}

TEST_CASE("a small and a large buffer keep what was written, before a kernel's first use and after it") {
    Device& device = test::device();
    const Kernel number = device.kernel(numbering, "number", {{"STEP", 3}});
    for (const std::size_t size : {10, 100'000}) {
        auto buffer = device.buffer<std::uint32_t>(size);
        for (const std::uint32_t value : {7, 8}) {
            buffer.overwrite(size, [&](std::span<std::uint32_t> values) { std::ranges::fill(values, value); });
            CHECK(buffer.map_for_reading()[1] == value);
            number({{2}, {2}}, buffer, 2U);
            CHECK(buffer.map_for_reading()[1] == 3);
            CHECK(buffer.at(size - 1) == value);
        }
    }
}

TEST_CASE("a kernel is built anew for other defines, and for other text under the same name") {
    Device& device = test::device();
    auto out = device.buffer<std::uint32_t>(2);
    const auto second = [&](const SourceFile& file, int step) {
        device.kernel(file, "number", {{"STEP", step}})({{2}, {2}}, out, 2U);
        return out.at(1);
    };
    CHECK(second(numbering, 3) == 3);
    CHECK(second(numbering, 4) == 4);
    CHECK(second({numbering.path, "kernel void number(global uint* out, uint n) { if (n) out[1] = 9; }"}, 3) == 9);
}

TEST_CASE("a build error names the file and the line, also after an include") {
    const SourceFile broken{"mine/broken.cl", "#include \"common/vector.cl\"\n\nkernel void k() { misspelt; }\n"};
    const std::string message = test::error_of<SystemError>([&] {
        test::device().kernel(broken, "k", {{"LANES", 1}});
    });
    test::check_contains(message, "CL_BUILD_PROGRAM_FAILURE");
    test::check_contains(message, "mine/broken.cl:3:");
}

TEST_CASE("an OpenCL error appears by name, and a buffer past the limit by its size") {
    Device& device = test::device();
    test::check_contains(test::error_of<SystemError>([&] {
                             device.kernel(numbering, "absent", {{"STEP", 3}});
                         }),
                         "CL_INVALID_KERNEL_NAME");
    test::check_contains(
        test::error_of<SystemError>([&] { device.buffer<std::byte>(device.info().max_buffer_bytes + 1); }),
        "in one buffer");
}

TEST_CASE("a tuned value that is not among the choices is not used") {
    Device device(test::device().info());
    device.set_tuning({{"a", 4}, {"b", 5}});
    CHECK(device.value_of({"a", 1, {1, 4}}) == 4);
    CHECK(device.value_of({"b", 1, {1, 4}}) == 1);
}

TEST_CASE("two tiles of one card are two devices, also when their driver is registered twice") {
    std::vector<DeviceInfo> tiles;
    for (std::size_t i = 0; i < 4; ++i) {
        tiles.push_back({.index = i, .platform_index = i / 2, .type = DeviceType::gpu});
        tiles.back().identities = {"PCI 1", i % 2 == 0 ? "UUID 0" : "UUID 1"};
    }
    CHECK(choose_devices(tiles, "all") == std::vector<const DeviceInfo*>{&tiles[0], &tiles[1]});
    CHECK(choose_for_rank(tiles, "gpu", 1).index == 1);
    tiles.resize(2);
    tiles[0].identities = tiles[1].identities = {"PCI 1"};
    CHECK(choose_devices(tiles, "all").size() == 2);
}

TEST_CASE("a pacer keeps a piece that fills the device, however long one work-item takes") {
    Pacer pacer(1, 1'000'000, 16'896);
    for (int i = 0; i < 6; ++i) pacer.record(pacer.size(), 0.5);
    CHECK(pacer.size() == 16'896);
}

TEST_CASE("a clock can be started again within work that is off it") {
    ComputeClock clock(nullptr);
    clock.excluding([&] {
        const double stopped = clock.seconds();
        CHECK(clock.seconds() == stopped);
        clock.including([&] {
            while (clock.seconds() == stopped) {
            }
        });
        const double later = clock.seconds();
        CHECK(later > stopped);
        CHECK(clock.seconds() == later);
    });
}

TEST_CASE("a pacer settles on pieces of a tenth of a second, and follows a slowdown at once") {
    Pacer pacer(1, 1'000'000'000);
    for (int i = 0; i < 6; ++i) pacer.record(pacer.size(), 1e-4 + 1e-7 * static_cast<double>(pacer.size()));
    CHECK(static_cast<double>(pacer.size()) == doctest::Approx(1e6).epsilon(0.01));
    pacer.record(3, 1e-4);
    CHECK(pacer.size() > 900'000);
    pacer.record(pacer.size(), 1);
    CHECK(pacer.size() < 101'000);
}

TEST_CASE("a pacer does not trust a piece that ended while the host was late for the one before") {
    Pacer pacer(1000, 1'000'000'000);
    pacer.record(1000, 0.2);
    pacer.record(1000, 1e-5);
    CHECK(pacer.size() == 2000);
}

TEST_CASE("a part of a job reports its share of the whole, and a refusal cancels") {
    double seen = 0;
    const Progress progress([&](double done) { return (seen = done) < 1; });
    progress.part(0.5, 1).step(1, 2).report(0.5);
    CHECK(seen == 0.875);
    CHECK_THROWS_AS(progress.report(1), Cancelled);
}
