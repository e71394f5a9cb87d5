#include "host/workloads/drawing/recipe.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>
#include <ranges>

#include "host/io/png_reader.hpp"
#include "runtime/core/json.hpp"

namespace polykern::workloads::drawing {
namespace {

constexpr std::uint64_t kRecipeSchema = 1;

}  // namespace

std::string recipe_text(const Settings& recipe) {
  core::Json values = core::Json::object();
  for (const std::string& name : recipe.all() | std::views::keys) values[name] = recipe.text(name);
  return core::json_text({{"schema", kRecipeSchema}, {"fractal", values}});
}

Settings read_recipe(const std::filesystem::path& path) {
  const std::optional<std::string> text = io::text_in_png(path, kRecipeKeyword);
  if (!text) {
    throw InputError(fmt::format(
        "{} holds no settings: another program or an earlier polykern wrote it, or an editor took them out",
        path.string()));
  }
  const core::Json json = core::parse_json(*text, "the text in " + path.string());
  try {
    if (json.at("schema").get<std::uint64_t>() > kRecipeSchema)
      core::refuse_schema(path.string(), json.at("schema"), kRecipeSchema);
    Settings recipe;
    for (const auto& [name, value] : json.at("fractal").get<std::map<std::string, std::string>>())
      recipe.set(name, {value});
    return recipe;
  } catch (const core::Json::exception& error) {
    throw InputError(fmt::format("{}: its settings are damaged: {}", path.string(), error.what()));
  }
}

}  // namespace polykern::workloads::drawing
