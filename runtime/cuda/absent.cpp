#include "runtime/cuda/discovery.hpp"

namespace polykern::cuda {

core::Discovery discover() {
  return {.why_none = "polykern was built without CUDA; install NVIDIA's toolkit and build it again"};
}

}  // namespace polykern::cuda
