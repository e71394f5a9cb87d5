#pragma once

#include <polykern/cluster.hpp>

#include "host/files/file_job.hpp"

// Arrays of which each rank holds a part.
namespace polykern {

/// An input file. Of a .npy only what is asked for is ever in memory; text is read whole.
class PartedInput {
 public:
  PartedInput(FileJob& job, const std::string& name);

  const Shape& shape() const { return shape_; }
  DType stored_type() const { return stored_type_; }
  bool holds_whole_numbers() const { return holds_whole_numbers_; }
  /// Indices [begin, end) of one axis.
  AnyArray part(DType type, std::size_t axis, std::size_t begin, std::size_t end) const;
  AnyArray whole(DType type) const { return part(type, 0, 0, shape_.at(0)); }

 private:
  FileJob& job_;
  std::string path_;
  std::optional<AnyArray> text_;
  Shape shape_;
  DType stored_type_;
  bool holds_whole_numbers_;
};

/// Saves on the root an array of that shape, of which each rank has its part of `axis`. Parts of a .npy's
/// first axis go to the file one at a time.
void save_parts(const Cluster& cluster, const std::string& path, const Shape& shape, std::size_t axis,
                const AnyArray& mine);

/// This rank's part of `count` things, as a fraction.
inline double fraction_of(const Cluster& cluster, std::size_t count) {
  return static_cast<double>(cluster.end(count) - cluster.begin(count)) /
         static_cast<double>(std::max<std::size_t>(count, 1));
}

/// The type of two inputs, by the rules of FileJob::load.
DType common_type(const FileJob& job, const PartedInput& first, const PartedInput& second,
                  const FileJob::Loading& loading);

}  // namespace polykern
