#pragma once

#include <polykern/kernel_job.hpp>

#include "host/services/compare/diff_image.hpp"
#include "host/services/compare/fields.hpp"

namespace polykern::services {

struct Output {
  std::string name;
  std::size_t position = 0;      ///< Among the kernel's parameters, from 1.
  std::string file;              ///< Empty if it is not saved.
  std::string descr;             ///< See io::Output.
  bool holds_fractions = false;  ///< It is an image whose integers stand for fractions.
  ItemLayout layout{};
  AnyArray array;
};

/// Checks outputs against their references: those that were expected, else the first that it is shown.
class Comparison {
 public:
  explicit Comparison(const CompareOptions& options);
  /// Refuses a bad file at once, before any kernel runs.
  Comparison(const KernelJob& job, Monitor monitor);

  /// Returns a difference for each output. Sets the result's verification, and on a mismatch its status,
  /// message and differences.
  std::vector<Difference> examine(const std::vector<Output>& outputs, const std::string& label,
                                  Result& result);
  /// Where the references came from, such as "right.npy, opencl:0", leaving one out.
  std::string origins(const std::string& except = {}) const;
  /// If the job asks for one, of all that was examined. Returns its path, if it was saved.
  std::filesystem::path save_diff_image() const { return diff_image_.save(monitor_); }

 private:
  struct Reference {
    AnyArray array;
    std::string origin;
    bool by_sum = false;
    std::optional<AnyArray> before{};
    std::optional<DType> as_type{};
  };

  void adopt(const std::vector<Output>& outputs, const std::string& label);

  KernelJob job_;
  Monitor monitor_;
  DiffImage diff_image_;
  std::optional<std::vector<Reference>> references_;
};

}  // namespace polykern::services
