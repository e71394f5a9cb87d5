#pragma once

#include <optional>
#include <polykern/io.hpp>

#include "host/io/npy.hpp"
#include "host/io/text.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::io {

/// An input in any format, opened once, since a pipe cannot be opened again.
class ArrayFile {
 public:
  explicit ArrayFile(std::filesystem::path path);

  /// The type that `load` gives unasked.
  DType stored_type() const { return npy_ ? npy_->dtype() : DType::f64; }
  bool is_text() const { return !npy_; }
  /// Known before the elements are read, so not of text.
  const Shape& shape() const { return npy_.value().shape(); }

  AnyArray load(const LoadOptions& options);
  /// As `load`, but text always has two dimensions, as a matrix needs.
  AnyArray load_table(const LoadOptions& options);
  /// Whether loading rounded a whole number. `on_notice` has heard of it.
  bool lost_digits() const { return npy_ ? npy_->lost_digits() : text_.lost_digits; }
  /// Whether its type is an integer, or it is text that has been loaded and holds only whole numbers.
  bool holds_whole_numbers() const { return npy_ ? core::is_integer(npy_->dtype()) : text_.all_whole; }

 private:
  std::filesystem::path path_;
  std::optional<NpyReader> npy_;
  TextFacts text_;
};

}  // namespace polykern::io
