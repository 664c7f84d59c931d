#pragma once

#include "mandelbrot/decimal.hpp"

#include <mpfr.h>

#include <algorithm>

namespace lockstep::mandelbrot {

/// Owns an MPFR number, and passes for one in MPFR's functions.
class BigFloat {
public:
    explicit BigFloat(long bits, double value = 0) {
        thread_local const CacheSweeper sweeper;
        mpfr_init2(value_, bits);
        mpfr_set_d(value_, value, MPFR_RNDN);
    }
    BigFloat(long bits, const Decimal& value) : BigFloat(bits) {
        mpfr_set_str(value_, value.text().c_str(), 10, MPFR_RNDN);
    }
    ~BigFloat() { mpfr_clear(value_); }
    BigFloat(const BigFloat&) = delete;
    BigFloat& operator=(const BigFloat&) = delete;

    operator mpfr_ptr() { return value_; }
    operator mpfr_srcptr() const { return value_; }
    mpfr_ptr operator->() { return value_; }  // for those of MPFR's functions that are macros
    mpfr_srcptr operator->() const { return value_; }

    [[nodiscard]] Decimal to_decimal(std::size_t digits) const;

    /// Enough bits to tell apart any two numbers with as many digits as these.
    static long bits_for(const Decimal& a, const Decimal& b) {
        return 4 * static_cast<long>(std::max(a.text().size(), b.text().size())) + 64;
    }

private:
    /// MPFR keeps constants and spare integers for each thread, and leaks them unless it is told of the thread's end.
    struct CacheSweeper {
        ~CacheSweeper() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
    };

    mpfr_t value_;
};

}  // namespace lockstep::mandelbrot
