#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <vector>

namespace polykern::workloads::flame {

/// An XML text whose faults are reported by line. No entity is expanded.
class Document {
 public:
  Document(std::filesystem::path origin, std::string text);
  explicit Document(const std::filesystem::path& path);

  /// The elements of that name, however deep, but not within one another.
  std::vector<pugi::xml_node> all(std::string_view name) const;

  /// An attribute's numbers, of which there must be from `least` to `most`.
  std::vector<double> numbers(pugi::xml_node node, const char* name, std::size_t least,
                              std::size_t most) const;
  /// One number from `least` to `most`, if the attribute is there.
  double number(pugi::xml_node node, const char* name, double otherwise, double least = -1e30,
                double most = 1e30) const;

  /// "FILE:LINE", of the attribute if it is given.
  std::string place(pugi::xml_node node, const char* attribute = "") const;
  [[noreturn]] void refuse(pugi::xml_node node, const char* attribute, std::string_view cause) const;

 private:
  std::string place_at(std::ptrdiff_t offset) const;

  std::filesystem::path origin_;
  std::string text_;
  std::string parsed_;  // a copy that is parsed in place, so that names point into it
  pugi::xml_document tree_;
};

}  // namespace polykern::workloads::flame
