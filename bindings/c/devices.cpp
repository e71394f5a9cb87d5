#include <polykern/runtime.hpp>

#include "handles.hpp"

using namespace polykern;
using namespace polykern::c;

namespace {

const Runtime& runtime() {
  static const auto& shared = *new Runtime;  // never destroyed: a JVM's threads outlive exit handlers
  return shared;
}

pk_device handle_of(const Team& team) {
  std::string name;
  for (const Device& member : team.members()) name += (name.empty() ? "" : " + ") + member.info().name;
  return {team, team.id(), name};
}

}  // namespace

const char* pk_version() {
  static const auto& text = *new std::string(version());
  return text.c_str();
}

pk_status pk_device_count(size_t* count) {
  return guarded([&] { *required(count, "count") = runtime().devices().size(); });
}

pk_status pk_device_at(size_t index, pk_device** device) {
  return create(device, [&] {
    const std::vector<Device> all = runtime().devices();
    if (index >= all.size())
      throw InputError("there is no device " + std::to_string(index) + " among " +
                       std::to_string(all.size()));
    return handle_of(all[index]);
  });
}

pk_status pk_device_find(const char* selector, pk_device** device) {
  return create(device, [&] { return handle_of(runtime().team(required(selector, "the selector"))); });
}

const char* pk_device_id(const pk_device* device) { return device == nullptr ? "" : device->id.c_str(); }

const char* pk_device_name(const pk_device* device) { return device == nullptr ? "" : device->name.c_str(); }

pk_status pk_device_finish(const pk_device* device) {
  return guarded([&] { std::ranges::for_each(team_of(device).members(), &Device::finish); });
}

void pk_device_release(pk_device* device) { delete device; }
