// What host/os/windows does that no command shows directly.

#include "io/file_lock.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "lockstep/error.hpp"
#include "os/system.hpp"
#include "os/windows/mingw.hpp"
#include "os/windows/win32.hpp"

#include <doctest/doctest.h>
#include <mpfr.h>
#include <xmmintrin.h>

#include <bit>
#include <cmath>
#include <ostream>
#include <random>
#include <thread>

namespace lockstep {
namespace {

void save(const char* path, std::string_view text) {
    io::OutputFile file(path);
    file.write(text);
    file.commit();
}

template <class Real>
Real exact_fma(Real a, Real b, Real c, Real (*round)(mpfr_srcptr, mpfr_rnd_t)) {
    MPFR_DECL_INIT(exact, 4400);
    mpfr_set_d(exact, static_cast<double>(a), MPFR_RNDN);
    mpfr_mul_d(exact, exact, static_cast<double>(b), MPFR_RNDN);
    mpfr_add_d(exact, exact, static_cast<double>(c), MPFR_RNDN);
    return round(exact, MPFR_RNDN);
}

TEST_CASE("fma and sqrt round once") {
    std::mt19937_64 random(1);
    const auto number = [&](int exponent) { return std::ldexp(static_cast<double>(random() >> 11), exponent - 53); };
    int wrong = 0;
    for (int i = 0; i < 100'000; ++i) {
        const int scale = i % 4 == 0 ? -515 : 0;  // the result is then a denormal
        const double a = number(scale), b = number(scale), c = (i % 2 == 0 ? -1 : 1) * number(2 * scale - i % 70);
        const auto x = static_cast<float>(a), y = static_cast<float>(b), z = static_cast<float>(c);
        wrong += os::fma_without_instruction(a, b, c) != exact_fma(a, b, c, mpfr_get_d);
        wrong += os::fma_without_instruction(x, y, z) != exact_fma(x, y, z, mpfr_get_flt);
        wrong += fma(a, b, c) != exact_fma(a, b, c, mpfr_get_d) || fmaf(x, y, z) != exact_fma(x, y, z, mpfr_get_flt);
        MPFR_DECL_INIT(root, 53);
        mpfr_set_d(root, a, MPFR_RNDN);
        mpfr_sqrt(root, root, MPFR_RNDN);
        wrong += sqrt(a) != mpfr_get_d(root, MPFR_RNDN);
    }
    CHECK(wrong == 0);
    // A tie for 64 bits, but not in truth.
    CHECK(os::fma_without_instruction(1 + 0x1p-26, 1 + 0x1p-27, 0x1p-200) == 1 + 0x1p-26 + 0x1p-27 + 0x1p-52);
}

TEST_CASE("the default arithmetic keeps denormals and rounds to nearest") {
    const unsigned usual = _mm_getcsr() & ~_MM_EXCEPT_MASK;
    _mm_setcsr(usual | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP);
    os::reset_floating_point();
    CHECK(_mm_getcsr() == usual);
}

TEST_CASE("a thread's objects are still there when their destructors run") {
    static int destroyed_in_place = 0;
    thread_local int generation = 0;
    struct Witness {
        ~Witness() { destroyed_in_place += generation; }
    };
    const auto work = [](void* /*nothing*/) -> DWORD {
        generation = 1;
        thread_local const Witness witness;
        return 0;
    };
    std::thread(work, nullptr).join();
    WaitForSingleObject(os::owned(CreateThread(nullptr, 0, work, nullptr, 0, nullptr)).get(), INFINITE);
    CHECK(destroyed_in_place == 2);
}

TEST_CASE("a file that another program has open is replaced if that allows it, and else kept") {
    const auto open = [](DWORD sharing) {
        return os::owned(CreateFileW(L"a.txt", GENERIC_READ, sharing, nullptr, OPEN_EXISTING, 0, nullptr));
    };
    save("a.txt", "first");
    os::Handle viewer = open(FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
    save("a.txt", "second");
    for (const DWORD sharing : {FILE_SHARE_READ, FILE_SHARE_READ | FILE_SHARE_WRITE}) {
        viewer = open(sharing);
        CHECK_THROWS_WITH_AS(save("a.txt", "third"),
                             "cannot write a.txt: another program has it open; close that, or choose another name",
                             InputError);
    }
    viewer.reset();
    CHECK(io::read_file("a.txt", 99) == "second");
    CHECK(std::distance(std::filesystem::directory_iterator("."), {}) == 1);
}

TEST_CASE("a lock holds for a name in either case, until it is released") {
    {
        const io::FileLock first("Run.rle"), other("other.rle");
        CHECK_THROWS_AS(io::FileLock("RUN.RLE"), InputError);
    }
    CHECK_NOTHROW(io::FileLock("RUN.RLE"));
}

}  // namespace
}  // namespace lockstep
