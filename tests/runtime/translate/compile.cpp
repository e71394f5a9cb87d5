#include "tests/runtime/translate/compile.hpp"

#include <doctest/doctest.h>

#include "runtime/source/includes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

#ifdef POLYKERN_HAS_CUDA
#include "runtime/cuda/nvrtc.hpp"
#endif

namespace polykern::test {

core::BuildRequest request_for(const std::string& text, const BuildOptions& options) {
  const auto find = [](std::string_view name, std::string_view, bool angled) -> std::optional<source::File> {
    if (angled) return {};
    return source::File{std::string(name),
                        contents_of(POLYKERN_SOURCE_DIR "/tests/language/" + std::string(name))};
  };
  return {.name = "my k.cl", .text = source::expand_includes({"my k.cl", text}, find), .options = options};
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

#ifdef POLYKERN_HAS_CUDA

bool has_nvrtc() {
  const std::string error = cuda::nvrtc_error();
  if (!error.empty()) skip(error);
  return error.empty();
}

// No card has this architecture, so the result is PTX for the one below it.
std::string ptx_of(const core::BuildRequest& request) { return cuda::compile_image(request, {"sm_81"}).code; }

#else

bool has_nvrtc() {
  skip("built without CUDA");
  return false;
}

std::string ptx_of(const core::BuildRequest& /*request*/) { return {}; }

#endif

}  // namespace polykern::test
