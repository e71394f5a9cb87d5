#include "host/workloads/random.hpp"

#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern {

AnyArray random_array(DType type, Shape shape, std::uint64_t seed) {
  AnyArray array(type, std::move(shape));
  core::visit_number_type(type, "a random array", [&]<class T>(T) {
    const HostView<T> elements = array.as<T>().write();
    cpu::parallel_for(elements.size(), {.parallel = elements.size() > 65536}, [&](std::size_t index) {
      if constexpr (std::is_integral_v<T>) {
        elements[index] =
            static_cast<T>(random_bits(seed, index) & (type == DType::boolean ? 1 : UINT64_MAX));
      } else if constexpr (dtype_of<T> >= DType::c64) {
        elements[index] = T(random_real(seed, 2 * index), random_real(seed, 2 * index + 1));
      } else {
        elements[index] = static_cast<T>(random_real(seed, index));
      }
    });
  });
  return array;
}

}  // namespace polykern
