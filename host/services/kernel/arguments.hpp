#pragma once

#include <functional>
#include <polykern/argument.hpp>

#include "host/io/records.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::services {

/// Starts an argument that names another parameter, whose array it shares.
constexpr std::string_view kSameArray = "same:";

/// One of a job's `arguments`, bound to its parameter.
struct Slot {
  enum class Role { other, input, output, updated, scratch };

  source::Parameter parameter;
  /// Its text, and how many before it had the same. It seeds random data, so a twin with other parameters
  /// gets the same.
  std::string key;
  Role role = Role::other;
  Argument argument = 0;               ///< For an array, with the contents it starts with.
  std::string file;                    ///< Where it is saved.
  std::string descr;                   ///< If it was read as records, what they are saved as.
  ImageFormat format;                  ///< If it is an image.
  bool packs_pixels = false;           ///< Each of its 32-bit integers is an RGBA pixel of a PNG.
  std::optional<std::size_t> same_as;  ///< The slot whose array it is given too.

  bool is_image() const { return parameter.kind == source::ParameterKind::image; }
  bool is_array() const { return role != Role::other; }
  bool is_writable() const { return is_array() && parameter.access != source::Access::read_only; }
};

struct ArgumentContext {
  source::Defines names;
  std::uint64_t seed = 0;
  std::function<void(std::string_view)> on_notice;
  std::vector<ImageFormat> image_formats;  ///< By parameter; only those of images mean anything.

  void notice(std::string_view text) const {
    if (on_notice) on_notice(text);
  }
};

std::vector<std::string> keys_of(const std::vector<std::string>& texts);

/// Throws InputError, naming the parameter.
std::vector<Slot> bind_arguments(const source::KernelSignature& kernel, const std::vector<std::string>& texts,
                                 const ArgumentContext& context);

/// The parameter with that name, or at that position from 1.
std::size_t index_of(const source::KernelSignature& kernel, const std::string& name);

/// "blur(__global const float* image, int width)".
std::string describe(const source::KernelSignature& kernel);
/// Arguments for the user to fill in.
std::vector<std::string> blank_arguments(const source::KernelSignature& kernel);

/// Throws InputError, naming the field, unless the records are laid out as the parameter's struct is.
void require_same_layout(const io::Records& records, const source::Parameter& parameter);

}  // namespace polykern::services
