#include "runtime/cuda/target/shared_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::cuda {
namespace {

constexpr std::string_view kDynamicMemory = "polykern_dynamic_shared";

struct SharedArray {
  std::string symbol;
  std::size_t alignment;
  std::size_t bytes;
};

// 0 unless the text is just digits.
std::uint32_t decimal_in(std::string_view text) {
  std::uint32_t number = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : 0;
}

/// Reads `.shared .align 4 .b8 symbol[4096];`. Inline PTX may hold any other form, which is left as it is.
std::optional<SharedArray> shared_array_in(std::string_view line) {
  const std::vector<std::string> words = core::words(line);
  if (words.size() != 5 || words[0] != ".shared" || words[3] != ".b8" || !words[4].ends_with("];")) return {};
  const std::string_view declarator(words[4].data(), words[4].size() - 2);
  const std::size_t bracket = declarator.find('[');
  if (bracket == std::string_view::npos) return {};
  const SharedArray array{std::string(declarator.substr(0, bracket)), decimal_in(words[2]),
                          decimal_in(declarator.substr(bracket + 1))};
  return array.alignment == 0 || array.bytes == 0 ? std::nullopt : std::optional(array);
}

bool is_in_symbol(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

std::string with_symbols_replaced(std::string_view line,
                                  const std::map<std::string, std::size_t, std::less<>>& offsets) {
  std::string result;
  while (!line.empty()) {
    const auto length = std::max<std::size_t>(std::ranges::find_if_not(line, is_in_symbol) - line.begin(), 1);
    const auto moved = offsets.find(line.substr(0, length));
    result += moved == offsets.end() ? std::string(line.substr(0, length))
                                     : fmt::format("{}+{}", kDynamicMemory, moved->second);
    line.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::map<std::string, std::size_t> move_shared_arrays(std::string& ptx) {
  std::map<std::string, std::size_t, std::less<>> offsets;
  std::map<std::string, std::size_t> totals;
  // An array that one kernel uses is declared in it. Those that several use come before all the kernels.
  std::size_t common_bytes = 0;
  std::size_t* bytes = &common_bytes;
  std::string rewritten;
  for (const std::string& line : core::split(ptx, '\n')) {
    if (const std::size_t entry = line.find(".entry "); entry != std::string::npos) {
      const std::string symbol = line.substr(entry + 7, line.find('(') - entry - 7);
      bytes = &(totals[symbol] = common_bytes);
    }
    if (const std::optional<SharedArray> array = shared_array_in(line)) {
      offsets[array->symbol] = round_up(*bytes, array->alignment);
      *bytes = offsets[array->symbol] + array->bytes;
      continue;
    }
    rewritten += with_symbols_replaced(line, offsets) + '\n';
    if (line.starts_with(".address_size"))
      rewritten += fmt::format(".extern .shared .align 128 .b8 {}[];\n", kDynamicMemory);
  }
  ptx = std::move(rewritten);
  return totals;
}

}  // namespace polykern::cuda
