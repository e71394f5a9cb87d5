#pragma once

#include "tools/cluster/cluster.hpp"
#include "tools/invocation.hpp"

// Arrays of which each rank holds a part.
namespace polykern::cli {

/// An input file. Of a .npy only what is asked for is ever in memory; text is read whole.
class PartedInput {
 public:
  PartedInput(Invocation& invocation, const std::string& flag);

  const Shape& shape() const { return shape_; }
  DType stored_type() const { return stored_type_; }
  bool holds_whole_numbers() const { return holds_whole_numbers_; }
  /// Indices [begin, end) of one axis.
  AnyArray part(DType type, std::size_t axis, std::size_t begin, std::size_t end) const;
  AnyArray whole(DType type) const { return part(type, 0, 0, shape_.at(0)); }

 private:
  Invocation& invocation_;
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

/// Runs this rank's `fraction` of a job, and summarises all of them once `gather` has brought the results
/// together.
void compute_part(Invocation& invocation, double fraction,
                  const std::function<void(const Team&, const CallOptions&)>& work,
                  const std::function<void()>& gather);

}  // namespace polykern::cli
