#include "host/services/compare/diff_image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/io/formats.hpp"
#include "host/io/picture.hpp"
#include "host/services/kernel/inputs.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::services {
namespace {

// Each pixel's brightness, stretched to span 0 to 1. Alpha is left out.
std::vector<double> brightness_of(const AnyArray& picture, std::size_t channels) {
  const HostView<const double> values = picture.converted(DType::f64).as<double>().read();
  std::vector<double> pixels(values.size() / channels);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const bool is_alpha = channels % 2 == 0 && index % channels == channels - 1;
    if (!is_alpha && std::isfinite(values[index]))
      pixels[index / channels] += values[index] / 8;  // no overflow
  }
  const auto [darkest, brightest] = std::ranges::minmax(pixels);
  for (double& pixel : pixels) pixel = brightest > darkest ? (pixel - darkest) / (brightest - darkest) : 0;
  return pixels;
}

void refuse_files_in_use(const KernelJob& job) {
  const auto refuse = [&](const std::filesystem::path& file, std::string_view role) {
    if (!file.empty() && io::is_same_file(job.diff_image, file))
      throw InputError(fmt::format("`diff_image` would replace {}, which is {}", file.string(), role));
  };
  for (const std::filesystem::path& file : job.files()) refuse(file, "a source file");
  refuse(job.cuda, "a source file");
  for (const auto& [name, file] : job.expect) refuse(file, "a reference");
  for (const std::vector<std::string>* texts : {&job.arguments, &job.cuda_arguments}) {
    for (const std::string& text : *texts) {
      const ArgumentFiles files(text);
      refuse(files.input, "an input");
      refuse(files.output, "an output");
    }
  }
}

}  // namespace

DiffImage::DiffImage(const KernelJob& job) : path_(job.diff_image) {
  if (path_.empty()) return;
  refuse_files_in_use(job);
  check_output(path_, {".png"});
}

void DiffImage::add(const std::string& output, const AnyArray& actual, const AnyArray& expected,
                    const Allowance& allowed) {
  if (path_.empty() || (!output_.empty() && output != output_)) return;
  const std::optional<io::PictureShape> shape = io::picture_shape(actual.shape());
  if (!shape || core::is_complex(actual.dtype())) {
    why_none_ =
        fmt::format("{} is {} of shape {}, and a picture is real, with the shape HEIGHTxWIDTH[xCHANNELS]",
                    output, name_of(actual.dtype()), core::describe(actual.shape()));
    return;
  }
  output_ = output;
  reference_ = expected.reshaped(actual.shape());
  differs_.resize(shape->height * shape->width);
  std::vector<bool> elements;
  find_difference(actual, expected, allowed, &elements);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    if (elements[index]) differs_[index / shape->channels] = true;
  }
}

std::filesystem::path DiffImage::save(const Monitor& monitor) const {
  constexpr double kBrightestGrey = 128;
  if (path_.empty()) return {};
  if (output_.empty()) {
    monitor.notice(fmt::format("{} was not written: {}", path_.string(), why_none_));
    return {};
  }
  const io::PictureShape shape = io::picture_shape(reference_.shape()).value();
  const std::vector<double> brightness = brightness_of(reference_, shape.channels);
  io::PngWriter writer(path_, shape.width, shape.height, io::PngPixels::rgb8);
  writer.write_rows(shape.height, [&](std::size_t row, std::span<std::uint8_t> bytes) {
    for (std::size_t column = 0; column < shape.width; ++column) {
      const std::size_t pixel = row * shape.width + column;
      const auto grey = static_cast<std::uint8_t>(kBrightestGrey * brightness[pixel]);
      bytes[3 * column] = differs_[pixel] ? 255 : grey;
      bytes[3 * column + 1] = bytes[3 * column + 2] = differs_[pixel] ? 0 : grey;
    }
  });
  writer.commit();
  monitor.notice(fmt::format("{} shows in red where {} differs: {} of {} pixels", path_.string(), output_,
                             std::ranges::count(differs_, true), differs_.size()));
  return path_;
}

}  // namespace polykern::services
