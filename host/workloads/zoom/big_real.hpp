#pragma once

#include <cstdint>  // before MPFR, which then declares more

#include <mpfr.h>

#include <string>

namespace polykern::workloads::zoom {

/// Owns an MPFR number.
class BigReal {
 public:
  explicit BigReal(mpfr_prec_t bits) {
    mpfr_init2(value_, bits);
    mpfr_set_zero(value_, 1);
  }
  BigReal(mpfr_prec_t bits, const std::string& decimal) : BigReal(bits) {
    mpfr_set_str(value_, decimal.c_str(), 10, MPFR_RNDN);
  }
  BigReal(const BigReal&) = delete;
  BigReal& operator=(const BigReal&) = delete;
  ~BigReal() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }
  /// As std::frexp.
  double mantissa(long& exponent) const { return mpfr_get_d_2exp(&exponent, value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

/// An orbit of z^2 + c from 0, in full precision.
class BigOrbit {
 public:
  BigOrbit(mpfr_prec_t bits, const std::string& c_real, const std::string& c_imaginary)
      : c_re(bits, c_real),
        c_im(bits, c_imaginary),
        re(bits),
        im(bits),
        re_squared_(bits),
        im_squared_(bits) {}

  /// Takes a step, and returns |z|^2 after it.
  double step() {
    mpfr_mul(im.get(), re.get(), im.get(), MPFR_RNDN);
    mpfr_mul_2ui(im.get(), im.get(), 1, MPFR_RNDN);
    mpfr_add(im.get(), im.get(), c_im.get(), MPFR_RNDN);
    mpfr_sub(re.get(), re_squared_.get(), im_squared_.get(), MPFR_RNDN);
    mpfr_add(re.get(), re.get(), c_re.get(), MPFR_RNDN);
    mpfr_sqr(re_squared_.get(), re.get(), MPFR_RNDN);
    mpfr_sqr(im_squared_.get(), im.get(), MPFR_RNDN);
    return mpfr_get_d(re_squared_.get(), MPFR_RNDN) + mpfr_get_d(im_squared_.get(), MPFR_RNDN);
  }

  /// 4 - |z|^2, as std::frexp. The larger square goes first, so that the smaller is not rounded away.
  double slack(long& exponent) {
    const bool is_re_larger = mpfr_cmp(re_squared_.get(), im_squared_.get()) > 0;
    BigReal rest(mpfr_get_prec(re.get()));
    mpfr_ui_sub(rest.get(), 4, (is_re_larger ? re_squared_ : im_squared_).get(), MPFR_RNDN);
    mpfr_sub(rest.get(), rest.get(), (is_re_larger ? im_squared_ : re_squared_).get(), MPFR_RNDN);
    return rest.mantissa(exponent);
  }

  BigReal c_re;
  BigReal c_im;
  BigReal re;
  BigReal im;

 private:
  BigReal re_squared_;
  BigReal im_squared_;
};

}  // namespace polykern::workloads::zoom
