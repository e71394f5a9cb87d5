#pragma once

#include <filesystem>
#include <polykern/settings.hpp>

// The settings that a picture was drawn from, as its PNG keeps them.
namespace polykern::workloads::drawing {

constexpr const char* kRecipeKeyword = "polykern";

std::string recipe_text(const Settings& recipe);
/// Throws InputError if the PNG has none.
Settings read_recipe(const std::filesystem::path& path);

}  // namespace polykern::workloads::drawing
