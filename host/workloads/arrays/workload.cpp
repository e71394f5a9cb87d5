// The cases of `bench arrays`: what people do most with array libraries. Each is checked by a loop of its
// own.
#include <fmt/core.h>

#include <cmath>
#include <mutex>

#include "host/arrays/evaluation.hpp"
#include "host/files/settings.hpp"
#include "host/workloads/draw.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::arrays {
namespace {

constexpr std::size_t kSmallCount = 1000;
constexpr std::size_t kShortRow = 16;
constexpr std::size_t kBins = 256;

const std::vector<std::string>& work_names() {
  static const auto& names =
      *new std::vector<std::string>{"small",  "reused", "fused",  "transposed", "column-sums", "row-sums",
                                    "argmin", "scan",   "select", "bincount",   "stencil"};
  return names;
}

// These measure the cost of a call, whatever the size.
bool is_small(std::string_view work) { return work == "small" || work == "reused"; }

// Uniform in [0, 1).
template <class T>
Array<T> fractions(const Shape& shape, std::uint64_t seed) {
  const Array<T> array(shape);
  const HostView<T> elements = array.write();
  cpu::parallel_for(elements.size(), {.parallel = elements.size() > 65536},
                    [&](std::size_t i) { elements[i] = static_cast<T>(random_real(seed, i, 0, 1)); });
  return array;
}

// With no negative term anywhere, every element has a small relative error.
template <class T, class Expected>
Verdict verdict_by(const AnyArray& result, double roundings, const Expected& expected) {
  const HostView<const T> actual = result.as<T>().read();
  const double tolerance = roundings * std::numeric_limits<T>::epsilon();
  std::size_t first_wrong = actual.size();
  std::mutex mutex;
  cpu::parallel_for(actual.size(), {.parallel = actual.size() > 1024}, [&](std::size_t i) {
    const auto wanted = static_cast<double>(expected(i));
    if (std::abs(static_cast<double>(actual[i]) - wanted) <= tolerance * wanted) return;
    const std::scoped_lock lock(mutex);
    first_wrong = std::min(first_wrong, i);
  });
  if (first_wrong == actual.size()) return {true, "all elements"};
  return {false, "all elements",
          fmt::format("element {} is {}, not {}", first_wrong, actual[first_wrong],
                      static_cast<double>(expected(first_wrong)))};
}

template <class T>
class Cases {
 public:
  Cases(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns) {}

  Case make(std::string_view work) {
    if (work == "bincount") return counts();
    const Array<T> a = input(is_small(work)     ? Shape{kSmallCount}
                             : work == "argmin" ? Shape{ceil_div(rows_ * columns_, kShortRow), kShortRow}
                                                : Shape{rows_, columns_});
    if (is_small(work) || work == "fused" || work == "transposed") return of_two(work, a);
    if (work == "column-sums" || work == "row-sums") return sums(a, work == "row-sums");
    return work == "argmin"   ? places(a)
           : work == "scan"   ? running_sums(a)
           : work == "select" ? selection(a)
                              : stencil(a);
  }

 private:
  Array<T> input(const Shape& shape) {
    const Array<T> array = fractions<T>(shape, case_.inputs.size() + 1);
    case_.inputs.push_back(array);
    return array;
  }

  // Each call makes its expression anew, as a program would, and its target too unless that is an Expression.
  template <class Target = AnyArray, class Make, class Verify>
  Case assigning(const AnyArray& result, Make make, Verify verify) {
    case_.outputs = {result};
    case_.work.bytes = static_cast<double>(result.size_bytes());
    case_.run = [=, target = Target(result)](const Team& team, const CallOptions& options) {
      assign(team.members().front(), target, make(), options);
    };
    case_.verify = [=] { return verify(result); };
    return case_;
  }

  Case of_two(std::string_view work, const Array<T>& a) {
    const Array<T> b = input(work == "transposed" ? Shape{columns_, rows_} : a.shape());
    const auto by = [=](double roundings, auto expected) {
      return [=](const AnyArray& result) {
        return verdict_by<T>(result, roundings,
                             [&, x = a.read(), y = b.read()](std::size_t i) { return expected(x, y, i); });
      };
    };
    const Array<T> c(a.shape());
    const auto verify_sum = by(0, [](auto& x, auto& y, std::size_t i) { return x[i] + y[i]; });
    if (work == "small") return assigning(c, [=] { return a + b; }, verify_sum);
    if (work == "reused") return assigning<Expression>(c, [kept = a + b] { return kept; }, verify_sum);

    if (work == "fused") {
      return assigning(
          c, [=] { return a * b + sin(a) * 2; },
          by(6, [](auto& x, auto& y, std::size_t i) { return x[i] * y[i] + std::sin(double{x[i]}) * 2; }));
    }
    return assigning(
        c, [=] { return a + b.t(); },
        by(0, [rows = rows_, columns = columns_](auto& x, auto& y, std::size_t i) {
          return x[i] + y[i % columns * rows + i / columns];
        }));
  }

  Case sums(const Array<T>& a, bool of_rows) {
    const Array<T> totals({of_rows ? rows_ : columns_});
    return assigning(
        totals, [=] { return sum(a, {.axes = {of_rows ? 1 : 0}}); },
        [=, columns = columns_](const AnyArray& result) {
          std::vector<long double> expected(result.size());
          for (std::size_t i = 0; const T x : a.read())
            expected[of_rows ? i++ / columns : i++ % columns] += x;
          return verdict_by<T>(result, 32, [&](std::size_t i) { return expected[i]; });
        });
  }

  Case places(const Array<T>& a) {
    return assigning(
        Array<std::int64_t>({a.shape()[0]}), [=] { return argmin(a, {.axes = {1}}); },
        [=](const AnyArray& result) {
          return verdict_by<std::int64_t>(result, 0, [x = a.read()](std::size_t row) {
            const T* const first = &x[row * kShortRow];
            return std::min_element(first, first + kShortRow) - first;
          });
        });
  }

  Case running_sums(const Array<T>& a) {
    return assigning(
        Array<T>({a.size()}), [=] { return cumulative_sum(reshape(a, {-1})); },
        [=](const AnyArray& result) {
          std::vector<T> expected;
          expected.reserve(a.size());
          long double total = 0;
          for (const T x : a.read()) expected.push_back(static_cast<T>(total += x));
          return verdict_by<T>(result, 256, [&](std::size_t i) { return expected[i]; });
        });
  }

  Case stencil(const Array<T>& a) {
    const Expression u = a;
    const auto average = [=] {
      return 0.2 * (u({1, -1}, {1, -1}) + u({0, -2}, {1, -1}) + u({2, end}, {1, -1}) + u({1, -1}, {0, -2}) +
                    u({1, -1}, {2, end}));
    };
    return assigning(Array<T>({rows_ - 2, columns_ - 2}), average,
                     [=, columns = columns_](const AnyArray& result) {
                       return verdict_by<T>(result, 0, [columns, x = a.read()](std::size_t i) {
                         const std::size_t at = (i / (columns - 2) + 1) * columns + i % (columns - 2) + 1;
                         return T(0.2) * (x[at] + x[at - columns] + x[at + columns] + x[at - 1] + x[at + 1]);
                       });
                     });
  }

  // These two make their result, since its size depends on the data.
  template <class Element, class Run, class Expected>
  Case returning(Run run, Expected expected) {
    const auto result = std::make_shared<AnyArray>();
    case_.run = [=](const Team& team, const CallOptions& options) {
      *result = AnyArray();  // so that its memory can be used again
      *result = run(team.members().front(), options);
    };
    case_.verify = [=]() -> Verdict {
      const std::vector<Element> wanted = expected();
      if (result->size() != wanted.size())
        return {false, "all elements",
                fmt::format("it has {} elements, not {}", result->size(), wanted.size())};
      return verdict_by<Element>(*result, 0, [&](std::size_t i) { return wanted[i]; });
    };
    return case_;
  }

  Case selection(const Array<T>& a) {
    case_.work.bytes = static_cast<double>(a.size_bytes()) / 2;
    return returning<T>(
        [=](const Device& device, const CallOptions& options) { return select(device, a, a > 0.5, options); },
        [=] {
          std::vector<T> kept;
          std::ranges::copy_if(a.read(), std::back_inserter(kept), [](T x) { return x > 0.5; });
          return kept;
        });
  }

  Case counts() {
    const Array<std::int32_t> keys = random_array<std::int32_t>({rows_ * columns_}, 1);
    for (std::int32_t& key : keys.write()) key &= kBins - 1;
    case_.inputs = {keys};
    return returning<std::int64_t>(
        [=](const Device& device, const CallOptions& options) {
          return bincount(device, keys, {.call = options});
        },
        [=] {
          std::vector<std::int64_t> expected(std::ranges::max(keys.read()) + 1);
          for (const std::int32_t key : keys.read()) ++expected[key];
          return expected;
        });
  }

  std::size_t rows_;
  std::size_t columns_;
  Case case_;
};

Case make_case(const Settings& settings) {
  const std::string& work = work_names()[settings.choice("work", work_names())];
  const DType type = settings.precision().value_or(DType::f32);
  const std::vector<std::size_t> extents = settings.extents("size");
  if (extents.empty() || extents.size() > 2 || std::ranges::min(extents) < 3)
    throw InputError(
        fmt::format("`size` is N or ROWSxCOLUMNS, each at least 3, not \"{}\"", settings.text("size")));
  const std::size_t rows = extents.front();
  const std::size_t columns = extents.back();
  if (!is_small(work))
    core::require_host_memory(core::checked_bytes({3, rows, columns}, size_of(type)), "arrays");
  Case one =
      type == DType::f32 ? Cases<float>(rows, columns).make(work) : Cases<double>(rows, columns).make(work);
  const Field size = is_small(work)    ? Field("size", kSmallCount)
                     : rows == columns ? Field("size", rows)
                                       : Field("size", fmt::format("{}x{}", rows, columns));
  one.parameters = {{"work", work}, size, {"precision", name_of(type)}};
  for (const AnyArray& input : one.inputs) one.work.bytes += static_cast<double>(input.size_bytes());
  one.work = {.bytes = one.work.bytes,
              .arithmetic = type,
              .amount = one.work.bytes,
              .unit = "B",
              .serial_seconds = static_cast<double>(one.inputs[0].size()) * 4e-9};
  return one;
}

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("work", {work_names().begin() + 2, work_names().end()});
  paired.choose("precision", {"f32", "f32", "f64"});
  const double most = draw.for_gpu ? 1e8 : 2e7;
  return paired.with_extents({{"size", 3, 1e6}, {"size", 3, 1e6}}, {draw.for_gpu ? 4e6 : 1e5, most},
                             [](auto size) { return size[0] * size[1]; });
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{case_choice("work", work_names()),
                                      case_choice("precision", names_of({DType::f32, DType::f64}))};
  all.push_back({"arrays",
                 polykern::arrays::routine(),
                 settings,
                 "2048",
                 "8192",
                 make_case,
                 {},
                 draw_case,
                 {{"work", core::joined(work_names(), ",")}}});
}

}  // namespace polykern::workloads::arrays
