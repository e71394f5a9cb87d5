// OpenACC as a peer. Beside a CUDA device it works on polykern's own buffers, since libgomp adopts the
// context that is current. Beside `openmp` it runs on the host.
#include <dlfcn.h>
#include <openacc.h>

#include <stdexcept>

#include "modules/matmul.hpp"
#include "modules/openacc/loops.hpp"

namespace polykern::peers::openacc {
namespace {

// The driver is already loaded, so the module needs no toolkit.
template <class... Arguments>
void call_cuda(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto function =
      driver == nullptr ? nullptr : reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  if (function == nullptr || function(arguments...) != 0)
    throw std::runtime_error(std::string("OpenACC cannot share the CUDA device: ") + name + " failed");
}

// libgomp uses the context until the process ends, so it is retained once more and never released.
int retain_current_device() {
  static std::map<int, void*> contexts;
  int device = 0;
  call_cuda("cuCtxGetDevice", &device);
  if (contexts[device] == nullptr) call_cuda("cuDevicePrimaryCtxRetain", &contexts[device], device);
  return device;
}

void select_device(bool on_gpu) {
  const acc_device_t type = on_gpu ? acc_device_nvidia : acc_device_host;
  acc_set_device_num(on_gpu ? retain_current_device() : 0, type);
  acc_set_device_type(type);  // libgomp takes an equal number for the same device, whatever its type
  if (regions_are_offloaded() != on_gpu)
    throw std::runtime_error("OpenACC ran on another device than it was given");
}

// The arrays are the first board, the last, and a spare.
std::function<void()> generations_of(const PeerTask& task, const PeerPlace& place) {
  const auto board = [&](std::size_t index) { return static_cast<std::uint32_t*>(place.buffers[index]); };
  return [start = board(0), end = board(1), spare = board(2), width = Gemm::number(task, "width"),
          height = Gemm::number(task, "height"), dead_edges = task.numbers.at("dead_edges") != 0,
          generations = task.numbers.at("generations")] {
    const std::uint32_t* from = start;
    for (std::int64_t left = generations; left > 0; --left) {
      std::uint32_t* to = left % 2 == 1 ? end : spare;
      life(to, from, width, height, dead_edges);
      from = to;
    }
  };
}

template <class T>
std::function<void()> loops_of(const PeerTask& task, const PeerPlace& place) {
  const auto array = [&](std::size_t index) { return static_cast<T*>(place.buffers[index]); };
  const auto number = [&](const char* name) { return task.numbers.at(name); };
  if (task.operation == "add") return std::bind_front(add<T>, array(1), array(0), array(2), number("count"));
  if (task.operation == "saxpy")
    return std::bind_front(saxpy<T>, array(1), static_cast<T>(number("alpha")), array(0), array(2),
                           number("count"));
  if (task.operation == "fractal") {
    return std::bind_front(fractal<T>, number("fractal"), static_cast<std::uint32_t*>(place.buffers[1]),
                           array(0), number("width"), number("height"), number("iterations"));
  }
  const Gemm gemm(task);
  return std::bind_front(matmul<T>, array(2), array(0), array(1),
                         Product{gemm.batch, gemm.m, gemm.n, gemm.k, gemm.transpose_a, gemm.transpose_b});
}

std::function<void()> prepare(const PeerTask& task, const PeerPlace& place) {
  select_device(place.queue != nullptr);
  std::function<void()> loops = task.operation == "life"  ? generations_of(task, place)
                                : task.type == DType::f32 ? loops_of<float>(task, place)
                                                          : loops_of<double>(task, place);
  if (place.queue == nullptr) return loops;
  // Compute regions use the default stream, which does not wait for polykern's.
  return [loops, stream = place.queue] {
    call_cuda("cuStreamSynchronize", stream);
    loops();
  };
}

bool has_loops_for(const PeerTask& task) {
  if (task.operation == "life") return task.numbers.at("conway") != 0;
  return (task.type == DType::f32 || task.type == DType::f64) &&
         (task.operation == "add" || task.operation == "saxpy" || task.operation == "fractal" ||
          task.operation == "matmul");
}

// One thread would take minutes over the sizes that fill a GPU.
bool suits_one_thread(const PeerTask& task) {
  const auto number = [&](const char* name) { return static_cast<double>(task.numbers.at(name)); };
  constexpr double kMostSteps = 2e9;
  if (task.operation == "matmul")
    return number("batch") * number("m") * number("n") * number("k") <= kMostSteps;
  if (task.operation == "fractal")
    return number("width") * number("height") * number("iterations") <= kMostSteps;
  return task.operation != "life" ||
         number("width") / 32 * number("height") * number("generations") <= kMostSteps;
}

void require_support(bool on_gpu) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("x86-64-v3")) throw std::runtime_error("its loops were built for AVX2 and FMA");
#endif
  if (on_gpu && !POLYKERN_OFFLOADS)
    throw std::runtime_error("it was built without offload; build polykern with gcc-12-offload-nvptx");
  if (on_gpu && acc_get_num_devices(acc_device_nvidia) == 0)
    throw std::runtime_error("libgomp finds no NVIDIA device; install its plug-in, libgomp-plugin-nvptx1");
}

}  // namespace
}  // namespace polykern::peers::openacc

void polykern_describe_peer(polykern::Peer& peer) {
  using namespace polykern::peers::openacc;
  const bool on_gpu = peer.backend == "cuda";
  require_support(on_gpu);
  peer.supports = [on_gpu](const polykern::PeerTask& task) {
    return has_loops_for(task) && (on_gpu || suits_one_thread(task));
  };
  polykern::peers::set_calls(peer, prepare);
  peer.build = std::string("OpenACC by g++ " __VERSION__ ", ") +
               (on_gpu ? "offloaded to this GPU" : "on the host in one thread, not offloaded");
}
