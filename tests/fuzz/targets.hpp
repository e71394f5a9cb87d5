#pragma once

#include <filesystem>
#include <map>
#include <polykern/array.hpp>
#include <polykern/error.hpp>
#include <stdexcept>
#include <string_view>

namespace polykern::test::fuzz {

/// Gives bytes to a parser, as a user's input would reach it. A refusal must be a polykern::Error. Whatever
/// is accepted is saved and read again where it can be, and std::logic_error says that it came back changed.
using Target = void (*)(std::string_view bytes);
using Targets = std::map<std::string_view, Target>;

/// Each has a folder of its name in seeds/.
const Targets& targets();

/// Adds a file's targets to those.
struct Registration {
  Registration(std::initializer_list<Targets::value_type> more);
};

template <class Action>
bool accepted(Action&& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

template <class Check>
void require_round_trip(Check&& comes_back) {
  bool same = false;
  if (!accepted([&] { same = comes_back(); }) || !same)
    throw std::logic_error("what was saved did not come back");
}

/// For parsers that take only files. It is in a temporary folder.
std::filesystem::path scratch_file(const char* name);
std::filesystem::path scratch_file(const char* name, std::string_view bytes);

}  // namespace polykern::test::fuzz
