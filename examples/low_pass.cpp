// Smooths a rough field on the sphere by dropping its high degrees, and draws it before and after.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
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

// Writes a map as a PPM picture: blue below zero, white at zero, red above.
bool draw(const char* path, const pk::Array<double>& field) {
  constexpr std::size_t kZoom = 4;
  constexpr double kDeepest = 1.5;
  constexpr std::array kBlue{20.0, 70.0, 160.0};
  constexpr std::array kRed{180.0, 20.0, 30.0};
  const std::size_t nlat = field.shape()[0];
  const std::size_t nlon = field.shape()[1];
  const auto values = field.read();
  std::ofstream picture(path, std::ios::binary);
  picture << "P6\n" << kZoom * nlon << ' ' << kZoom * nlat << "\n255\n";
  for (std::size_t row = 0; row < kZoom * nlat; ++row) {
    for (std::size_t column = 0; column < kZoom * nlon; ++column) {
      const double value = values[row / kZoom * nlon + column / kZoom];
      const double depth = std::min(std::abs(value) / kDeepest, 1.0);
      for (const double channel : value < 0 ? kBlue : kRed)
        picture.put(static_cast<char>(std::lround(std::lerp(255.0, channel, depth))));
    }
  }
  picture.close();
  std::printf("%s %s\n", picture ? "Wrote" : "Could not write", path);
  return picture.good();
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

  if (!draw("low_pass_before.ppm", before) || !draw("low_pass_after.ppm", after)) return 1;
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  return std::ranges::equal(after.read(), smooth, is_close) ? 0 : 1;
}
