// What only a caller of lockstep.h can get wrong, and the layouts that such callers rely on.

#include <lockstep/lockstep.h>

#include <doctest/doctest.h>

#include <array>
#include <future>
#include <memory>
#include <ostream>
#include <string>

namespace {

// Callers in other languages spell these layouts out, so a change to one needs a new soname.
#if SIZE_MAX == UINT64_MAX
#define ENDS_AT(Struct, last, bytes)                                                                                   \
    static_assert(sizeof(Struct) == (bytes) && offsetof(Struct, last) + sizeof(Struct::last) == (bytes))
ENDS_AT(lockstep_device_info, usable, 64);
ENDS_AT(lockstep_options, flags, 32);
ENDS_AT(lockstep_diagnostic, remedy, 40);
ENDS_AT(lockstep_job_request, output_count, 64);
ENDS_AT(lockstep_mandelbrot_request, setting_count, 96);
ENDS_AT(lockstep_mandelbrot_result, precision, 48);
ENDS_AT(lockstep_pattern_info, population_high, 72);
ENDS_AT(lockstep_life_request, memory_bytes, 40);
ENDS_AT(lockstep_life_result, hashed_generations, 32);
ENDS_AT(lockstep_object_info, first_soup, 32);
ENDS_AT(lockstep_analysis, volatility, 96);
ENDS_AT(lockstep_census_request, symmetry, 48);
ENDS_AT(lockstep_census_result, unresolved_count, 48);
ENDS_AT(lockstep_pi_request, streams, 32);
ENDS_AT(lockstep_pi_result, hits, 72);
ENDS_AT(lockstep_integrate_request, probability_count, 112);
ENDS_AT(lockstep_integrate_result, sd, 72);
ENDS_AT(lockstep_input, strides, 72);
ENDS_AT(lockstep_layout, type, 280);
ENDS_AT(lockstep_array_result, verified_share, 24);
ENDS_AT(lockstep_map_request, output_strides, 104);
ENDS_AT(lockstep_stencil_request, numbers_vary, 80);
ENDS_AT(lockstep_launch_request, unset, 80);
ENDS_AT(lockstep_launch_result, accesses, 136);
ENDS_AT(lockstep_raw_request, group, 88);
ENDS_AT(lockstep_raw_result, kernel_seconds, 16);
#endif

lockstep_device* reference() {
    static const auto device = [] {
        lockstep_device* opened = nullptr;
        lockstep_device_open("reference", &opened);
        return std::shared_ptr<lockstep_device>(opened, lockstep_device_close);
    }();
    return device.get();
}

void refused(lockstep_status status, const std::string& saying) {
    const std::string message = lockstep_last_error();
    INFO("expected '", saying, "' in '", message, "'");
    CHECK(status == LOCKSTEP_INPUT_ERROR);
    CHECK(message.find(saying) != std::string::npos);
}

constexpr lockstep_pi_request small_pi{sizeof small_pi, 1000};
constexpr lockstep_mandelbrot_request small_view{sizeof small_view, 4, 3, 10};

TEST_CASE("a null argument is an error that names it") {
    lockstep_pattern* pattern = nullptr;
    std::array<std::uint32_t, 12> counts{};
    lockstep_layout layout{sizeof layout};
    lockstep_pattern_info info{sizeof info};
    const lockstep_life_request life{sizeof life};
    const lockstep_integrate_request no_formula{sizeof no_formula}, no_list{sizeof no_list, "x", nullptr, 1};
    const lockstep_map_request no_inputs{sizeof no_inputs, "x", nullptr, 1}, constant{sizeof constant, "1"};
    const lockstep_input no_data{sizeof no_data, "x", nullptr, 4, nullptr, 0, LOCKSTEP_TYPE_INT32};
    const lockstep_map_request with_no_data{sizeof with_no_data, "x", &no_data, 1};

    refused(lockstep_device_count(nullptr), "count cannot be null");
    refused(lockstep_device_describe(0, nullptr), "info cannot be null");
    refused(lockstep_device_open("reference", nullptr), "device cannot be null");
    refused(lockstep_pi(nullptr, &small_pi, nullptr, nullptr), "device cannot be null");
    refused(lockstep_pi(reference(), nullptr, nullptr, nullptr), "request cannot be null");
    refused(lockstep_mandelbrot_counts(reference(), nullptr, nullptr, counts.data(), 12, nullptr), "request cannot");
    refused(lockstep_mandelbrot_counts(reference(), &small_view, nullptr, nullptr, 12, nullptr), "counts cannot");
    refused(lockstep_mandelbrot_picture(reference(), &small_view, nullptr, nullptr, 48, nullptr), "rgba cannot");
    refused(lockstep_pattern_parse(nullptr, 3, nullptr, nullptr, &pattern), "contents cannot be null");
    refused(lockstep_pattern_parse("3o!", 3, nullptr, nullptr, nullptr), "pattern cannot be null");
    refused(lockstep_pattern_from_cells(nullptr, 1, 1, 1, nullptr, nullptr, &pattern), "cells cannot be null");
    refused(lockstep_pattern_describe(nullptr, &info), "pattern cannot be null");
    refused(lockstep_pattern_cells(nullptr, 0, 0, 0, 0, nullptr, 0), "pattern cannot be null");
    refused(lockstep_life(reference(), &life, nullptr, &pattern, nullptr), "start cannot be null");
    refused(lockstep_life(reference(), &life, nullptr, nullptr, nullptr), "end cannot be null");
    lockstep_objects* objects = nullptr;
    lockstep_object_info object{sizeof object};
    refused(lockstep_pattern_from_hash_soup(nullptr, nullptr, nullptr, &pattern), "text cannot be null");
    refused(lockstep_pattern_analyze(nullptr, 0, nullptr, &objects, nullptr), "pattern cannot be null");
    refused(lockstep_census(reference(), nullptr, nullptr, &objects, nullptr), "request cannot be null");
    refused(lockstep_objects_describe(objects, 0, &object), "objects cannot be null");
    refused(lockstep_integrate(reference(), &no_formula, nullptr, nullptr, 0, nullptr), "formula cannot be null");
    const lockstep_study_request no_integral{sizeof no_integral};
    lockstep_study* study = nullptr;
    lockstep_study_entry entry{sizeof entry};
    refused(lockstep_study_run(reference(), &no_integral, nullptr, &study, nullptr), "integral cannot be null");
    refused(lockstep_study_describe(study, 0, 0, &entry), "study cannot be null");
    refused(lockstep_integrate(reference(), &no_list, nullptr, nullptr, 0, nullptr), "variables cannot be null");
    refused(lockstep_map(reference(), &constant, nullptr, nullptr, 8, nullptr), "output cannot be null");
    refused(lockstep_map_layout(&no_inputs, &layout), "inputs cannot be null");
    refused(lockstep_map_layout(&with_no_data, &layout), "the input x cannot be null");
    refused(lockstep_map_layout(&constant, nullptr), "layout cannot be null");
    refused(lockstep_stencil(reference(), nullptr, nullptr, counts.data(), 48, nullptr), "request cannot be null");
    refused(lockstep_stencil_layout(nullptr, &layout), "request cannot be null");
    CHECK(pattern == nullptr);
    CHECK(std::string(lockstep_device_name(nullptr)).empty());
    lockstep_device_close(nullptr);
    lockstep_pattern_free(nullptr);
}

TEST_CASE("a buffer that is one short is refused, and so are sizes whose product overflows") {
    std::array<std::uint32_t, 12> counts{};
    std::array<std::uint8_t, 48> bytes{};
    refused(lockstep_mandelbrot_counts(reference(), &small_view, nullptr, counts.data(), 11, nullptr),
            "room for 11 counts");
    refused(lockstep_mandelbrot_picture(reference(), &small_view, nullptr, bytes.data(), 47, nullptr),
            "room for 47 bytes");
    CHECK(counts == decltype(counts){});

    lockstep_pattern* pattern = nullptr;
    refused(lockstep_pattern_from_cells(bytes.data(), 48, 7, 7, nullptr, nullptr, &pattern), "room for 48");
    REQUIRE(lockstep_pattern_parse("3o!", 3, nullptr, nullptr, &pattern) == LOCKSTEP_OK);
    refused(lockstep_pattern_cells(pattern, 0, 0, 7, 7, bytes.data(), 48), "room for 48");
    refused(lockstep_pattern_cells(pattern, 0, 0, 1ULL << 32, 1ULL << 32, bytes.data(), 48), "room for 48");
    refused(lockstep_pattern_cells(pattern, INT64_MAX, 0, 2, 2, bytes.data(), 48), "past the limit");
    lockstep_pattern_free(pattern);

    double median = 0.5;
    const lockstep_integrate_request mc{
        .struct_size = sizeof mc, .formula = "1", .probabilities = &median, .probability_count = 1};
    refused(lockstep_integrate(reference(), &mc, nullptr, &median, 0, nullptr), "quantiles has room for 0");
}

TEST_CASE("an undersized struct, an unknown choice and an unknown flag are refused") {
    lockstep_pi_request request = small_pi;
    lockstep_pi_result result{sizeof result - 1};
    lockstep_options options{};
    refused(lockstep_pi(reference(), &request, nullptr, &result), "struct_size of result");
    refused(lockstep_pi(reference(), &request, &options, nullptr), "struct_size of options");
    options = {.struct_size = sizeof options, .flags = 4};
    refused(lockstep_pi(reference(), &request, &options, nullptr), "flag");
    request.rng = 2;
    refused(lockstep_pi(reference(), &request, nullptr, nullptr), "rng cannot be 2");
    request.struct_size -= 1;
    refused(lockstep_pi(reference(), &request, nullptr, nullptr), "struct_size of request");
}

TEST_CASE("an error comes in parts too") {
    lockstep_pattern* pattern = nullptr;
    const std::string text = "x = 3, y = 1\n2o%!";
    refused(lockstep_pattern_parse(text.data(), text.size(), nullptr, nullptr, &pattern), "the pattern:2:3: ");
    const lockstep_diagnostic* parts = lockstep_last_diagnostic();
    CHECK(parts->kind == LOCKSTEP_ERROR_INPUT);
    CHECK(parts->place == std::string("the pattern:2:3"));

    const std::array settings{"samples=a; b"};
    const lockstep_job_request job{sizeof job, "pi", settings.data(), 1};
    lockstep_outcome* outcome = nullptr;
    refused(lockstep_run(reference(), &job, nullptr, &outcome), "samples= cannot be 'a; b'; it is a whole number");
    parts = lockstep_last_diagnostic();
    CHECK(parts->setting == std::string("samples"));
    CHECK(parts->cause == std::string("samples= cannot be 'a; b'"));
    CHECK(std::string(parts->remedy).starts_with("it is a whole number"));

    CHECK(lockstep_pi(reference(), &small_pi, nullptr, nullptr) == LOCKSTEP_OK);
    CHECK(lockstep_last_diagnostic()->kind == LOCKSTEP_ERROR_NONE);
}

TEST_CASE("arrays stay in buffers from job to job, and outlive their device") {
    for (const char* spec : {"reference", ""}) {
        INFO(spec);
        lockstep_device* device = nullptr;
        lockstep_buffer* buffer = nullptr;
        REQUIRE(lockstep_device_open(spec, &device) == LOCKSTEP_OK);
        std::array<std::int32_t, 6> values{1, 2, 3};
        REQUIRE(lockstep_buffer_create(device, sizeof values, &buffer) == LOCKSTEP_OK);
        CHECK(lockstep_buffer_write(buffer, 0, values.data(), sizeof values) == LOCKSTEP_OK);
        refused(lockstep_buffer_write(buffer, 1, values.data(), sizeof values), "its buffer has 24");

        const std::size_t three = 3;
        lockstep_input x{sizeof x, "x", nullptr, 0, &three, 1, LOCKSTEP_TYPE_INT32, buffer};
        lockstep_map_request map{sizeof map, "10 * x", &x, 1, LOCKSTEP_TYPE_INT32};
        map.output_buffer = buffer;
        map.output_offset = 4;
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "overlaps");
        map.output_offset = 16;
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "its buffer has 24");
        map.output_offset = 12;
        refused(lockstep_map(reference(), &map, nullptr, nullptr, 0, nullptr), "another device");
        const lockstep_options verify{sizeof verify, nullptr, nullptr, LOCKSTEP_VERIFY};
        CHECK(lockstep_map(device, &map, &verify, nullptr, 0, nullptr) == LOCKSTEP_OK);

        x.offset = 12;
        lockstep_launch_request launch{sizeof launch, "x[group_x] += group_x;", &x, 1, {3}, {1}};
        lockstep_launch_result result{sizeof result};
        CHECK(lockstep_launch(device, &launch, nullptr, &result) == LOCKSTEP_OK);
        x.offset = 0;
        launch.groups[0] = 4;
        refused(lockstep_launch(device, &launch, nullptr, &result), "index 3 is outside an array of 3");
        CHECK((result.failed_check == 1 && result.values[0] == 3));

        lockstep_device_close(device);
        CHECK(lockstep_buffer_read(buffer, 12, values.data(), 12) == LOCKSTEP_OK);
        CHECK((values[0] == 10 && values[1] == 21 && values[2] == 32));
        lockstep_buffer_free(buffer);
    }
}

TEST_CASE("a map reads a buffer by strides, and replaces an input only element for element") {
    for (const char* spec : {"reference", ""}) {
        INFO(spec);
        lockstep_device* device = nullptr;
        lockstep_buffer* buffer = nullptr;
        REQUIRE(lockstep_device_open(spec, &device) == LOCKSTEP_OK);
        std::array<std::int32_t, 6> values{1, 2, 3, 4, 5, 6};
        REQUIRE(lockstep_buffer_create(device, sizeof values, &buffer) == LOCKSTEP_OK);
        CHECK(lockstep_buffer_write(buffer, 0, values.data(), sizeof values) == LOCKSTEP_OK);

        const std::size_t three = 3;
        lockstep_input x{sizeof x, "x", nullptr, 0, &three, 1, LOCKSTEP_TYPE_INT32, buffer};
        lockstep_map_request map{sizeof map, "10 * x", &x, 1, LOCKSTEP_TYPE_INT32};
        map.output_buffer = buffer;
        CHECK(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr) == LOCKSTEP_OK);
        CHECK(lockstep_device_wait(device, nullptr) == LOCKSTEP_OK);
        map.scan = "sum";
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "overlaps");
        map.scan = nullptr;

        std::int64_t stride = -2;
        x.strides = &stride;
        x.offset = 16;
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "overlaps");
        map.output_buffer = nullptr;
        CHECK(lockstep_map(device, &map, nullptr, values.data(), 12, nullptr) == LOCKSTEP_OK);
        CHECK((values[0] == 50 && values[1] == 300 && values[2] == 100));
        for (const std::int64_t too_long : {std::int64_t{-3}, INT64_MIN, INT64_MAX}) {
            stride = too_long;
            refused(lockstep_map(device, &map, nullptr, values.data(), 12, nullptr), "leave its buffer");
        }
        stride = 1;
        refused(lockstep_map(device, &map, nullptr, values.data(), 12, nullptr), "its buffer has 24");
        x.offset = 2;
        refused(lockstep_map(device, &map, nullptr, values.data(), 12, nullptr), "a multiple of 4");
        x.offset = 0;
        const lockstep_stencil_request stencil{sizeof stencil, "x[1]", &x, 1};
        refused(lockstep_stencil(device, &stencil, nullptr, values.data(), 12, nullptr), "has strides");

        stride = 2;
        map.output_strides = &stride;
        refused(lockstep_map(device, &map, nullptr, values.data(), 12, nullptr), "need an output_buffer");
        map.output_buffer = buffer;
        const lockstep_options verify{sizeof verify, nullptr, nullptr, LOCKSTEP_VERIFY};
        CHECK(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr) == LOCKSTEP_OK);
        CHECK(lockstep_map(device, &map, &verify, nullptr, 0, nullptr) == LOCKSTEP_OK);
        CHECK(lockstep_buffer_read(buffer, 0, values.data(), sizeof values) == LOCKSTEP_OK);
        CHECK(values == std::array{1000, 20, 3000, 4, 500, 6});
        map.output_offset = 8;
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "its buffer has 24");
        stride = 0;
        refused(lockstep_map(device, &map, nullptr, nullptr, 0, nullptr), "overlap itself");

        lockstep_buffer_free(buffer);
        lockstep_device_close(device);
    }
    refused(lockstep_device_wait(nullptr, nullptr), "device");
    void* address = nullptr;
    refused(lockstep_buffer_address(nullptr, &address), "buffer");
}

TEST_CASE("an exception from a progress callback does not cross the interface") {
    const lockstep_options options{sizeof options, [](double, void*) -> std::int32_t { throw 1; }};
    CHECK(lockstep_pi(reference(), &small_pi, &options, nullptr) == LOCKSTEP_SYSTEM_ERROR);
    CHECK(lockstep_pi(reference(), &small_pi, nullptr, nullptr) == LOCKSTEP_OK);
}

TEST_CASE("each thread has its own message, which its next success clears") {
    refused(lockstep_device_count(nullptr), "count");
    auto other = std::async(std::launch::async, [] {
        const std::string before = lockstep_last_error();
        lockstep_pi(nullptr, &small_pi, nullptr, nullptr);
        return before + lockstep_last_error();
    });
    CHECK(other.get() == "device cannot be null");
    CHECK(std::string(lockstep_last_error()) == "count cannot be null");
    CHECK(lockstep_pi(reference(), &small_pi, nullptr, nullptr) == LOCKSTEP_OK);
    CHECK(std::string(lockstep_last_error()).empty());
    CHECK(lockstep_last_warning(0) == nullptr);
}

}  // namespace
