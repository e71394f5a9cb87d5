#include "host/files/settings.hpp"

#include "runtime/core/text.hpp"

namespace polykern {

Setting input_setting(std::string name, std::string help) {
  return {std::move(name), "FILE", std::move(help), Setting::Kind::required, true};
}

Setting output_setting(std::string help, Setting::Kind kind) {
  return {"output", "FILE", std::move(help), kind};
}

Setting choice_setting(std::string name, std::vector<std::string> choices, std::string help) {
  return {.name = std::move(name),
          .value = core::joined(choices, "|"),
          .help = std::move(help),
          .choices = std::move(choices)};
}

Setting action_setting(std::string name, std::vector<std::string> choices, std::string help) {
  Setting setting = choice_setting(std::move(name), std::move(choices), std::move(help));
  setting.kind = Setting::Kind::required;
  setting.positional = true;
  return setting;
}

Setting case_choice(std::string name, std::vector<std::string> choices) {
  return {.name = std::move(name),
          .help = core::joined({choices.begin(), choices.end() - 1}) + " or " + choices.back(),
          .choices = std::move(choices)};
}

Setting precision_setting(const std::vector<DType>& types) {
  return choice_setting("precision", names_of(types),
                        "Compute in this type, converting inputs as they are loaded");
}

std::vector<std::string> names_of(const std::vector<DType>& types) {
  std::vector<std::string> names;
  for (const DType type : types) names.emplace_back(name_of(type));
  return names;
}

}  // namespace polykern
