#include "runtime/core/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <polykern/error.hpp>

namespace polykern::core {
namespace {

void spell_non_finite(Json& json) {
  if (json.is_structured()) {
    for (Json& item : json) spell_non_finite(item);
  } else if (const auto* real = json.get_ptr<const double*>(); real != nullptr && !std::isfinite(*real)) {
    json = std::isnan(*real) ? "nan" : *real > 0 ? "inf" : "-inf";
  }
}

}  // namespace

std::string json_text(Json json) {
  spell_non_finite(json);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json parse_json(std::string_view text, std::string_view origin) {
  constexpr int kDeepest = 64;
  const auto within_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepest) throw InputError(fmt::format("{} nests more than {} deep", origin, kDeepest));
    return true;
  };
  try {
    return Json::parse(text, within_depth);
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is not valid JSON: {}", origin, error.what()));
  }
}

void refuse_schema(std::string_view origin, const Json& schema, std::uint64_t newest) {
  throw InputError(fmt::format("{} has schema {}, and this polykern reads up to {}: upgrade polykern", origin,
                               schema.dump(), newest));
}

}  // namespace polykern::core
