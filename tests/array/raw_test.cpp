#include "array/raw/arguments.hpp"
#include "array/raw/causes.hpp"
#include "array/raw/compare.hpp"
#include "array/raw/oclgrind.hpp"
#include "io/text.hpp"
#include "support/property.hpp"

#include <cmath>

using namespace lockstep;
using namespace lockstep::array;

namespace {

constexpr std::string_view racing_log = R"(
Read-write data race at global memory address 0x2000000000008
	Kernel: k
	
	First entity:  Global(1,2,0) Local(1,0,0) Group(0,0,0)
	  %4 = load i32, i32 addrspace(1)* %arrayidx1, align 4, !dbg !30
	At line 4 (column 9) of k.cl:
	
	Second entity: Global(0,0,0) Local(0,0,0) Group(0,0,0)
	  store i32 %add, i32 addrspace(1)* %arrayidx1, align 4, !dbg !30
	At line 5 (column 9) of k.cl:

Invalid write of size 4 at global memory address 0x1fffffffffffc
	Entity: Global(3,0,0) Local(1,0,0) Group(1,0,0)
	  store i32 0, i32 addrspace(1)* %arrayidx4, align 4, !dbg !34
	At line 7 (column 11) of k.cl:
)";

const std::array<raw::SimulatedArray, 1> simulated_out{{{"out", std::uint64_t{2} << 48, 16, 4}}};

Array floats_of(const std::vector<float>& values) {
    return {{Type::f32, {values.size()}}, std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size())};
}

}  // namespace

TEST_CASE("a distance in ulps goes through zero, and NaNs are all alike") {
    const float least = std::nextafter(0.0F, 1.0F);
    const auto difference = raw::compare(floats_of({NAN, -0.0F, -least, 1}), floats_of({-NAN, 0, least, 2}), {});
    REQUIRE(difference);
    CHECK(difference->first == 2);
    CHECK(difference->count == 2);
    CHECK(difference->distance == 2);
    CHECK(difference->largest_distance == 1 << 23);
    CHECK(raw::compare(floats_of({-0.0F}), floats_of({0}), {.zeros_differ = true}));
    CHECK(raw::compare(floats_of({NAN}), floats_of({INFINITY}), {.ulps = 1U << 31}));
}

TEST_CASE("Oclgrind's log gives each mistake once, with its element") {
    const raw::Source source("k.cl", "");
    const auto findings =
        raw::read_oclgrind_log(std::string(racing_log).append(racing_log), source, simulated_out).findings;
    REQUIRE(findings.size() == 2);
    CHECK(findings[0].line == 5);
    CHECK(findings[0].message.starts_with(
        "a data race on out[2]: work-item 0 writes it, and work-item (1,2) reads it at line 4"));
    CHECK(findings[1].message.ends_with("work-item 3 writes out[-1], and out has 4 elements"));
}

TEST_CASE("a rough division or relaxed math is named as the cause, where it can be taken away") {
    const raw::Source source("k.cl", "kernel void k(global float* a) { *a = sqrt(*a) / exp(*a); }");
    runtime::DeviceInfo exact;
    exact.fp32.exact_divide_sqrt = true;
    const auto has = [](const raw::BuildOptions& build, std::string_view option) {
        return build.options.find(option) != std::string::npos;
    };
    const auto divides_exactly = [&](const raw::BuildOptions& /*first*/, const raw::BuildOptions& second) {
        return has(second, "-cl-fp32-correctly-rounded-divide-sqrt");
    };
    CHECK(raw::find_causes(source, {}, exact, exact, divides_exactly).names == std::vector<std::string>{"division"});

    const raw::Causes unknown = raw::find_causes(source, {}, exact, {}, divides_exactly);
    CHECK(unknown.names.empty());
    CHECK(unknown.explanation.starts_with("They still differ without contraction, exp, sqrt."));
    CHECK(unknown.explanation.find("for float division") != std::string::npos);

    const auto is_strict = [&](const raw::BuildOptions& first, const raw::BuildOptions& /*second*/) {
        return has(first, "-DA") && !has(first, "-cl-fast-relaxed-math");
    };
    CHECK(raw::find_causes(source, {.options = "-cl-fast-relaxed-math -DA"}, exact, exact, is_strict).names ==
          std::vector<std::string>{"relaxed math"});
}

TEST_CASE("a damaged source, log, value or size is read or refused") {
    const std::string header = "#pragma once\n#include \"a.h\" /* x\n*/ #if A\n#include <b.h>\n#endif \\\n'\\''";
    test::check_property([&] {
        const std::string text = test::mutated(header);
        try {
            const raw::Source source("k.cl", text, {}, [&](const std::filesystem::path& path) {
                return path == "a.h" || path == "b.h" ? std::optional(text) : std::nullopt;
            });
            RC_ASSERT(!source.explain(test::mutated("error: k.cl:2:3 <Spelling=a.h:1:1>: bad")).empty());
            for (const raw::Finding& finding :
                 raw::read_oclgrind_log(test::mutated(std::string(racing_log)), source, simulated_out).findings)
                RC_ASSERT(source.has_file(finding.file) && finding.line >= 1U);
            RC_ASSERT(raw::Sides::parse({"size", test::mutated("16x8x2")}).count() != 0U);
        } catch (const InputError&) {  // a refusal is a right answer
        }
        try {
            RC_ASSERT(raw::parse_given("c=zeros(" + test::mutated("(6,9)") + ")").shape.size() <= 8U);
        } catch (const InputError&) {
        }
    });
}
