#include "host/services/doctor/anonymizer.hpp"

#include <algorithm>

#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"

namespace polykern::services {
namespace {

constexpr std::string_view kUser = "<user>";
constexpr std::string_view kHost = "<host>";
// A shorter name is in too many words, so it is hidden only where it stands alone.
constexpr std::size_t kDistinctLength = 4;

// Of the same length, with one case and one kind of slash.
std::string folded(std::string_view text) {
  std::string result = core::lower_case(text);
  std::ranges::replace(result, '\\', '/');
  return result;
}

bool has_letter_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= 'a' && text[at] <= 'z';
}

// Of a UUID, or of a card's name in a variable such as CUDA_VISIBLE_DEVICES; 0 if none starts the text.
std::size_t identifier_length(std::string_view text) {
  constexpr std::size_t kUuidDigits = 32;
  constexpr std::size_t kCardDigits = 6;
  const std::size_t prefix = text.starts_with("gpu-") || text.starts_with("mig-") ? 4 : 0;
  text.remove_prefix(prefix);
  const std::string_view run = text.substr(0, text.find_first_not_of("0123456789abcdef-"));
  const std::size_t digits = run.size() - static_cast<std::size_t>(std::ranges::count(run, '-'));
  return !run.starts_with('-') && digits >= (prefix == 0 ? kUuidDigits : kCardDigits) ? prefix + run.size()
                                                                                      : 0;
}

// Of the name of anyone's home folder, which under WSL or sudo is not this user's; 0 if none starts there.
std::size_t owner_length(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  if (!before.ends_with("/home/") && !before.ends_with("/users/")) return 0;
  const std::string_view rest = text.substr(at);
  const std::size_t end = std::min(rest.find_first_of("/\n\"':;,"), rest.size());
  return rest.substr(end).starts_with('/') ? end : std::min(end, rest.find(' '));  // a name may have spaces
}

}  // namespace

Anonymizer::Anonymizer() {
  for (const char* variable : {"HOME", "USERPROFILE"}) {
    std::string home = folded(os::environment(variable));
    while (home.ends_with('/')) home.pop_back();
    add(home, "~");
    add(home.substr(home.rfind('/') + 1), kUser);
  }
  for (const char* variable : {"USER", "LOGNAME", "USERNAME", "SUDO_USER"})
    add(os::environment(variable), kUser);
  for (const std::string& host : {os::host_name(), os::environment("HOSTNAME"),
                                  os::environment("COMPUTERNAME"), os::environment("USERDOMAIN")}) {
    add(host, kHost);
    add(host.substr(0, host.find('.')), kHost);
  }
  std::ranges::stable_sort(secrets_, std::greater(), [](const Secret& secret) { return secret.text.size(); });
}

void Anonymizer::add(std::string_view text, std::string_view replacement) {
  if (!text.empty()) secrets_.push_back({folded(text), replacement});
}

Anonymizer::Secret Anonymizer::secret_at(std::string_view text, std::size_t at) const {
  const std::string_view rest = text.substr(at);
  if (const std::size_t length = owner_length(text, at)) return {std::string(rest.substr(0, length)), kUser};
  if (const std::size_t length = identifier_length(rest))
    return {std::string(rest.substr(0, length)), "<id>"};
  for (const Secret& secret : secrets_) {
    if (!rest.starts_with(secret.text)) continue;
    const bool runs_on = has_letter_at(rest, secret.text.size());
    if (secret.replacement == "~" && runs_on) continue;  // another folder, whose name starts alike
    if (secret.text.size() >= kDistinctLength || (!runs_on && (at == 0 || !has_letter_at(text, at - 1))))
      return secret;
  }
  return {};
}

std::string Anonymizer::operator()(std::string_view text) const {
  const std::string searched = folded(text);
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const Secret secret = secret_at(searched, at);
    result += secret.text.empty() ? text.substr(at, 1) : secret.replacement;
    at += std::max<std::size_t>(secret.text.size(), 1);
  }
  return result;
}

}  // namespace polykern::services
