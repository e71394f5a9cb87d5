#include "runtime/cuda/image.hpp"

#include <fmt/core.h>

#include <charconv>
#include <polykern/error.hpp>

// An image is stored as a run of fields that each end in a NUL, and then its code.
namespace polykern::cuda {
namespace {

constexpr std::string_view kImageFormat = "polykern image 3";

// The one list of what is stored of a function, for writing and for reading.
template <class Function, class Visit>
void visit_fields(Function& function, Visit visit) {
  visit(function.symbol);
  for (auto& extent : function.required_group) visit(extent);
  visit(function.moved_shared_bytes);
  visit(function.refusal);
  visit(function.resources.registers);
  visit(function.resources.shared_bytes);
  visit(function.resources.stack_bytes);
  visit(function.resources.spilled_bytes);
}

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view text() {
    const std::size_t end = rest_.find('\0');
    if (end == std::string_view::npos) throw BuildError("a cached CUDA program is cut short");
    const std::string_view field = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return field;
  }

  void read(std::string& field) { field = text(); }
  void read(bool& field) { field = text() == "true"; }
  template <class Number>
  void read(Number& field) {
    const std::string_view digits = text();
    if (std::from_chars(digits.data(), digits.data() + digits.size(), field).ec != std::errc{})
      throw BuildError("a cached CUDA program has a damaged header");
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace

std::vector<std::string> Image::kernel_names() const {
  std::vector<std::string> names;
  for (const auto& function : functions) names.push_back(function.first);
  return names;
}

std::string Image::serialized() const {
  std::string bytes;
  const auto write = [&](const auto& field) { bytes += fmt::format("{}", field) + '\0'; };
  write(kImageFormat);
  write(translated);
  write(global_variable_bytes);
  write(functions.size());
  for (const auto& [name, function] : functions) {
    write(name);
    visit_fields(function, write);
  }
  return bytes + code;
}

Image Image::deserialized(std::string_view bytes) {
  FieldReader reader(bytes);
  if (reader.text() != kImageFormat) throw BuildError("a cached CUDA program is in another format");
  Image image;
  std::size_t count = 0;
  reader.read(image.translated);
  reader.read(image.global_variable_bytes);
  reader.read(count);
  for (; count > 0; --count) {
    Function& function = image.functions[std::string(reader.text())];
    visit_fields(function, [&](auto& field) { reader.read(field); });
  }
  image.code = reader.rest();
  return image;
}

}  // namespace polykern::cuda
