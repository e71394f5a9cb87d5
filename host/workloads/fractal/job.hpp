#pragma once

#include <cstdint>
#include <polykern/fractal.hpp>
#include <string>
#include <vector>

namespace polykern::fractals {

/// A checked `FractalView`, with nothing left to choose.
struct Job {
  Fractal fractal;
  DType precision;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t iterations;
  std::complex<double> centre;
  std::complex<double> c;
  double spacing;
};

/// Throws InputError for a view that makes no sense.
Job job_of(const FractalView& view);

/// What the user should know about the job's precision, or nothing.
std::string precision_note(const FractalView& view, const Job& job);

std::vector<std::string> fractal_names();

/// Whole rows of the image: the piece into which a job divides.
struct Rows {
  std::uint32_t top;
  std::uint32_t count;
};

/// A job's numbers as every device is given them, rounded once.
template <class T>
struct Plane {
  explicit Plane(const Job& job)
      : middle_column(static_cast<T>(job.width / 2.0)),
        middle_row(static_cast<T>(job.height / 2.0)),
        spacing(static_cast<T>(job.spacing)),
        centre(job.centre),
        c(job.c) {}

  T middle_column;
  T middle_row;
  T spacing;
  std::complex<T> centre;
  std::complex<T> c;
};

/// Fills `counts` with those rows, on the calling thread.
using RowCounter = void (*)(const Job& job, Rows rows, std::uint32_t* counts);

/// The definition, a pixel at a time.
RowCounter plain_counter(const Job& job);

/// In the widest vectors this CPU has. It is fastest on a multiple of `kTileRows` rows.
RowCounter vector_counter(const Job& job);
constexpr std::uint32_t kTileRows = 4;

/// Returns `Loops<T, fractal>::count` for the job's precision and fractal.
template <template <class, int> class Loops>
RowCounter counter_of(const Job& job) {
  const auto of_type = [&]<class T>(T) {
    constexpr RowCounter kCounters[] = {Loops<T, 0>::count, Loops<T, 1>::count, Loops<T, 2>::count,
                                        Loops<T, 3>::count, Loops<T, 4>::count, Loops<T, 5>::count};
    return kCounters[static_cast<int>(job.fractal)];
  };
  return job.precision == DType::f64 ? of_type(double{}) : of_type(float{});
}

}  // namespace polykern::fractals
