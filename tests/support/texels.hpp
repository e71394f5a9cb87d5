#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <polykern/argument.hpp>

#include "host/workloads/random.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::test {

using Colour = std::array<double, 4>;

/// An image on the host, read by the formulas of the OpenCL 1.2 specification, sections 8.2 to 8.4.
class Texels {
 public:
  using Order = ImageFormat::Order;
  using Packing = ImageFormat::Packing;
  using Addressing = Sampler::Addressing;
  using Place = std::array<int, 3>;  ///< x first, and the layer after the last axis.

  /// Random, and over the whole range of an integer type. The format must name its order.
  Texels(DType type, ImageFormat image_format, Place image_extents)
      : format(image_format), extents(image_extents) {
    Shape shape(std::make_reverse_iterator(extents.begin() + rank()), extents.rend());
    if (format.packing == Packing::none) shape.push_back(channels().size());
    const Array<double> values(shape);
    const std::size_t bits = 8 * size_of(type);
    std::uint64_t index = 0;
    for (double& value : values.write()) {
      const auto whole = static_cast<double>(random_bits(bits, index) >> (64 - bits));
      value = core::is_integer(type) ? whole + lowest(type) : random_real(bits, index, -2, 2);
      ++index;
    }
    values.write()[0] = core::is_integer(type) ? lowest(type) : 0;
    array = values.converted(type);
  }

  static double lowest(DType type) { return name_of(type)[0] == 'i' ? -std::exp2(8 * size_of(type) - 1) : 0; }
  static double highest(DType type) { return std::exp2(8 * size_of(type)) - 1 + lowest(type); }

  unsigned rank() const { return format.axes + (format.kind == ImageFormat::Kind::array ? 1 : 0); }

  /// Which of red, green, blue and alpha each stored channel is.
  std::vector<int> channels() const {
    const std::map<Order, std::vector<int>> all{{Order::a, {3}},
                                                {Order::rg, {0, 1}},
                                                {Order::rgx, {0, 1}},
                                                {Order::ra, {0, 3}},
                                                {Order::rgb, {0, 1, 2}},
                                                {Order::rgbx, {0, 1, 2}},
                                                {Order::rgba, {0, 1, 2, 3}},
                                                {Order::bgra, {2, 1, 0, 3}},
                                                {Order::argb, {3, 0, 1, 2}}};
    return all.contains(format.order) ? all.at(format.order) : std::vector{0};
  }

  /// The stored number that means 1.0 in that channel.
  double white(std::size_t channel) const {
    if (format.packing == Packing::rgb101010) return 1023;
    if (format.packing != Packing::none) return format.packing == Packing::rgb565 && channel == 1 ? 63 : 31;
    return format.normalized ? highest(array.dtype()) : 1;
  }

  /// Every place, in the array's order.
  std::vector<Place> places() const {
    std::vector<Place> all;
    for (int index = 0; index < extents[0] * extents[1] * extents[2]; ++index)
      all.push_back({index % extents[0], index / extents[0] % extents[1], index / extents[0] / extents[1]});
    return all;
  }

  /// The border colour if it is outside.
  Colour at(const Place& place) const {
    const Order order = format.order;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (place[axis] >= 0 && place[axis] < extents[axis]) continue;
      const bool is_opaque =
          order == Order::r || order == Order::rg || order == Order::rgb || order == Order::luminance;
      return {0, 0, 0, is_opaque ? 1.0 : 0.0};
    }
    const std::vector<int> meanings = channels();
    Colour colour{0, 0, 0, 1};
    for (std::size_t channel = 0; channel < meanings.size(); ++channel)
      colour[meanings[channel]] = stored((place[2] * extents[1] + place[1]) * extents[0] + place[0], channel);
    // The tests' kernels widen a depth to four lanes.
    if (order == Order::intensity || order == Order::depth) colour.fill(colour[0]);
    if (order == Order::luminance) colour[1] = colour[2] = colour[0];
    return colour;
  }

  Colour sampled(const Sampler& sampler, const std::array<float, 4>& coordinates) const {
    Colour sum{};
    for (unsigned corner = 0; corner < 1U << format.axes; ++corner) {
      Place place{};
      double weight = 1;
      for (unsigned axis = 0; axis < format.axes; ++axis) {
        const Tap tap = taps(sampler, coordinates[axis], extents[axis])[corner >> axis & 1];
        place[axis] = tap.index;
        weight *= tap.weight;
      }
      if (const unsigned layer = format.axes; format.kind == ImageFormat::Kind::array)
        place[layer] = std::clamp(static_cast<int>(std::rint(coordinates[layer])), 0, extents[layer] - 1);
      const Colour colour = at(place);
      for (std::size_t lane = 0; lane < 4; ++lane) sum[lane] += weight * colour[lane];
    }
    return sum;
  }

  ImageFormat format;
  Place extents;
  AnyArray array;

 private:
  struct Tap {
    int index;
    double weight;
  };

  static std::array<Tap, 2> taps(const Sampler& sampler, double coordinate, int size) {
    const Addressing mode = sampler.addressing;
    if (mode == Addressing::repeat) coordinate -= std::floor(coordinate);
    if (mode == Addressing::mirrored_repeat)
      coordinate = std::abs(coordinate - 2 * std::rint(coordinate / 2));
    const double u = coordinate * (sampler.normalized_coordinates ? size : 1) - (sampler.linear ? 0.5 : 0);
    const auto addressed = [&](int index) {
      if (mode == Addressing::repeat) return (index + size) % size;
      return mode == Addressing::clamp ? index : std::clamp(index, 0, size - 1);
    };
    const int first = static_cast<int>(std::floor(u));
    const double fraction = sampler.linear ? u - first : 0;
    return {{{addressed(first), 1 - fraction}, {addressed(first + 1), fraction}}};
  }

  double stored(std::size_t texel, std::size_t channel) const {
    const HostView<const double> values = array.converted(DType::f64).as<double>().read();
    if (format.packing == Packing::none) {
      const double value = values[texel * channels().size() + channel] / white(channel);
      return format.normalized ? std::max(value, -1.0) : value;
    }
    auto word = static_cast<std::uint64_t>(values[texel]);  // blue is lowest
    for (std::size_t lower = 2; lower > channel; --lower)
      word /= static_cast<std::uint64_t>(white(lower)) + 1;
    return static_cast<double>(word & static_cast<std::uint64_t>(white(channel))) / white(channel);
  }
};

}  // namespace polykern::test
