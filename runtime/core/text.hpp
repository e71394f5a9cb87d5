#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polykern::core {

/// ASCII letters in lower case, whatever the locale.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
/// The parts between separators, trimmed; empty ones too.
std::vector<std::string> split(std::string_view text, char separator);
/// The runs between white space.
std::vector<std::string> words(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
bool contains(std::string_view text, std::string_view part);
/// Up to the first NUL, trimmed: drivers pad their strings with both.
std::string driver_text(std::string_view text);
/// Sixteen bytes in the usual 8-4-4-4-12 form; empty if all are zero.
std::string uuid_text(const unsigned char* bytes);
/// A hexadecimal 128-bit hash.
std::string digest(std::string_view bytes);

}  // namespace polykern::core
