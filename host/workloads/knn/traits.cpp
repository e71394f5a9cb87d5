// Which variant suits a shape on a GPU. Times are in microseconds on an H100, fitted to a grid of shapes.
// Only their order matters, and that changes little from one GPU to another.
#include <cmath>

#include "host/workloads/knn/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::knn {
namespace {

struct Sizes {
  double n;
  double q;
  double d;
  double k;
  double words;  ///< Of 4 bytes, in a coordinate.
};

double padded(double count, double step) { return std::ceil(count / step) * step; }

// A list is cut back each time that the keys seen have grown a few fold. Few queries leave the GPU part idle.
double selection_work(const Sizes& sizes, double kept) {
  return std::max(sizes.q, 100.0) * kept * std::log2(2 + sizes.n / kept);
}

// Each sum is: launches and latencies, reading the references, work on each pair, and work on each query.
double matrix_time(const Sizes& sizes) {
  const auto [n, q, d, k, words] = sizes;
  return 17 + 0.03 * d * words + 1e-6 * n * d * words +
         n * words * (3.6e-6 * q + 8.7e-8 * padded(q, q <= 16 ? 8 : 32) * d) + 0.015 * q +
         6.3e-5 * words * selection_work(sizes, k);
}

double tensor_time(const Sizes& sizes, double candidates) {
  const auto [n, q, d, k, words] = sizes;
  return 54 + 0.05 * d * words + 1.3e-6 * n * d * (2 + words) + n * q * (4.4e-6 + 1.1e-9 * d) +
         1.3e-6 * q * candidates * d * words + 1.4e-4 * selection_work(sizes, candidates);
}

double staged_time(const Sizes& sizes, double first_stage) {
  const auto [n, q, d, k, words] = sizes;
  const double stages = 1 + std::max(0.0, std::log2(n / first_stage) / 2);
  return 10 + stages * (9.6 + 0.16 * d + 0.21 * k) + 3.3e-6 * n * d * words +
         n * padded(q, 128 / words) * words * (3.3e-7 + 6.9e-8 * padded(d, 8)) + 1.5e-4 * q * stages * k;
}

}  // namespace

// Traits that tuned.json chooses by:
//   few, many  whether the variant `gpu` takes this metric and k
//   bulk       `gpu` should be faster than `matrix`
//   deep       `tensor` should be faster than both
std::vector<std::string> traits_for(DType type, const Shape& references, std::size_t queries, std::size_t k,
                                    Metric metric) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const Sizes sizes{real(references[0]), real(queries), real(references[1]), real(k),
                    real(size_of(type)) / 4};
  const bool is_few = suits_gpu_variant(k, metric);
  std::vector<std::string> traits{is_few ? "few" : "many"};
  const double matrix = matrix_time(sizes);
  const double staged = is_few ? staged_time(sizes, real(list_length(k))) : HUGE_VAL;
  if (staged < matrix) traits.emplace_back("bulk");
  if (filter_candidates(k) < references[0] &&
      tensor_time(sizes, real(filter_candidates(k))) < std::min(matrix, staged))
    traits.emplace_back("deep");
  return traits;
}

}  // namespace polykern::workloads::knn
