#pragma once

#include <polykern/settings.hpp>

// The kinds of setting that the built-in workloads share.
namespace polykern {

Setting input_setting(std::string name, std::string help);
Setting output_setting(std::string help, Setting::Kind kind = Setting::Kind::required);

/// Its value is shown as "a|b|c".
Setting choice_setting(std::string name, std::vector<std::string> choices, std::string help);
/// The same, as the word that a subcommand starts with.
Setting action_setting(std::string name, std::vector<std::string> choices, std::string help);
/// For a workload's cases. Its help is "a, b or c".
Setting case_choice(std::string name, std::vector<std::string> choices);

Setting precision_setting(const std::vector<DType>& types = {DType::f32, DType::f64});
std::vector<std::string> names_of(const std::vector<DType>& types);

}  // namespace polykern
