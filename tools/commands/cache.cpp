#include "invocation.hpp"

namespace polykern::cli {
namespace {

const Setting kCacheAction{"action", "list|clear", "What to do", Kind::required, true, {"list", "clear"}};

ExitStatus run_cache(Invocation& invocation) {
  Console& console = invocation.console;
  const bool clears = invocation.choice("action", kCacheAction.choices) == 1;
  const auto [folder, entries] = clears ? clear_cache() : list_cache();
  console.add("folder", folder.string());
  if (clears) {
    console.summary(fmt::format("removed {} programs from {}", entries.size(), folder.string()));
    console.add("removed", entries.size());
    return kDone;
  }
  Table table{{"key", ">size", "program"}};
  Json listed = Json::array();
  for (const auto& [key, bytes, program] : entries) {
    table.rows.push_back({key.substr(0, 12), describe_bytes(bytes), program});
    listed.push_back({{"key", key}, {"bytes", bytes}, {"program", program}});
  }
  console.print(fmt::format("{}{} programs in {}\n", entries.empty() ? "" : to_text(table), entries.size(),
                            folder.string()));
  console.add("entries", listed);
  return kDone;
}

}  // namespace

Command cache_command() {
  return {"cache", "List or clear the cache of built programs", "list", {kCacheAction}, run_cache};
}

}  // namespace polykern::cli
