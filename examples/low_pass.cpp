// Smooths a rough field on the sphere by dropping its high degrees, and draws it before and after.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <polykern/polykern.hpp>

namespace pk = polykern;

constexpr std::size_t kTruncation = 63;
constexpr std::size_t kKept = 8;

// Of degree 3, so the filter must leave it alone.
double large_pattern(double latitude, double longitude) {
  return 2.5 * std::sin(latitude) * std::pow(std::cos(latitude), 2) * std::cos(2 * longitude);
}

// Of orders 15 and 26, so the filter must remove them.
double ripples(double latitude, double longitude) {
  return std::cos(latitude) *
         (std::sin(15 * longitude + 20 * latitude) + std::cos(26 * longitude - 9 * latitude)) / 3;
}

void draw(const char* title, const pk::AnyArray& field) {
  constexpr std::string_view kShades = " .:-=+*#%@";
  const std::size_t nlat = field.shape()[0];
  const std::size_t nlon = field.shape()[1];
  const auto values = field.as<double>().read();
  std::printf("%s\n", title);
  for (std::size_t ring = 2; ring < nlat; ring += 4) {
    for (std::size_t point = 0; point < nlon; point += 2)
      std::putchar(
          kShades[static_cast<std::size_t>(std::clamp(5.5 + 4 * values[ring * nlon + point], 0.0, 9.0))]);
    std::putchar('\n');
  }
}

int main() {
  const pk::ShtPlan plan(pk::Runtime().device("auto"), {.truncation = kTruncation});
  const std::size_t nlon = plan.options().nlon;
  std::vector<double> smooth;
  std::vector<double> rough;
  for (const double latitude : plan.latitudes()) {
    for (std::size_t point = 0; point < nlon; ++point) {
      const double longitude = 2 * std::numbers::pi * static_cast<double>(point) / static_cast<double>(nlon);
      smooth.push_back(large_pattern(latitude, longitude));
      rough.push_back(smooth.back() + ripples(latitude, longitude));
    }
  }
  const auto before = pk::Array<double>::copy_of(rough, {plan.options().nlat, nlon});

  const auto coefficients = plan.analysis(before).as<std::complex<double>>();
  {
    const auto values = coefficients.write();
    for (std::size_t m = 0; m <= kTruncation; ++m) {
      for (std::size_t n = std::max(m, kKept + 1); n <= kTruncation; ++n)
        values[m * (2 * kTruncation + 1 - m) / 2 + n] = 0;
    }
  }
  const auto after = plan.synthesis(coefficients).as<double>();

  draw("Before", before);
  draw("After, with degrees up to 8", after);
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  return std::ranges::equal(after.read(), smooth, is_close) ? 0 : 1;
}
