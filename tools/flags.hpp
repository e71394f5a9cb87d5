#pragma once

#include "host/io/settings.hpp"
#include "host/io/value.hpp"

// Flags on their way to a worker.
namespace polykern::cli {

inline io::Record flags_to_record(const io::Settings& flags) {
  io::Record record;
  for (const auto& [name, values] : flags.all()) record.push_back({name, values});
  return record;
}

inline io::Settings flags_from(const io::Value& record) {
  io::Settings flags;
  for (const io::Field& flag : record.record()) {
    std::vector<std::string> values;
    for (const io::Value& value : flag.value.list()) values.push_back(value.text());
    flags.set(flag.key, values);
  }
  return flags;
}

}  // namespace polykern::cli
