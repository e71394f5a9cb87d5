#include "tools/peers/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/bench/yardstick.hpp"
#include "tools/modules.hpp"
#include "tools/peers/module.hpp"

namespace polykern::cli {

namespace {

struct Module {
  const char* name;
  Backend backend;
  std::string_view workload;
  const char* remedy;
};

constexpr Module kModules[] = {
    {"openblas", Backend::openmp, "matmul",
     "install the package polykern-peers, or build polykern with libopenblas-dev"},
    {"libsharp", Backend::openmp, "sht",
     "build polykern with libsharp-dev, and run it from the build folder"},
    {"clblast", Backend::opencl, "matmul",
     "install the package polykern-peers, or build polykern with libclblast-dev"},
    {"cublas", Backend::cuda, "matmul", "build polykern with the CUDA toolkit"},
    {"cub", Backend::cuda, "sort", "build polykern with the CUDA toolkit"},
};

}  // namespace

std::vector<bench::Peer> load_peers(const std::vector<Team>& teams,
                                    const std::set<std::string_view>& workloads, Console& console) {
  std::vector<bench::Peer> peers{bench::copy_peer()};
  for (const auto& [name, backend, workload, remedy] : kModules) {
    const auto is_its_kind = [kind = backend](const Team& team) {
      return team.members().front().info().backend == kind;
    };
    if (!workloads.contains(workload) || std::ranges::none_of(teams, is_its_kind)) continue;
    const os::Library module = open_module(name);
    decltype(&polykern_describe_peer) describe = nullptr;
    if (!module.find("polykern_describe_peer", describe)) {
      console.note(fmt::format("no {} peer: {} ({})", name, remedy, module.error()));
      continue;
    }
    describe(peers.emplace_back(bench::Peer{.name = name, .backend = backend}));
  }
  return peers;
}

}  // namespace polykern::cli
