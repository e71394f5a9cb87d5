#include <polykern/fractal.hpp>
#include <polykern/knn.hpp>
#include <polykern/life.hpp>
#include <polykern/matmul.hpp>
#include <polykern/sht.hpp>
#include <polykern/sort.hpp>
#include <polykern/vector.hpp>

#include "handles.hpp"

using namespace polykern;
using namespace polykern::c;

struct pk_sht {
  ShtPlan plan;
};

namespace {

void store_total(const pk_array* result, const Scalar& total) {
  const AnyArray& place = elements_of(result, "result");
  if (place.size() != 1) throw InputError("result needs one element, not " + std::to_string(place.size()));
  std::visit([&]<class T>(T value) { place.as<T>().write()[0] = value; }, total);
}

}  // namespace

pk_status pk_add(const pk_device* device, pk_array* sum, const pk_array* a, const pk_array* b) {
  return guarded(
      [&] { add_into(team_of(device), elements_of(sum, "sum"), elements_of(a, "a"), elements_of(b, "b")); });
}

pk_status pk_saxpy(const pk_device* device, pk_array* result, double alpha, const pk_array* x,
                   const pk_array* y) {
  return guarded([&] {
    saxpy_into(team_of(device), elements_of(result, "result"), alpha, elements_of(x, "x"),
               elements_of(y, "y"));
  });
}

pk_status pk_dot(const pk_device* device, pk_array* result, const pk_array* x, const pk_array* y) {
  return guarded(
      [&] { store_total(result, dot(team_of(device), elements_of(x, "x"), elements_of(y, "y"))); });
}

pk_status pk_reduce(const pk_device* device, pk_array* result, int reduction, const pk_array* x) {
  return guarded([&] {
    store_total(result, reduce(team_of(device), checked_enum(reduction, Reduction::max, "reduction"),
                               elements_of(x, "x")));
  });
}

pk_status pk_matmul(const pk_device* device, pk_array* c, const pk_array* a, const pk_array* b, double alpha,
                    double beta) {
  return guarded([&] {
    matmul_into(team_of(device), elements_of(c, "c"), elements_of(a, "a"), elements_of(b, "b"),
                {alpha, beta});
  });
}

pk_status pk_sort(const pk_device* device, pk_array* sorted, pk_array* indices, const pk_array* keys,
                  int descending) {
  return guarded([&] {
    SortOptions options{.descending = descending != 0};
    if (indices != nullptr) options.indices = indices->elements.as<std::int64_t>();
    sort_into(team_of(device), elements_of(sorted, "sorted"), elements_of(keys, "keys"), options);
  });
}

pk_status pk_fractal(const pk_device* device, pk_array* counts, const char* name, uint32_t iterations,
                     double center_real, double center_imaginary, double span) {
  return guarded([&] {
    const auto picture = elements_of(counts, "counts").as<std::uint32_t>();
    if (picture.shape().size() != 2) throw InputError("counts needs two axes");
    fractal_into(team_of(device), picture,
                 {fractal_named(required(name, "the name")),
                  picture.shape()[1],
                  picture.shape()[0],
                  iterations,
                  {center_real, center_imaginary},
                  span});
  });
}

pk_status pk_life(const pk_device* device, pk_array* cells, uint64_t generations, const char* rule,
                  int wraps) {
  return guarded([&] {
    const LifeOptions options{rule == nullptr ? LifeRule() : LifeRule::parse(rule),
                              wraps != 0 ? LifeEdges::torus : LifeEdges::dead};
    const Device& first = team_of(device).members().front();
    const LifeBoard board = life_board(first, elements_of(cells, "cells"));
    life_into(device->team, board, board, generations, options);
    assign(first, cells->elements, life_cells(board));
  });
}

pk_status pk_knn(const pk_device* device, pk_array* indices, pk_array* distances, const pk_array* references,
                 const pk_array* queries, int metric) {
  return guarded([&] {
    knn_into(team_of(device), elements_of(indices, "indices").as<std::int64_t>(),
             elements_of(distances, "distances"), elements_of(references, "references"),
             elements_of(queries, "queries"), checked_enum(metric, Metric::dot, "metric"));
  });
}

pk_status pk_sht_create(const pk_device* device, pk_type type, size_t truncation, size_t levels, size_t nlat,
                        size_t nlon, pk_sht** plan) {
  return create(plan,
                [&] { return pk_sht{{team_of(device), {truncation, nlat, nlon, levels, type_of(type)}}}; });
}

pk_status pk_sht_synthesis(const pk_sht* plan, pk_array* grid, const pk_array* coefficients) {
  return guarded([&] {
    required(plan, "the plan")
        ->plan.synthesis_into(elements_of(grid, "grid"), elements_of(coefficients, "coefficients"));
  });
}

pk_status pk_sht_analysis(const pk_sht* plan, pk_array* coefficients, const pk_array* grid) {
  return guarded([&] {
    required(plan, "the plan")
        ->plan.analysis_into(elements_of(coefficients, "coefficients"), elements_of(grid, "grid"));
  });
}

void pk_sht_release(pk_sht* plan) { delete plan; }
