#pragma once

#include "host/report/document.hpp"

// Results from several documents, arranged to stand side by side.
namespace polykern::report {

/// Numbers the later of two machines that have one host name, as containers and virtual machines often do.
void name_machines_apart(std::vector<Document>& documents);

/// With what a study varies moved from each problem to its variant, so that the arms stand side by side.
std::vector<Document> with_arms_as_variants(std::vector<Document> documents);

/// A result, and the machine it is from.
struct Row {
  const Document* document;
  const bench::Result* result;

  bool ok() const { return result->status == bench::Status::ok; }
  double seconds() const { return result->kernel.median(); }
  /// "opencl:0 gpu", or "cuda:0 cublas".
  std::string label() const;
  /// The label, and why the row has no time.
  std::string excuse() const;
};

/// Equal for equal problems, in whatever order a file lists their parameters.
std::string problem_key(std::string_view workload, io::Record parameters);

/// The rows of one problem, from every machine.
struct Group {
  std::string title;
  std::vector<Row> rows;
};

/// In order of first appearance. With `ignoring`, problems that differ only in that parameter are one group.
std::vector<Group> group_by_problem(const std::vector<Document>& documents, std::string_view ignoring = {});

/// The result's `size`, if it is a number; else 0.
double size_of(const bench::Result& result);

}  // namespace polykern::report
