// Images are buffers, sampled by the formulas in section 8.2 of the OpenCL 1.2 specification. Texture units
// would interpolate with only 8 fractional bits.

namespace cl {

/// What a launch passes for an image.
struct ImageArgument {
  void* texels;
  int extents[3];  // width first, then the layers after the last axis
  uint format;     // its order, then its channel type, in 16 bits each

  CL_INLINE ImageArgument with_texels(void* given) const {
    return {given, {extents[0], extents[1], extents[2]}, format};
  }
};

/// A kernel is built for the formats that it is given. With 0 it takes any, slowly.
template <uint kFormat, bool kWritable>
struct Image : ImageArgument {
  CL_INLINE int order() const { return (kFormat != 0 ? kFormat : format) >> 16; }
  CL_INLINE int channel_type() const { return (kFormat != 0 ? kFormat : format) & 0xffff; }

  /// Zeros unless it is `inside`. The index must be valid either way, so that the load needs no branch.
  template <class T>
  CL_INLINE Channels<T> read(ulong index, bool inside) const {
    Channels<T> values;
    with_layout([&](auto layout) {
      using Texel = typename decltype(layout)::Texel;
      using Raw = If<sizeof(Texel) <= 4, Unsigned<Texel>, VectorOf<uint, sizeof(Texel) / 4>>;
      const Raw* const address = static_cast<const Raw*>(texels) + index;
      const Raw raw = kWritable ? *address : target::load_read_only(address);
      values = decoded<T, decltype(layout)::kChannel>(bit_cast<Texel>(inside ? raw : Raw{}));
    });
    return values;
  }

  template <class T>
  CL_INLINE void write(uint index, Channels<T> values) const {
    with_layout([&](auto layout) {
      using Texel = typename decltype(layout)::Texel;
      static_cast<Texel*>(texels)[index] = encoded<Texel, decltype(layout)::kChannel>(values);
    });
  }

 private:
  template <Channel kType, int kCount>
  struct Layout {
    static constexpr Channel kChannel = kType;
    using Texel = VectorOf<Stored<kType>, is_packed(kType) ? 1 : kCount>;
  };

  template <Channel kType = Channel::snorm8, class Use>
  CL_INLINE void with_layout(Use use) const {
    if constexpr (kFormat != 0) {
      use(Layout<Channel(kFormat & 0xffff), element_count(Order(kFormat >> 16))>());
    } else if (Channel(channel_type()) == kType) {
      const int count = element_count(Order(order()));
      count == 4 ? use(Layout<kType, 4>()) : count == 2 ? use(Layout<kType, 2>()) : use(Layout<kType, 1>());
    } else if constexpr (kType != Channel::f32) {
      with_layout<static_cast<Channel>(static_cast<int>(kType) + 1)>(use);
    }
  }
};

/// The bits of a sampler_t.
struct Sampler {
  uint bits;

  CL_INLINE bool is_normalized() const { return (bits & 1) != 0; }
  CL_INLINE bool has_addressing() const { return (bits & 0xe) != 0; }
  CL_INLINE bool has_border() const { return (bits & 0xe) == 4; }
  CL_INLINE bool repeats() const { return (bits & 0xe) == 6; }
  CL_INLINE bool mirrors() const { return (bits & 0xe) == 8; }
  CL_INLINE bool is_linear() const { return (bits & 0x20) != 0; }

  /// A coordinate, in texels.
  CL_INLINE float position(float s, int extent, float shift = -0.0f) const {
    if (repeats()) s -= ::floor(s);
    if (mirrors()) s = ::fabs(s - 2 * ::rint(0.5f * s));
    return is_normalized() ? ::fma(s, float(extent), shift) : s + shift;
  }
};

/// A texel's place along one axis.
struct Tap {
  int index;  // always in the image, even where the specification leaves the result undefined
  bool inside;

  CL_INLINE Tap(int wanted, int extent, Sampler sampler)
      : inside(!sampler.has_border() || uint(wanted) < uint(extent)) {
    if (sampler.repeats()) wanted = wanted < 0 ? extent - 1 : wanted >= extent ? 0 : wanted;
    index = cl::max(cl::min(wanted, extent - 1), 0);
  }
};

template <int kAxes, bool kLayers, class Point>
CL_INLINE uint layer_at(const ImageArgument& image, Point point) {
  if constexpr (!kLayers)
    return 0;
  else if constexpr (is_real<Element<Point>>)
    return clamp(target::floor_saturated(::rint(lane(point, kAxes))), 0, image.extents[kAxes] - 1);
  else
    return clamp(lane(point, kAxes), 0, image.extents[kAxes] - 1);
}

template <class T>
struct Sample {
  Channels<T> channels;
  T coverage;
};

/// Goes down the axes, from the last to x. `index` is the place along those before, layers included.
template <class T, int kAxis, class AnImage, class Point>
CL_INLINE Sample<T> nearest_sample(const AnImage& image, Sampler sampler, Point point, uint index,
                                   bool inside = true) {
  const int extent = image.extents[kAxis];
  int wanted;
  if constexpr (is_real<Element<Point>>)
    wanted = target::floor_saturated(sampler.position(lane(point, kAxis), extent));
  else
    wanted = lane(point, kAxis);
  target::expect_in_image(sampler.has_addressing() || uint(wanted) < uint(extent));
  const Tap tap(wanted, extent, sampler);
  index = index * extent + tap.index;
  inside &= tap.inside;
  if constexpr (kAxis == 0)
    return {image.template read<T>(index, inside), T(inside)};
  else
    return nearest_sample<T, kAxis - 1>(image, sampler, point, index, inside);
}

/// Whether all that a linear sample mixes is in the image. It then needs no clamps, and half the addresses.
template <int kAxes, class Point>
CL_INLINE bool is_interior(const ImageArgument& image, Sampler sampler, Point point) {
  bool interior = true;
  CL_FOR(axis, kAxes) {
    const int extent = image.extents[axis];
    interior &=
        uint(target::floor_saturated(sampler.position(lane(point, axis), extent, -0.5f))) < uint(extent - 1);
  }
  return interior;
}

template <int kAxis, bool kInterior, class AnImage, class Point>
CL_INLINE Sample<float> linear_sample(const AnImage& image, Sampler sampler, Point point, uint index,
                                      bool inside = true) {
  const int extent = image.extents[kAxis];
  const float u = sampler.position(lane(point, kAxis), extent, -0.5f);
  const int below = target::floor_saturated(u);
  const float fraction = u - (kInterior ? float(below) : ::floor(u));
  const auto side = [&](uint step) -> Sample<float> {
    const Tap tap(below + step, extent, sampler);  // if that wraps, its weight is 0
    // A step that is added in 64 bits becomes a load's offset.
    const ulong next = kInterior ? ulong(index * extent + below) + step : index * extent + tap.index;
    const bool still_inside = kInterior || (inside && tap.inside);
    if constexpr (kAxis == 0)
      return {image.template read<float>(next, still_inside), float(still_inside)};
    else
      return linear_sample<kAxis - 1, kInterior>(image, sampler, point, next, still_inside);
  };
  const Sample<float> low = side(0);
  const Sample<float> high = side(1);
  return {multiply_add(splat<float4>(fraction), high.channels, splat<float4>(1 - fraction) * low.channels),
          ::fma(fraction, high.coverage, (1 - fraction) * low.coverage)};
}

template <class Color, int kAxes, bool kLayers, class AnImage, class Point>
CL_INLINE Color read_image(const AnImage& image, uint sampler_bits, Point point) {
  using T = Computed<Element<Color>>;
  const Sampler sampler{sampler_bits};
  const uint layer = layer_at<kAxes, kLayers>(image, point);
  Sample<T> sample;
  if constexpr (is_real<T> && is_real<Element<Point>>) {
    if (!sampler.is_linear())
      sample = nearest_sample<T, kAxes - 1>(image, sampler, point, layer);
    else if (kAxes > 1 && is_interior<kAxes>(image, sampler, point))
      sample = linear_sample<kAxes - 1, true>(image, sampler, point, layer);
    else
      sample = linear_sample<kAxes - 1, false>(image, sampler, point, layer);
  } else {
    sample = nearest_sample<T, kAxes - 1>(image, sampler, point, layer);
  }
  return with_lanes_cast<Color>(as_color(sample.channels, Order(image.order()), sample.coverage));
}

/// A write outside the image is undefined, and is dropped.
template <class Color, int kAxes, bool kLayers, class AnImage, class Point>
CL_INLINE void write_image(const AnImage& image, Point point, Color color) {
  uint index = layer_at<kAxes, kLayers>(image, point);
  bool inside = true;
  CL_FOR(i, kAxes) {
    const int axis = kAxes - 1 - i;
    index = index * image.extents[axis] + lane(point, axis);
    inside &= uint(lane(point, axis)) < uint(image.extents[axis]);
  }
  target::expect_in_image(inside);
  if (inside)
    image.write(index,
                as_stored(with_lanes_cast<Channels<Computed<Element<Color>>>>(color), Order(image.order())));
}

}  // namespace cl
