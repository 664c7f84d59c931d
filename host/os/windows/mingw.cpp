// Mends what MinGW's own libraries get wrong. The linker takes these definitions in place of theirs.

#ifdef __MINGW32__

#include "os/windows/mingw.hpp"

#include "os/windows/win32.hpp"

#include <cxxabi.h>
#include <immintrin.h>
#include <mpfr.h>

#include <algorithm>
#include <locale>

namespace lockstep::os {
namespace {

// A thread's thread_local objects are freed before their destructors run (GCC bug 83562), because the two steps come in
// the order in which each was first needed. So this needs the destructors first.
[[gnu::constructor(101)]] void destroy_thread_locals_before_freeing() {
    static char in_this_module = 0;
    abi::__cxa_thread_atexit([](void* /*nothing*/) {}, nullptr, &in_this_module);
}

[[gnu::target("fma")]] double fused_by_processor(double a, double b, double c) {
    return _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c)));
}

[[gnu::target("fma")]] float fused_by_processor(float a, float b, float c) {
    return _mm_cvtss_f32(_mm_fmadd_ss(_mm_set_ss(a), _mm_set_ss(b), _mm_set_ss(c)));
}

/// An inexact sum is first rounded to an odd last bit, so that the second rounding is right (Boldo and Melquiond,
/// 2008).
template <class Real>
Real fused(Real a, Real b, Real c, Real (*round)(mpfr_srcptr, mpfr_rnd_t)) {
    MPFR_DECL_INIT(product, 106);
    MPFR_DECL_INIT(sum, 64);
    mpfr_set_d(product, static_cast<double>(a), MPFR_RNDN);
    mpfr_mul_d(product, product, static_cast<double>(b), MPFR_RNDN);
    const int error = mpfr_add_d(sum, product, static_cast<double>(c), MPFR_RNDZ);
    if (error != 0 && mpfr_min_prec(sum) < 64) (error < 0 ? mpfr_nextabove : mpfr_nextbelow)(sum);
    return round(sum, MPFR_RNDN);
}

}  // namespace

double fma_without_instruction(double a, double b, double c) {
    return fused(a, b, c, mpfr_get_d);
}

float fma_without_instruction(float a, float b, float c) {
    return fused(a, b, c, mpfr_get_flt);
}

}  // namespace lockstep::os

// MinGW's fma and sqrt compute with the x87 unit's 64 bits, and so round twice.
extern "C" double fma(double a, double b, double c) {
    using namespace lockstep::os;
    return __builtin_cpu_supports("fma") ? fused_by_processor(a, b, c) : fma_without_instruction(a, b, c);
}

extern "C" float fmaf(float a, float b, float c) {
    using namespace lockstep::os;
    return __builtin_cpu_supports("fma") ? fused_by_processor(a, b, c) : fma_without_instruction(a, b, c);
}

extern "C" double sqrt(double x) {
    return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(x)));
}

// Before GCC 12.3, std::filesystem::path takes a std::string to be Latin-1, though it gives UTF-8 back (GCC bug 95048).
// The linker puts this in place of the std::codecvt<wchar_t, char>::do_in that it calls, always for a whole path.
extern "C" std::codecvt_base::result
__wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(const void* /*facet*/, std::mbstate_t& /*state*/,
                                                       const char* from, const char* from_end, const char*& from_next,
                                                       wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
    const std::wstring wide = lockstep::os::to_utf16({from, from_end});
    const bool fits = std::ssize(wide) <= to_end - to;
    from_next = fits ? from_end : from;
    to_next = fits ? std::ranges::copy(wide, to).out : to;
    return fits ? std::codecvt_base::ok : std::codecvt_base::error;
}

#endif
