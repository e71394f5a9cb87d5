#include "host/workloads/sht/tables.hpp"

#include <cmath>

#include "host/workloads/sht/extended.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::workloads::sht {
namespace {

struct Node {
  Extended sine;  // of the latitude
  Extended cosine;
  Extended weight;
};

// A root of the Legendre polynomial of degree nlat, by Newton's method from Tricomi's estimate.
Node gauss_node(unsigned nlat, unsigned ring) {
  const Extended n = nlat;
  Extended x = 2 * ring + 1 == nlat
                   ? 0
                   : (1 - (n - 1) / (8 * n * n * n)) * std::cos(kPi * (ring + 0.75L) / (n + 0.5L));
  Extended slope = 1;
  Extended change = 1;
  for (int round = 0; round < 10 && std::abs(change) > 1e-18L; ++round) {
    Extended before = 1;
    Extended value = x;
    for (unsigned k = 2; k <= nlat; ++k)
      before = std::exchange(value, x * value + (x * value - before) * (Extended(k - 1) / k));
    slope = n * (before - x * value) / ((1 - x) * (1 + x));
    change = value / slope;
    x -= change;
  }
  return {x, std::sqrt((1 - x) * (1 + x)), 2 / ((1 - x) * (1 + x) * slope * slope)};
}

void fill_rings(Tables& tables) {
  const Sphere& sphere = tables.sphere;
  const Array<double> weights({sphere.northern});
  tables.sines = Array<double>({sphere.pitch});
  tables.starts = Array<double>({sphere.truncation + 1, sphere.pitch});
  tables.latitudes.resize(sphere.nlat);
  tables.gauss_weights.resize(sphere.nlat);
  const auto sines = tables.sines.write();
  const auto starts = tables.starts.write();
  for (unsigned ring = 0; ring < sphere.northern; ++ring) {
    const Node node = gauss_node(sphere.nlat, ring);
    const unsigned mirror = sphere.nlat - 1 - ring;
    tables.latitudes[mirror] = -static_cast<double>(std::atan2(node.sine, node.cosine));
    tables.latitudes[ring] = -tables.latitudes[mirror];
    tables.gauss_weights[ring] = tables.gauss_weights[mirror] = static_cast<double>(node.weight);
    weights.write()[ring] = static_cast<double>((ring == mirror ? 1 : 2) * kPi * node.weight);
    sines[ring] = static_cast<double>(node.sine);
    Extended start = 0x1p900L / std::sqrt(4 * kPi);
    for (std::size_t m = 0; m <= sphere.truncation && std::abs(start) > 0x1p-1000L; ++m) {
      starts[m * sphere.pitch + ring] = static_cast<double>(start);
      start *= -node.cosine * std::sqrt(Extended(2 * m + 3) / Extended(2 * m + 2));
    }
  }
  tables.weights = weights.converted(tables.precision);
}

Array<double> recurrence_steps(const Sphere& sphere) {
  Array<double> array({sphere.coefficient_count, 2});
  const auto steps = array.write();
  double* step = steps.data();
  for (unsigned m = 0; m <= sphere.truncation; ++m) {
    Extended epsilon = 0;
    for (unsigned n = m + 1; n <= sphere.truncation + 1; ++n) {
      const Extended next = std::sqrt(Extended(n * n - m * m) / (4 * n * n - 1));
      *step++ = static_cast<double>(1 / next);
      *step++ = static_cast<double>(std::exchange(epsilon, next) / next);
    }
  }
  return array;
}

std::complex<double> root_of_unity(std::size_t turn, std::size_t order) {
  return std::complex<double>(std::polar(Extended{1}, 2 * kPi * Extended(turn) / Extended(order)));
}

// The twiddles begin with the roots of unity for nlon's prime factors above 7. A pass that joins blocks of
// `span` points then has the one for point j of block k at k * span + j.
void plan_fft(Tables& tables) {
  Sphere& sphere = tables.sphere;
  std::vector<unsigned> radices;
  sphere.rough = sphere.nlon;
  for (const unsigned radix : {8, 4, 2, 3, 5, 7}) {
    for (; sphere.rough % radix == 0; sphere.rough /= radix) radices.push_back(radix);
  }
  std::vector<std::complex<double>> twiddles;
  for (unsigned turn = 0; turn < sphere.rough; ++turn) twiddles.push_back(root_of_unity(turn, sphere.rough));
  std::vector<std::uint32_t> places{0};
  for (const unsigned radix : radices) {
    sphere.radices |= std::uint64_t{radix} << 4 * sphere.passes++;
    const std::size_t span = twiddles.size();
    for (std::size_t index = span; index < span * radix; ++index)
      twiddles.push_back(root_of_unity(index / span * (index % span), span * radix));
    std::vector<std::uint32_t> longer(places.size() * radix);
    for (std::size_t index = 0; index < longer.size(); ++index)
      longer[index] = static_cast<std::uint32_t>(index % radix * span + places[index / radix]);
    places = std::move(longer);
  }
  tables.twiddles =
      Array<std::complex<double>>::copy_of(twiddles).converted(type_of(Form::waves, tables.precision));
  tables.places = Array<std::uint32_t>::copy_of(places);
}

}  // namespace

Tables::Tables(const ShtOptions& options) : precision(options.precision) {
  const os::DefaultFloatMode mode;
  sphere.truncation = static_cast<unsigned>(options.truncation);
  sphere.nlat = static_cast<unsigned>(options.nlat);
  sphere.nlon = static_cast<unsigned>(options.nlon);
  sphere.northern = (sphere.nlat + 1) / 2;
  // An odd number of cache lines, so that a column of the table spreads over a cache's sets.
  const std::size_t line = 64 / size_of(precision);
  sphere.pitch = static_cast<unsigned>(round_up(sphere.northern, line) | line);
  sphere.coefficient_count = static_cast<unsigned>(coefficient_count(options.truncation));
  fill_rings(*this);
  steps = recurrence_steps(sphere);
  plan_fft(*this);
}

std::size_t Tables::values_in(std::size_t begin, std::size_t end) const {
  return (end - begin) * (2 * sphere.truncation + 3 - begin - end) / 2 * sphere.pitch;
}

std::size_t Tables::size_bytes() const {
  return weights.size_bytes() + sines.size_bytes() + starts.size_bytes() + steps.size_bytes() +
         twiddles.size_bytes() + places.size_bytes();
}

}  // namespace polykern::workloads::sht
