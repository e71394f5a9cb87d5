#include "runtime/source/includes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <polykern/error.hpp>

#include "runtime/source/branches.hpp"
#include "runtime/source/lexer.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::source {
namespace {

constexpr std::size_t kMaxDepth = 200;
constexpr std::size_t kMaxBytes = 32 << 20;
constexpr std::size_t kMaxComputedIncludes = 256;

struct HeaderName {
  std::string path;
  bool angled;
};

/// The "file" or <file> that a text starts with.
std::optional<HeaderName> header_name(std::string_view text) {
  const bool angled = text.starts_with('<');
  const std::size_t end = text.find(angled ? '>' : '"', 1);
  if ((!angled && !text.starts_with('"')) || end == std::string::npos) return {};
  return HeaderName{std::string(text.substr(1, end - 1)), angled};
}

bool switches_branch(const LogicalLine& line) { return starts_branch(line) && !opens_conditional(line); }
bool is_pragma_once(const LogicalLine& line) { return line.directive == "pragma" && line.code == "once"; }

/// The macro of an #ifndef, #define, #endif that encloses the whole file, or nothing.
std::string guard_macro(const std::vector<LogicalLine>& lines) {
  std::vector<const LogicalLine*> used;
  for (const LogicalLine& line : lines) {
    if (!line.directive.empty() || !line.code.empty()) used.push_back(&line);
  }
  if (used.size() < 3 || used[1]->directive != "define") return {};
  std::string macro(leading_identifier(used[1]->code));
  std::string test = used[0]->directive + used[0]->code;
  std::erase_if(test, [](char c) { return c == ' ' || c == '\t' || c == '(' || c == ')'; });
  if (test != "ifndef" + macro && test != "if!defined" + macro) return {};
  int depth = 0;
  for (const LogicalLine* line : used) {
    if (opens_conditional(*line)) ++depth;
    if (depth == 1 && switches_branch(*line)) return {};
    if (line->directive == "endif" && --depth == 0) return line == used.back() ? macro : std::string();
  }
  return {};
}

class Expander {
 public:
  Expander(const IncludeResolver& resolve, const MacroExpander& expand_macros)
      : resolve_(resolve), expand_macros_(expand_macros) {}

  std::string run(std::span<const File> roots) {
    for (const File& root : roots) expand(root);
    return std::move(output_);
  }

 private:
  struct OpenFile {
    std::string name;
    std::size_t branch_depth;
  };
  /// A guarded file that has been read, and which may be left out while the branch it was in stays open.
  struct Guarded {
    std::string name;
    std::string macro;
    std::size_t branch_depth;
  };

  void expand(const File& file) {
    if (open_.size() == kMaxDepth) {
      throw InputError(fmt::format("includes are nested more than {} deep at {}", kMaxDepth, file.name));
    }
    const std::vector<LogicalLine> lines = logical_lines(file.text);
    open_.push_back({file.name, branch_depth_});
    // Only the compiler knows whether an earlier inclusion was in a live branch, so "once" becomes a guard.
    const bool once = std::ranges::any_of(lines, is_pragma_once);
    std::string macro = guard_macro(lines);
    if (once) {
      const std::size_t number = once_numbers_.emplace(file.name, once_numbers_.size()).first->second;
      macro = fmt::format("POLYKERN_INCLUDED_{}", number);
      output_ += line_directive(1, "<built-in>") + fmt::format("#ifndef {0}\n#define {0}\n", macro);
    }
    if (!macro.empty()) guarded_.push_back({file.name, macro, branch_depth_});
    output_ += line_directive(1, file.name);
    open_guards_ += once ? 1 : 0;
    copy_lines(file.name, lines);
    open_guards_ -= once ? 1 : 0;
    if (once) output_ += "#endif\n";
    open_.pop_back();
  }

  void copy_lines(const std::string& name, const std::vector<LogicalLine>& lines) {
    bool shifted = false;
    for (const LogicalLine& line : lines) {
      const bool replaced = is_pragma_once(line) || (line.directive == "include" && include(name, line));
      if (!replaced) output_ += starts_branch(line) ? with_includes_answered(name, line) : line.text;
      const bool ends_branch = switches_branch(line) || line.directive == "endif";
      track_guards(line, ends_branch);
      shifted = (shifted || replaced) && line.directive != "line";
      // A #line in a dead branch is skipped with it, so it is repeated where a branch ends.
      if (replaced || (shifted && ends_branch)) output_ += line_directive(line.next_number, name);
      if (output_.size() > kMaxBytes) {
        throw InputError(fmt::format("{} is longer than {} MiB with its includes expanded",
                                     open_.front().name, kMaxBytes >> 20));
      }
    }
  }

  void track_guards(const LogicalLine& line, bool ends_branch) {
    std::erase_if(guarded_, [&](const Guarded& file) {
      return (ends_branch && file.branch_depth >= branch_depth_) ||
             (line.directive == "undef" && line.code == file.macro);
    });
    if (opens_conditional(line)) ++branch_depth_;
    if (line.directive == "endif" && branch_depth_ > 0) --branch_depth_;
  }

  std::string with_includes_answered(const std::string& includer, const LogicalLine& line) const {
    constexpr std::string_view kTest = "__has_include";
    std::string code = line.code;
    for (std::size_t at = 0; (at = code.find(kTest, at)) != std::string::npos; ++at) {
      const std::string_view operand = trimmed(std::string_view(code).substr(at + kTest.size()));
      const auto header = operand.starts_with('(') ? header_name(trimmed(operand.substr(1))) : std::nullopt;
      const std::size_t close =
          header ? code.find(')', at + kTest.size() + header->path.size() + 3) : code.npos;
      if (close == std::string::npos) continue;
      const bool found = resolve_(header->path, includer, header->angled).has_value();
      if (found || !header->angled) code.replace(at, close + 1 - at, found ? "1" : "0");
    }
    if (code == line.code) return line.text;
    return '#' + line.directive + ' ' + code + std::string(std::ranges::count(line.text, '\n'), '\n');
  }

  /// What the operand of `#include MACRO` expands to here; nothing in a dead branch.
  std::string computed_name(const LogicalLine& line) {
    if (++computed_includes_ > kMaxComputedIncludes)
      throw InputError(fmt::format("more than {} includes are named by macros", kMaxComputedIncludes));
    std::string text = directives_of(output_) + line.code + '\n';
    for (std::size_t open = 0; open < branch_depth_ + open_guards_; ++open) text += "#endif\n";
    return spelling_of(expand_macros_(text));
  }

  /// Returns false to keep the directive as written.
  bool include(const std::string& includer, const LogicalLine& line) {
    std::optional<HeaderName> header = header_name(line.code);
    if (!header && expand_macros_) header = header_name(trimmed(computed_name(line)));
    if (!header) return false;
    const std::optional<File> file = resolve_(header->path, includer, header->angled);
    if (!file) {
      if (!header->angled) write_error("cannot find the included file " + header->path);
      return !header->angled;
    }
    if (std::ranges::count(guarded_, file->name, &Guarded::name) == 0 && !cuts_cycle(file->name))
      expand(*file);
    return true;
  }

  /// A cycle with no condition or guard in it is refused. Any other gets a second round to end by itself.
  bool cuts_cycle(const std::string& name) {
    const auto first = std::ranges::find(open_, name, &OpenFile::name);
    if (first == open_.end()) return false;
    std::string message = "include cycle: ";
    bool may_end = first->branch_depth != branch_depth_;
    for (auto file = first; file != open_.end(); ++file) {
      message += file->name + " -> ";
      may_end = may_end || once_numbers_.contains(file->name);
    }
    message += name;
    if (!may_end) throw InputError(message);
    if (std::ranges::count(open_, name, &OpenFile::name) < 2) return false;
    write_error(message);
    return true;
  }

  void write_error(std::string_view message) {
    output_ += fmt::format("#error {}\n", string_literal(message));
  }

  const IncludeResolver& resolve_;
  const MacroExpander& expand_macros_;
  std::string output_;
  std::vector<OpenFile> open_;
  std::vector<Guarded> guarded_;
  std::map<std::string, std::size_t> once_numbers_;
  std::size_t branch_depth_ = 0;
  std::size_t open_guards_ = 0;  // those that stand for #pragma once
  std::size_t computed_includes_ = 0;
};

}  // namespace

std::string expand_includes(std::span<const File> roots, const IncludeResolver& resolve,
                            const MacroExpander& expand_macros) {
  return Expander(resolve, expand_macros).run(roots);
}

}  // namespace polykern::source
