#include "host/services/report/legend.hpp"

#include <algorithm>
#include <set>

#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// In the order of the palette, so that a back end's first device has its colour in any report.
constexpr std::array<std::string_view, 4> kUsualBackends{"opencl", "cuda", "openmp", "serial"};

constexpr std::size_t kColours = plot::kPalette.size();

std::string backend_of(const std::string& device) {
  return core::contains(device, "+") ? "" : device.substr(0, device.find(':'));
}

}  // namespace

Legend::Legend(const std::vector<Results>& runs) {
  std::vector<Place> places;
  std::set<std::pair<Place, std::string>> peers;
  for (const Results& run : runs) {
    for (const Result& result : run.results) {
      const Place place{run.machine.host, result.device};
      if (std::ranges::count(places, place) == 0) places.push_back(place);
      const DeviceRecord* device = Row{&run, &result}.device();
      types_[place] = device == nullptr ? "" : device->type;
      if (result.implementation != "polykern")
        peers.insert({{run.machine.host, result.implementation}, result.device});
    }
  }
  peer_devices_.insert(peers.begin(), peers.end());

  std::set<std::size_t> taken;
  for (const Place& place : places) {
    const auto usual = static_cast<std::size_t>(std::ranges::find(kUsualBackends, backend_of(place.second)) -
                                                kUsualBackends.begin());
    if (usual < kUsualBackends.size() && taken.insert(usual).second) styles_[place] = usual;
  }
  std::vector<std::size_t> spare{4, 5, 6, 7, 0, 1, 2, 3};
  std::erase_if(spare, [&](std::size_t style) { return taken.contains(style); });
  std::size_t next = 0;
  for (const Place& place : places) {
    if (styles_.contains(place)) continue;
    std::size_t style = next < spare.size() ? spare[next++] : styles_.size();
    // Once the palette is used up, at least one machine's devices still differ.
    const auto has_its_colour = [&](const auto& other) {
      return other.first.first == place.first && other.second % kColours == style % kColours;
    };
    for (std::size_t tried = 0; tried < kColours && std::ranges::any_of(styles_, has_its_colour); ++tried)
      ++style;
    styles_[place] = style;
  }
}

std::string Legend::on_host(const std::string& host, const std::string& name) const {
  const bool is_alone =
      std::ranges::all_of(styles_, [&](const auto& entry) { return entry.first.first == host; });
  return is_alone ? name : name + " [" + host + ']';
}

std::string Legend::short_name(const std::string& host, const std::string& device) const {
  const std::string backend = backend_of(device);
  const auto is_sibling = [&](const auto& entry) {
    return entry.first.first == host && entry.first.second != device &&
           backend_of(entry.first.second) == backend;
  };
  if (std::ranges::count(kUsualBackends, backend) == 0) return device;
  if (std::ranges::none_of(types_, is_sibling)) return proper_name(backend);
  const auto own = types_.find({host, device});
  const std::string type = own == types_.end() ? "" : own->second;
  const auto is_twin = [&](const auto& entry) { return is_sibling(entry) && entry.second == type; };
  if ((type != "cpu" && type != "gpu") || std::ranges::any_of(types_, is_twin)) return device;
  return proper_name(backend) + (type == "cpu" ? " CPU" : " GPU");
}

std::string Legend::name_of(const std::string& host, const std::string& device) const {
  return on_host(host, short_name(host, device));
}

std::string Legend::name_of(const Curve& curve) const {
  std::string name = short_name(curve.host(), curve.device());
  if (const std::string& peer = curve.row.result->implementation; !curve.is_ours())
    name = proper_name(peer) + (peer_devices_.count({curve.host(), peer}) > 1 ? " beside " + name : "");
  return on_host(curve.host(), name + describe_arm(curve));
}

std::string Legend::describe_hardware(const std::vector<Family>& families) const {
  std::map<std::string, std::set<std::string>> names;
  for (const Family& family : families) {
    for (const Curve& curve : family.curves) {
      const std::string& hardware = curve.row.result->device_name;
      if (curve.row.device() != nullptr && !hardware.empty() && hardware != curve.device())
        names[hardware].insert(name_of(curve.host(), curve.device()));
    }
  }
  std::vector<std::string> sentences;
  for (const auto& [hardware, devices] : names)
    sentences.push_back(core::joined({devices.begin(), devices.end()}) + " on " + hardware + '.');
  return core::joined(sentences, " ");
}

plot::Look Legend::look_of(const std::string& host, const std::string& device) const {
  const auto found = styles_.find({host, device});
  if (found == styles_.end()) return {};
  return {plot::kPalette[found->second % kColours], found->second, found->second};
}

std::vector<plot::Look> Legend::looks_of(const std::vector<Curve>& curves) const {
  // Each device's first curve has the device's own look, so those choose before the rest.
  std::vector<plot::Look> looks(curves.size());
  std::vector<plot::Look> taken;
  std::vector<std::size_t> later;
  std::set<Place> seen;
  for (std::size_t index = 0; index < curves.size(); ++index) {
    const Curve& curve = curves[index];
    looks[index] = look_of(curve.host(), curve.device());
    if (curve.is_ours() && seen.insert({curve.host(), curve.device()}).second) {
      looks[index] = taken.emplace_back(apart_from(taken, looks[index]));
    } else {
      later.push_back(index);
    }
  }
  for (const std::size_t index : later) {
    looks[index].hollow = true;
    looks[index] = taken.emplace_back(apart_from(taken, looks[index]));
  }
  return looks;
}

plot::Look apart_from(const std::vector<plot::Look>& taken, plot::Look look) {
  constexpr std::size_t kKinds = plot::kMarkers.size();
  const auto has_its_marker = [&](const plot::Look& other) {
    return other.marker % kKinds == look.marker % kKinds && other.hollow == look.hollow;
  };
  const auto has_its_dash = [&](const plot::Look& other) {
    return other.dash % kKinds == look.dash % kKinds;
  };
  for (std::size_t tried = 1; tried <= 2 * kKinds && std::ranges::any_of(taken, has_its_marker); ++tried) {
    ++look.marker;
    if (tried % kKinds == 0) look.hollow = !look.hollow;
  }
  for (std::size_t tried = 0; tried < kKinds && std::ranges::any_of(taken, has_its_dash); ++tried)
    ++look.dash;
  return look;
}

std::string describe_arm(const Curve& curve) {
  std::string text;
  for (const auto& [key, value] : curve.arm) {
    const bool is_a_word =
        key == "variant" || (key != "work" && std::ranges::count(curve.row.run->varies, key) != 0 &&
                             std::holds_alternative<std::string>(value));
    text += ' ' + (is_a_word ? "" : key + '=') + to_text(value);
  }
  return text;
}

std::string proper_name(const std::string& name) {
  for (const char* proper : {"OpenCL", "CUDA", "OpenMP", "OpenACC", "cuBLAS", "CUB", "CLBlast", "OpenBLAS"}) {
    if (core::lower_case(proper) == name) return proper;
  }
  return name;
}

}  // namespace polykern::services
