// A piece is counted, smoothed and coloured on one device, so only its finished pixels come back.
#include "host/workloads/fractal/picture.hpp"

#include <algorithm>
#include <mutex>

#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/fractal/definition.hpp"
#include "host/workloads/fractal/painter.hpp"
#include "host/workloads/zoom/zoom.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::workloads::fractal {
namespace {

Smoothing smoothing_of(const Scene& scene, bool adds_count) {
  const bool grows_as_square =
      scene.fractal != Fractal::julia_sine && scene.fractal != Fractal::julia_reciprocal;
  return {scene.reference ? 0U : 1U,
          scene.formula     ? scene.formula->degree
          : grows_as_square ? 2.0F
                            : 0.0F,
          adds_count};
}

// Some rows of a scene by the definition, on the calling thread.
struct Definition {
  Definition(const Scene& scene, Rows rows, std::optional<Smoothing> smoothing)
      : counts(std::size_t{rows.count} * scene.width) {
    std::vector<std::complex<double>> lasts(smoothing ? counts.size() : 0);
    const Ends ends{counts.data(), smoothing ? lasts.data() : nullptr};
    plain_counter(scene)(scene, rows, ends);
    smoothed.resize(counts.size());
    if (smoothing) smooth_rows(scene, rows, ends, *smoothing, smoothed.data());
  }

  std::vector<std::uint32_t> counts;
  std::vector<float> smoothed;
};

// The least count of a view is on its edge. 0 if nothing there escapes.
double least_count(const Scene& view, std::optional<Smoothing> smoothing) {
  const Scene small = thumbnail_of(view);
  const Definition probe(small, {0, small.height}, smoothing);
  double least = view.iterations;
  for (std::size_t index = 0; index < probe.counts.size(); ++index) {
    const auto is_end = [](std::size_t at, std::size_t count) { return at == 0 || at + 1 == count; };
    if (is_end(index % small.width, small.width) || is_end(index / small.width, small.height))
      least = std::min(least, probe.counts[index] + double{probe.smoothed[index]});
  }
  return least < view.iterations ? least : 0;
}

// Deep down, all counts are large and alike, and a palette that goes by their logarithm would be one colour.
// So they are taken from near the least. That leaps when a patch leaves the view, and a zoom would flash.
// This blends those of three wider views, whose spacings are powers of two, so that it glides.
double steady_offset(const Scene& scene, std::optional<Smoothing> smoothing) {
  const double octaves = std::log2(scene.spacing);
  const double nearness = std::ceil(octaves) - octaves;
  const double weights[] = {nearness / 2, 0.5, (1 - nearness) / 2};
  static_assert(zoom::kWidestLook >= 1U << std::size(weights));
  Scene wider = scene;
  wider.spacing = std::exp2(std::ceil(octaves));
  double offset = 0;
  for (const double weight : weights) {
    offset += weight * least_count(wider, smoothing);
    wider.spacing *= 2;
  }
  return offset;
}

class Pipeline {
 public:
  Pipeline(const Settings& recipe, bool is_picture) {
    const bool has_distance = drawing::is_on(recipe, "distance");
    const bool is_smooth = has_distance || drawing::is_on(recipe, "smooth");
    grid_ = {drawing::samples_from(recipe), has_distance ? 1U : 0U};
    grid_.is_fine = is_smooth || grid_.samples > 1;
    scene_ = scene_of(recipe, grid_);
    if (is_smooth) smoothing_ = smoothing_of(scene_, !is_picture);
    if (!is_picture) return;
    palette_.emplace(recipe.text("palette"), scene_.iterations);
    finds_offset_ = recipe.has("offset") ? recipe.word("offset") == "auto" : scene_.reference != nullptr;
    painting_ = {
        .width = pixels_in(scene_.width),
        .samples = grid_.samples,
        .apron = grid_.apron,
        .iterations = scene_.iterations,
        .is_smooth = is_smooth,
        .depth = static_cast<std::uint32_t>(8 * size_of(drawing::level_type_from(recipe))),
        .offset = finds_offset_ ? 0 : static_cast<std::uint32_t>(recipe.count("offset", 0, 0, UINT32_MAX))};
  }

  const Scene& scene() const { return scene_; }
  bool is_continuous() const { return grid_.is_fine; }
  std::uint32_t pixels_in(std::uint32_t samples) const { return (samples - 2 * grid_.apron) / grid_.samples; }

  DType type() const {
    if (palette_) return painting_.depth == 8 ? DType::u8 : DType::u16;
    return smoothing_ ? DType::f32 : DType::u32;
  }

  std::size_t scratch_bytes(std::size_t sample_rows) const {
    const std::size_t each = smoothing_ ? 8 + 2 * size_of(scene_.precision) : palette_ ? 4 : 0;
    return sample_rows * scene_.width * each;
  }
  std::size_t scratch_bytes_per_row() const { return scratch_bytes(grid_.samples); }

  void draw(const Team& team, Rows rows, const AnyArray& image, const CallOptions& options) {
    if (!palette_ && !smoothing_) return count_rows(team, scene_, rows, image, options);
    prepare(options.stop);
    Job job = counting_job(scene_, rows, image, grid_.samples);
    job.scratch_bytes = scratch_bytes(std::size_t{2} * grid_.apron);
    job.scratch_bytes_per_unit = scratch_bytes_per_row();
    routine_for(scene_).run(team, job, options, [&](Call& call, const Piece& piece) {
      const Rows part{static_cast<std::uint32_t>(rows.top + piece.begin),
                      static_cast<std::uint32_t>(piece.size())};
      draw_piece(call, part, piece[0]);
    });
  }

  Verdict verify(Rows rows, const AnyArray& image, std::uint32_t stride, const std::stop_token& stop) {
    prepare(stop);
    const auto write_row = [&](std::uint32_t row, std::byte* values) {
      const Definition right(scene_, samples_of({row, 1}), smoothing_);
      if (painter_) return painter_->paint_row(0, values, right.counts.data(), right.smoothed.data());
      std::ranges::copy(
          smoothing_ ? std::as_bytes(std::span(right.smoothed)) : std::as_bytes(std::span(right.counts)),
          values);
    };
    if (!scene_.reference) return drawing::compare_rows(rows, image, stride, stop, write_row);

    // The device must agree with the host's perturbation in some rows, and that with full precision in them.
    constexpr std::uint32_t kDeepRows = 8;
    stride = std::max(stride, pixels_in(scene_.height) / kDeepRows) | 1U;
    Verdict agreement = drawing::compare_rows(rows, image, stride, stop, write_row);
    if (!agreement.right) return agreement;
    std::vector<std::uint32_t> checked;
    for (std::uint32_t row = 0; row < rows.count; row += stride)
      checked.push_back((rows.top + row) * grid_.samples + grid_.apron);
    return zoom::verify_in_full_precision(scene_, checked, stop);
  }

 private:
  Rows samples_of(Rows rows) const {
    return {rows.top * grid_.samples, rows.count * grid_.samples + 2 * grid_.apron};
  }

  // What may take long is put off until it can be stopped.
  void prepare(const std::stop_token& stop) {
    const os::DefaultFloatMode mode;
    if (scene_.reference) scene_.reference->prepare(stop);
    const std::scoped_lock lock(mutex_);
    if (!palette_ || painter_) return;
    if (finds_offset_) find_offset();
    painter_.emplace(*palette_, painting_);
  }

  void find_offset() {
    const double offset = steady_offset(scene_, smoothing_);
    painting_.offset = static_cast<std::uint32_t>(offset);
    painting_.offset_excess = smoothing_ ? static_cast<float>(offset - painting_.offset) : 0;
  }

  void draw_piece(Call& call, Rows rows, const AnyArray& image) const {
    const Rows samples = samples_of(rows);
    const std::size_t count = std::size_t{samples.count} * scene_.width;
    EndArrays ends{scratch(DType::u32, {count})};
    if (smoothing_) ends.lasts = scratch(scene_.precision, {2 * count});
    const AnyArray smoothed = painter_ ? scratch(DType::f32, {smoothing_ ? count : 0}) : image;
    if (call.info().capabilities().runs_host_code) {
      count_piece(call, scene_, samples, ends);
      call.wait();
      return finish_on_host(call, rows, ends, smoothed, image);
    }

    const auto smooth =
        smoothing_ ? std::optional(kernel_for(call, scene_, "smooth", "smooth")) : std::nullopt;
    const auto paint = painter_ ? std::optional(painter_->kernel(call)) : std::nullopt;
    count_piece(call, scene_, samples, ends);
    if (smooth) {
      std::vector<Argument> arguments = view_arguments(scene_, samples, 0);
      arguments.insert(arguments.begin(), {out(smoothed), in(ends.counts), in(*ends.lasts)});
      arguments.insert(arguments.end(),
                       {smoothing_->lag, smoothing_->degree, std::uint32_t{smoothing_->adds_count}});
      call.launch_list(*smooth, drawing::range_for(call, *smooth, count), arguments);
    }
    if (paint) painter_->launch(call, *paint, rows.count, image, ends.counts, smoothed);
  }

  void finish_on_host(Call& call, Rows rows, const EndArrays& ends, const AnyArray& smoothed,
                      const AnyArray& image) const {
    const Rows samples = samples_of(rows);
    const auto counts = ends.counts.write_bytes().as<std::uint32_t>();
    const auto results = overwrite<float>(smoothed);
    if (smoothing_) {
      const auto lasts = ends.lasts->write_bytes();
      drawing::each_on_host(call, samples.count, 0, [&](std::size_t row) {
        const std::size_t first = row * scene_.width;
        smooth_rows(scene_, {static_cast<std::uint32_t>(samples.top + row), 1},
                    {&counts[first], &lasts[2 * first * size_of(scene_.precision)]}, *smoothing_,
                    &results[first]);
      });
    }
    if (!painter_) return;
    const auto levels = overwrite_bytes(image);
    drawing::each_on_host(call, rows.count, 0, [&](std::size_t row) {
      painter_->paint_row(static_cast<std::uint32_t>(row), levels.data(), counts.data(), results.data());
    });
  }

  Grid grid_;
  Scene scene_;
  std::optional<Smoothing> smoothing_;
  std::optional<drawing::Palette> palette_;  // only a picture has one
  Paints::Painting painting_{};
  bool finds_offset_ = false;
  std::mutex mutex_;
  std::optional<Painter> painter_;
};

}  // namespace

drawing::Drawing drawing_of(const Settings& recipe, bool is_picture) {
  const auto pipeline = std::make_shared<Pipeline>(recipe, is_picture);
  const Scene& scene = pipeline->scene();
  return {.width = pipeline->pixels_in(scene.width),
          .height = pipeline->pixels_in(scene.height),
          .type = pipeline->type(),
          .is_picture = is_picture,
          .is_continuous = pipeline->is_continuous(),
          .scratch_bytes_per_row = pipeline->scratch_bytes_per_row(),
          .draw = std::bind_front(&Pipeline::draw, pipeline),
          .verify = std::bind_front(&Pipeline::verify, pipeline),
          .fields = {{"iterations", scene.iterations},
                     {"precision", name_of(scene.precision)},
                     {"perturbation", scene.reference != nullptr}}};
}

}  // namespace polykern::workloads::fractal
