// Memory from and to other libraries. nanobind speaks DLPack.
#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include "operands.hpp"

namespace polykern::python {
namespace {

using Code = nb::dlpack::dtype_code;

nb::dlpack::dtype dlpack_type_of(DType type) {
  const Code code = type == DType::boolean           ? Code::Bool
                    : type >= DType::c64             ? Code::Complex
                    : type >= DType::f16             ? Code::Float
                    : name_of(type).starts_with('u') ? Code::UInt
                                                     : Code::Int;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

DType type_of(nb::dlpack::dtype given) {
  for (int index = 0; index <= static_cast<int>(DType::boolean); ++index) {
    if (const auto type = static_cast<DType>(index); type != DType::opaque && dlpack_type_of(type) == given)
      return type;
  }
  throw TypeError(
      fmt::format("there are no arrays of DLPack's type {} with {} bits{}", given.code, given.bits,
                  given.code == static_cast<int>(Code::Bfloat) ? ", bfloat16: convert it first" : ""));
}

// The same owner, among `live_exchanges` while it lasts.
std::shared_ptr<void> counted(std::shared_ptr<void> owner) {
  ++live_exchanges;
  void* const held = owner.get();
  return {held, [owner = std::move(owner)](void*) mutable {
            owner.reset();
            --live_exchanges;
          }};
}

// `cuda` is the device that the tensor is on, unless that is the host.
Expression imported(const nb::ndarray<nb::ro>& tensor, bool writable, const std::optional<Device>& cuda) {
  const DType type = type_of(tensor.dtype());
  const auto bytes = static_cast<std::int64_t>(size_of(type));
  View view{{},
            Shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim()),
            {tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim()}};
  if (tensor.size() == 0) return AnyArray(type, view.shape);
  std::int64_t last = 0;
  for (std::size_t axis = 0; axis < tensor.ndim(); ++axis)
    (view.strides[axis] < 0 ? view.offset : last) +=
        std::abs(view.strides[axis]) * (tensor.shape_ptr()[axis] - 1);
  // Kernels expect an aligned buffer. CUDA's allocations are, so the bytes before a slice exist.
  auto* const first = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
  const auto lowest = reinterpret_cast<std::intptr_t>(first) - view.offset * bytes;
  if (lowest % (cuda ? bytes : type >= DType::c64 && type <= DType::c128 ? bytes / 2 : bytes) != 0)
    throw InputError(fmt::format("elements of {} are not aligned: copy them first", name_of(type)));
  if (cuda) view.offset += lowest % static_cast<std::int64_t>(cuda->info().alignment_bytes) / bytes;
  const SharedMemory memory{cuda, first - view.offset * bytes,
                            static_cast<std::size_t>((view.offset + last + 1) * bytes), writable,
                            counted(std::make_shared<nb::ndarray<nb::ro>>(tensor))};
  view.array = without_gil([&] { return import_memory(memory, type); });
  return Expression(view);
}

// An array over the memory of a numpy array or a DLPack capsule.
nb::object import_array(nb::handle source, nb::handle device) {
  nb::ndarray<> to_write;
  nb::ndarray<nb::ro> tensor;
  const bool writable = nb::try_cast(source, to_write, false);
  if (writable) tensor = nb::ndarray<nb::ro>(to_write);
  if (!writable && !nb::try_cast(source, tensor, false))
    throw nb::buffer_error("__dlpack__ did not give an unused DLPack capsule");
  const std::optional<DeviceObject> on =
      device.is_none() ? std::nullopt : std::optional(DeviceObject(device));
  const int place = tensor.device_type();
  if (place == nb::device::cpu::value || place == nb::device::cuda_host::value)
    return ArrayState(imported(tensor, writable, {}), on, Owner::host_library).to_python();
  if (!on || (*on)->info().id != fmt::format("cuda:{}", tensor.device_id()) ||
      (place != nb::device::cuda::value && place != nb::device::cuda_managed::value))
    throw nb::buffer_error("the DLPack capsule is not on the device that __dlpack_device__ named");
  return ArrayState(imported(tensor, writable, **on), on, Owner::cuda_library).to_python();
}

// An object with __dlpack__, over the array's memory on the host or on the CUDA device of that number.
nb::object export_array(const ArrayState& array, std::optional<int> cuda,
                        std::optional<std::uintptr_t> stream) {
  Operands operands;
  const View view = operands.stored(array, Access::inout).view().value();
  const Device device = *operands.device();
  if (!cuda) wait_for(device);
  const SharedMemory memory = without_gil([&] {
    SharedMemory shared = export_memory(view.array, cuda ? std::optional(device) : std::nullopt);
    if (stream) join_stream(device, reinterpret_cast<void*>(*stream));
    shared.owner = counted(std::move(shared.owner));
    return shared;
  });
  const nb::capsule owner(new auto(memory.owner), [](void* held) noexcept {
    release_without_gil(
        std::move(*std::unique_ptr<std::shared_ptr<void>>(static_cast<std::shared_ptr<void>*>(held))));
  });
  bool writable = memory.writable;
  std::vector<std::int64_t> strides = view.strides;
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    writable &= view.shape[axis] <= 1 || strides[axis] != 0 || array.size() == 0;
    // The library gives these axes a stride of 0, by which consumers would not see that it is dense.
    if (view.shape[axis] <= 1 || array.size() == 0)
      strides[axis] = axis + 1 == strides.size()
                          ? 1
                          : strides[axis + 1] * static_cast<std::int64_t>(view.shape[axis + 1]);
  }
  const auto tensor = [&]<class Tensor>(Tensor) {
    return Tensor(memory.address == nullptr ? nullptr : memory.address + view.offset * size_of(array.dtype()),
                  view.shape.size(), view.shape.data(), owner, strides.data(), dlpack_type_of(array.dtype()),
                  cuda ? nb::device::cuda::value : nb::device::cpu::value, cuda.value_or(0))
        .cast(nb::rv_policy::reference);
  };
  if (writable) return tensor(nb::ndarray<nb::array_api>());
  return tensor(nb::ndarray<nb::array_api, nb::ro>());
}

// A dense operand goes straight to the device, and leaves no copy on the host.
nb::object upload(nb::handle device, const ArrayState& source) {
  Operands operands(device, Operands::Arrays::may_be_anywhere);
  const Expression view = operands.stored(source);
  const std::optional<AnyArray> dense = dense_array_of(view);
  if (!dense) return operands.evaluated(view);
  return operands.result_of([&](const Device& to) {
    const AnyArray copy = AnyArray::uninitialized(view.dtype(), view.shape());
    const HostView<const std::byte> bytes = dense->read_bytes();
    to.upload(copy, {bytes.data(), bytes.size()});
    return copy;
  });
}

void download(const ArrayState& source, const nb::ndarray<nb::c_contig, nb::device::cpu>& to) {
  Operands operands;
  const Expression view = operands.stored(source);
  wait_for(*operands.device());
  operands.run([&](const Device& device) {
    const std::optional<AnyArray> dense = dense_array_of(view);
    (dense ? *dense : evaluate(device, view)).copy_to({static_cast<std::byte*>(to.data()), to.nbytes()});
  });
}

}  // namespace

void bind_exchange(nb::module_& core) {
  core.def("import_array", import_array);
  core.def("export_array", export_array);
  core.def("upload", upload);
  core.def("download", download);
  core.def("strides", [](const ArrayState& array) { return array.stored().view().value().strides; });
}

}  // namespace polykern::python
