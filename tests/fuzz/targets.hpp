#pragma once

#include <string_view>

namespace polykern::test {

/// Gives bytes to the parser of that name, as a user's input would reach it, and returns whether it took
/// them. A refusal must be a polykern::Error. Whatever is accepted is saved and read again where it can be,
/// and std::logic_error says that it came back changed.
bool feed(std::string_view target, std::string_view bytes);

}  // namespace polykern::test
