// The method of kernels_cl/fractal/cpu.cl, in Highway: a tile is one vector wide and kTileRows high.
#include <algorithm>
#include <cmath>

#include "host/workloads/fractal/scene.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/fractal/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::fractal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A vector with the operators that the formulas use.
template <class T>
struct Pack {
  using Tag = hn::CappedTag<T, cpu::kMostVectorBytes / sizeof(T)>;
  static constexpr Tag kTag{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kTag);

  static HWY_INLINE Pack of(T value) { return {hn::Set(kTag, value)}; }
  HWY_INLINE Pack operator+(Pack other) const { return {hn::Add(lanes, other.lanes)}; }
  HWY_INLINE Pack operator-(Pack other) const { return {hn::Sub(lanes, other.lanes)}; }
  HWY_INLINE Pack operator*(Pack other) const { return {hn::Mul(lanes, other.lanes)}; }
  HWY_INLINE Pack operator-() const { return {hn::Neg(lanes)}; }
  HWY_INLINE Pack operator<<(int places) const { return {hn::ShiftLeftSame(lanes, places)}; }
  HWY_INLINE auto operator<(Pack other) const { return hn::Lt(lanes, other.lanes); }

  cpu::Sized<hn::Vec<Tag>> lanes;
};

// Highway's MulAdd rounds twice where the CPU has no such instruction.
template <class T>
HWY_INLINE Pack<T> fused(Pack<T> a, Pack<T> b, Pack<T> c) {
#if HWY_NATIVE_FMA
  return {hn::MulAdd(a.lanes, b.lanes, c.lanes)};
#else
  T values[3][Pack<T>::kLanes];
  hn::StoreU(a.lanes, a.kTag, values[0]);
  hn::StoreU(b.lanes, a.kTag, values[1]);
  hn::StoreU(c.lanes, a.kTag, values[2]);
  for (std::size_t lane = 0; lane < a.kLanes; ++lane)
    values[0][lane] = std::fma(values[0][lane], values[1][lane], values[2][lane]);
  return {hn::LoadU(a.kTag, values[0])};
#endif
}

template <class T>
struct VectorFormulas {
#define INLINE static HWY_INLINE
#define IS_DOUBLE (sizeof(T) == sizeof(double))
#define CONSTANT(x) real::of(static_cast<T>(x))
#define BY_PRECISION(single, twice) CONSTANT(IS_DOUBLE ? (twice) : (single))

  using real = Pack<T>;
  using bits = Pack<hwy::MakeUnsigned<T>>;

  INLINE bits to_bits(real x) { return {hn::BitCast(bits::kTag, x.lanes)}; }
  INLINE real from_bits(bits x) { return {hn::BitCast(real::kTag, x.lanes)}; }

#include "kernels_cl/fractal/formulas.h"

#undef BY_PRECISION
#undef CONSTANT
#undef IS_DOUBLE
#undef INLINE
};

template <class T, int kFractal, bool kKeepsLast>
struct Tiles {
  using F = VectorFormulas<T>;
  using Real = typename F::real;
  using Count = typename F::bits;
  using Complex = typename F::Complex;
  using Mask = cpu::Sized<hn::Mask<typename Real::Tag>>;

  // Iterations between checks of whether any lane is still active: more where a step is cheap.
  static constexpr std::uint32_t kBatch = kFractal <= F::kJuliaRabbit ? 4 : 1;

  struct Orbits {
    Complex z;
    Complex c;
    Complex last;
    Mask going;
    Count count;
  };
  using Tile = Orbits[kTileRows];

  static HWY_INLINE Orbits start(Complex point, Complex parameter, std::uint32_t iterations) {
    Mask known = hn::FirstN(Real::kTag, 0);
    if (kFractal == F::kMandelbrot)
      known = hn::Or(F::outside_cardioid(point) < Real::of(0), F::outside_disc(point) < Real::of(0));
    return {F::first_z(kFractal, point),
            F::added_c(kFractal, point, parameter),
            F::first_z(kFractal, point),
            hn::Not(known),
            {hn::IfThenElseZero(hn::RebindMask(Count::kTag, known), hn::Set(Count::kTag, iterations))}};
  }

  // Returns whether any lane took the step.
  static HWY_INLINE bool step(Tile& tile) {
    Mask any = hn::FirstN(Real::kTag, 0);
#pragma GCC unroll 4
    for (Orbits& orbits : tile) {
      orbits.going = hn::And(orbits.going, F::reach(kFractal, orbits.z) < F::limit(kFractal));
      orbits.count = orbits.count - F::to_bits({hn::VecFromMask(Real::kTag, orbits.going)});  // true is -1
      if (kKeepsLast) {
        orbits.last = {{hn::IfThenElse(orbits.going, orbits.z.re.lanes, orbits.last.re.lanes)},
                       {hn::IfThenElse(orbits.going, orbits.z.im.lanes, orbits.last.im.lanes)}};
      }
      orbits.z = F::advance(kFractal, orbits.z, orbits.c);
      any = hn::Or(any, orbits.going);
    }
    return !hn::AllFalse(Real::kTag, any);
  }

  static HWY_INLINE void iterate(Tile& tile, std::uint32_t iterations) {
    for (std::uint32_t odd = iterations % kBatch; odd > 0; --odd) step(tile);
    for (std::uint32_t batches = iterations / kBatch; batches > 0; --batches) {
      for (std::uint32_t taken = 1; taken < kBatch; ++taken) step(tile);
      if (!step(tile)) return;
    }
  }

  static HWY_INLINE void store(Count count, std::uint32_t* line, std::size_t room) {
    hwy::MakeUnsigned<T> lanes[Count::kLanes];
    hn::StoreU(count.lanes, Count::kTag, lanes);
    if (room >= Count::kLanes) {  // a length known here compiles to one store
      std::copy_n(lanes, Count::kLanes, line);
    } else {
      std::copy_n(lanes, room, line);
    }
  }

  static HWY_INLINE void store_last(Complex last, T* line, std::size_t room) {
    T pairs[2 * Real::kLanes];
    hn::StoreInterleaved2(last.re.lanes, last.im.lanes, Real::kTag, pairs);
    std::copy_n(pairs, 2 * std::min(room, Real::kLanes), line);
  }

  static void count(const Scene& scene, Rows rows, Ends ends) {
    const Plane<T> plane(scene);
    const Complex parameter{Real::of(plane.c.real()), Real::of(plane.c.imag())};
    const Real lane_numbers{hn::Iota(Real::kTag, 0)};
    for (std::uint32_t first = 0; first < rows.count; first += kTileRows) {
      for (std::uint32_t left = 0; left < scene.width; left += Real::kLanes) {
        const Real x =
            F::coordinate(Real::of(static_cast<T>(left)) + lane_numbers, Real::of(plane.middle_column),
                          Real::of(plane.spacing), Real::of(plane.centre.real()));
        Tile tile;
#pragma GCC unroll 4
        for (std::uint32_t row = 0; row < kTileRows; ++row) {
          const Real y =
              F::coordinate(Real::of(static_cast<T>(rows.top + first + row)), Real::of(plane.middle_row),
                            Real::of(-plane.spacing), Real::of(plane.centre.imag()));
          tile[row] = start({x, y}, parameter, scene.iterations);
        }
        iterate(tile, scene.iterations);
#pragma GCC unroll 4
        for (std::uint32_t row = 0; row < kTileRows; ++row) {
          if (first + row >= rows.count) continue;
          const std::size_t at = std::size_t{first + row} * scene.width + left;
          store(tile[row].count, ends.counts + at, scene.width - left);
          if (kKeepsLast)
            store_last(tile[row].last, static_cast<T*>(ends.lasts) + 2 * at, scene.width - left);
        }
      }
    }
  }
};

template <class T, int kFractal>
struct AnyTiles {
  static void count(const Scene& scene, Rows rows, Ends ends) {
    (ends.lasts == nullptr ? Tiles<T, kFractal, false>::count : Tiles<T, kFractal, true>::count)(scene, rows,
                                                                                                 ends);
  }
};

}  // namespace

RowCounter target_counter(const Scene& scene) { return counter_of<AnyTiles>(scene); }

}  // namespace polykern::workloads::fractal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::fractal {

POLYKERN_FOR_EACH_TARGET(target_counter);

RowCounter vector_counter(const Scene& scene) { return POLYKERN_BEST_TARGET(target_counter)(scene); }

}  // namespace polykern::workloads::fractal
#endif
