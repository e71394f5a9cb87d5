#include "runtime/cpu/sanitizers.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::cpu {
namespace {

// As far as a 32-bit index of 16-byte elements reaches.
constexpr std::size_t kFenceBytes = std::size_t{64} << 30;
// These start the lines that are added to a sanitizer's report.
constexpr std::string_view kItemLabel = "polykern: in work-item ";
constexpr std::string_view kAddressLabel = "polykern: the address is ";

std::atomic<const WatchedMemory*> watched;

// The rest of the first line that has the label.
std::string_view after(std::string_view text, std::string_view label) {
  const std::size_t found = text.find(label);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + label.size());
  return text.substr(0, text.find('\n'));
}

// That of the innermost frame that is the kernel's and not the prelude's.
std::string users_line(std::string_view report) {
  for (const std::string& frame : core::split(report, '\n')) {
    const std::string_view line = after(frame, fmt::format("{} at ", kLibraryFile));
    if (line.empty() || core::contains(line, "<prelude>") || line.ends_with(":0")) continue;
    std::error_code no_path;  // #line may give any name
    const std::filesystem::path shorter = std::filesystem::proximate(line, no_path);
    return no_path ? std::string(line) : shorter.string();
  }
  return {};
}

// Of the lines such as "0x7f00 is located 4 bytes after global variable 'tile' defined in...".
std::string nearest_variable(std::string_view report) {
  std::map<std::size_t, std::string> by_distance;
  for (const std::string& line : core::split(report, '\n')) {
    std::string_view name = after(line, "global variable '");
    if (name.empty() || !core::contains(line, " located ")) continue;
    name = name.substr(0, name.find('\''));
    name.remove_prefix(name.rfind(':') + 1);  // clang adds its function
    by_distance[std::strtoull(after(line, " located ").data(), nullptr, 10)] =
        name.substr(0, name.rfind("_cl"));
  }
  return by_distance.empty() ? "" : by_distance.begin()->second;
}

std::string bad_access_in(std::string_view report) {
  const bool writes = core::contains(report, "WRITE of size") || core::contains(report, "by a WRITE");
  const std::string verb = writes ? "wrote" : "read";
  if (const std::string_view where = after(report, kAddressLabel); !where.empty())
    return fmt::format("{} {}", verb, where);
  const std::string_view kind = after(report, "ERROR: AddressSanitizer: ");
  if (kind.starts_with("stack-overflow")) return "overflowed the stack: move its private arrays to a buffer";
  if (kind.starts_with("stack-use-after")) return verb + " a private variable that no longer exists";
  if (kind.starts_with("stack-buffer")) return verb + " outside a private variable";
  if (kind.starts_with("global-buffer"))
    return fmt::format("{} outside a local or constant variable, next to '{}'", verb,
                       nearest_variable(report));
  return fmt::format("{} memory that is not the kernel's ({})", verb, kind.substr(0, kind.find(' ')));
}

}  // namespace

os::Variables sanitizer_variables(const Toolchain& toolchain) {
  const std::string frames = "color=never:stack_trace_format='  in %m at %s:%l':";
  // With g++ the two have separate runtimes. An abort takes UBSan's findings through AddressSanitizer, whose
  // callback names the work-item.
  return {
      {"LD_PRELOAD", toolchain.sanitizer_library().string()},
      {"ASAN_OPTIONS",
       frames + "detect_leaks=0:detect_stack_use_after_return=0:handle_abort=1:allocator_may_return_null=1"},
      {"UBSAN_OPTIONS", frames + (toolchain.is_clang() ? "print_stacktrace=1" : "abort_on_error=1")}};
}

std::string fault_in(std::string_view errors) {
  const std::string_view item = after(errors, kItemLabel);
  if (item.empty()) return {};
  const std::string_view undefined = after(errors, "runtime error: ");
  const std::string line = users_line(errors);
  return fmt::format(
      "{}work-item {} {}{}", line.empty() ? "" : line + ": ", item,
      undefined.empty() ? bad_access_in(errors) : fmt::format("has undefined behaviour: {}", undefined),
      undefined.starts_with("signed integer overflow")
          ? ". Use an unsigned type, or to look past it, set CXX=\"c++ -fwrapv\""
          : "");
}

template <class... Arguments>
void WatchedMemory::call_sanitizer(const char* name, Arguments... arguments) const {
  if (void (*function)(Arguments...) = nullptr; entry_.loaded->find(name, function)) function(arguments...);
}

WatchedMemory::WatchedMemory(const Entry& entry, unsigned work_dim) : entry_(entry), work_dim_(work_dim) {
  watched = this;
  call_sanitizer("__asan_set_error_report_callback", &report_address);
  call_sanitizer("__sanitizer_set_death_callback", &report_work_item);
}

WatchedMemory::~WatchedMemory() {
  watched = nullptr;
  call_sanitizer("__asan_unpoison_memory_region", stacks_.address, stacks_.bytes);
  for (const auto& [argument, array, bytes, pages] : stand_ins_) {
    call_sanitizer("__asan_unpoison_memory_region", pages.data(), pages.size());
    // An input may be in memory that cannot be written.
    if (array != nullptr && std::memcmp(array, pages.data(), bytes) != 0)
      std::memcpy(array, pages.data(), bytes);
  }
}

std::byte* WatchedMemory::stand_in(std::size_t argument, std::byte* array, std::size_t bytes) {
  if (const auto same = std::ranges::find(stand_ins_, array, &StandIn::array);
      array != nullptr && same != stand_ins_.end())
    return same->pages.data();
  const os::FencedPages& pages =
      stand_ins_.emplace_back(StandIn{argument, array, bytes, os::FencedPages(bytes, kFenceBytes)}).pages;
  if (array != nullptr) std::memcpy(pages.data(), array, bytes);
  call_sanitizer("__asan_poison_memory_region", pages.data() + bytes, pages.size() - bytes);
  return pages.data();
}

void WatchedMemory::report_address(const char* report) {
  const WatchedMemory* const self = watched;
  if (self == nullptr) return;
  const auto address = static_cast<std::intptr_t>(
      std::strtoull(std::string(after(report, " address 0x")).c_str(), nullptr, 16));
  for (const StandIn& near : self->stand_ins_) {
    const std::intptr_t offset = address - reinterpret_cast<std::intptr_t>(near.pages.data());
    if (std::cmp_greater(std::abs(offset), kFenceBytes)) continue;
    fmt::print(stderr, "{}out of bounds, at byte {} of argument {} ({}), which has {} bytes\n", kAddressLabel,
               offset, near.argument + 1, self->entry_.function->parameters[near.argument], near.bytes);
  }
}

void WatchedMemory::report_work_item() {
  const WatchedMemory* const self = watched;
  if (const abi::Size* id = nullptr; self != nullptr && self->entry_.loaded->find("work_item", id))
    fmt::print(stderr, "{}({})\n", kItemLabel, fmt::join(id, id + self->work_dim_, ", "));
}

}  // namespace polykern::cpu
