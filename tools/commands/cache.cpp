#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

void list(const core::ProgramCache& cache, Console& console) {
  bench::Table table{{"key", ">size", "program"}};
  io::List entries;
  for (const std::string& key : cache.keys()) {
    const auto entry = cache.find(key).value_or(core::ProgramCache::Entry{key, "(damaged)", {}});
    table.rows.push_back({key.substr(0, 12), core::describe_bytes(entry.binary.size()), entry.label});
    entries.emplace_back(io::Record{{"key", key}, {"bytes", entry.binary.size()}, {"program", entry.label}});
  }
  console.print(fmt::format("{}{} programs in {}\n", entries.empty() ? "" : table.to_text(), entries.size(),
                            cache.folder().string()));
  console.add({{"entries", entries}});
}

void clear(const core::ProgramCache& cache, Console& console) {
  const std::vector<std::string> keys = cache.keys();
  for (const std::string& key : keys) cache.evict(key);
  if (const std::size_t left = cache.keys().size(); left != 0) {
    throw InputError(fmt::format("{} programs in {} cannot be removed: check the folder's permissions", left,
                                 cache.folder().string()));
  }
  console.summary(fmt::format("removed {} programs from {}", keys.size(), cache.folder().string()));
  console.add({{"removed", keys.size()}});
}

ExitStatus run_cache(Invocation& invocation) {
  const core::ProgramCache cache(core::ProgramCache::default_folder());
  invocation.console.add({{"folder", cache.folder().string()}});
  (invocation.choice("action", {"list", "clear"}) == 0 ? list : clear)(cache, invocation.console);
  return kDone;
}

}  // namespace

Command cache_command() {
  return {"cache",
          "List or clear the cache of built programs",
          "polykern cache list",
          {{"action", "list|clear", "What to do", Option::Kind::required}},
          run_cache};
}

}  // namespace polykern::cli
