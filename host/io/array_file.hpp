#pragma once

#include <optional>
#include <polykern/io.hpp>

#include "host/io/npy.hpp"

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
  bool lost_digits() const { return lost_digits_; }

 private:
  std::filesystem::path path_;
  std::optional<NpyReader> npy_;
  bool lost_digits_ = false;
};

}  // namespace polykern::io
