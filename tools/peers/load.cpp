#include "tools/peers/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/bench/yardstick.hpp"
#include "tools/modules.hpp"
#include "tools/peers/module.hpp"

namespace polykern::cli {

std::vector<bench::Peer> load_peers(const std::vector<Team>& teams, Console& console) {
  constexpr std::pair<const char*, Backend> kPeers[] = {
      {"openblas", Backend::openmp}, {"libsharp", Backend::openmp}, {"clblast", Backend::opencl},
      {"cublas", Backend::cuda},     {"cub", Backend::cuda},
  };
  std::vector<bench::Peer> peers{bench::copy_peer()};
  for (const auto& [name, backend] : kPeers) {
    const auto is_its_kind = [kind = backend](const Team& team) {
      return team.members().front().info().backend == kind;
    };
    if (std::ranges::none_of(teams, is_its_kind)) continue;
    const os::Library module = open_module(name);
    decltype(&polykern_describe_peer) describe = nullptr;
    if (!module.find("polykern_describe_peer", describe)) {
      console.note(
          fmt::format("no {} peer: install its library and build polykern again ({})", name, module.error()));
      continue;
    }
    describe(peers.emplace_back(bench::Peer{.name = name, .backend = backend}));
  }
  return peers;
}

}  // namespace polykern::cli
