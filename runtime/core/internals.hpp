#pragma once

#include <polykern/device.hpp>

namespace polykern::core {

/// Access to the private state of the public handles.
struct Internals {
  static const std::shared_ptr<DeviceState>& state(const Device& device) { return device.state_; }
  static const std::shared_ptr<KernelState>& state(const Kernel& kernel) { return kernel.state_; }
  static const std::shared_ptr<ProgramState>& state(const Program& program) { return program.state_; }
  static Storage& storage(const AnyArray& array) { return *array.storage_; }
  static std::size_t first_byte(const AnyArray& array) { return array.first_byte_; }
  /// False for a slice that leaves some of its storage out.
  static bool is_whole(const AnyArray& array);
  /// All of its storage, as elements of its type. It has a size but no shape, so copying it allocates
  /// nothing.
  static AnyArray whole(const AnyArray& array);
  /// What an access to the array means for its storage: writing a slice must keep the rest.
  static Access storage_access(const AnyArray& array, Access access);
  static HostView<std::byte> view(const AnyArray& array, Access access);
  /// Whether they share bytes, of one storage or of borrowed or shared memory.
  static bool overlap(const AnyArray& first, const AnyArray& second);
  static const std::shared_ptr<Signal>& signal(const Event& event) { return event.signal_; }
  static std::uint64_t ticket(const Event& event) { return event.ticket_; }

  static ArgumentKind kind(const Argument& argument) { return argument.kind_; }
  static bool is_array(const Argument& argument) { return argument.kind_ == ArgumentKind::buffer; }
  static std::span<const std::byte> value(const Argument& argument) {
    return std::as_bytes(std::span(argument.value_));
  }
  static std::size_t local_bytes(const Argument& argument) { return argument.local_bytes_; }
  static const std::optional<ImageFormat>& image_format(const Argument& argument) {
    return argument.image_format_;
  }

  static Device device(std::shared_ptr<DeviceState> state) { return Device(std::move(state)); }
  static Kernel kernel(std::shared_ptr<KernelState> state) { return Kernel(std::move(state)); }
  static Program program(std::shared_ptr<ProgramState> state) { return Program(std::move(state)); }
  static Event event(std::shared_ptr<DeviceState> device, std::uint64_t ticket,
                     std::shared_ptr<Signal> signal) {
    Event event;
    event.device_ = std::move(device);
    event.ticket_ = ticket;
    event.signal_ = std::move(signal);
    return event;
  }

  /// An array of the same element type as `like`, over memory that outlives it.
  static AnyArray borrow_like(const AnyArray& like, Shape shape, std::span<const std::byte> memory,
                              bool writable) {
    return {like.dtype_,
            like.element_bytes_,
            std::move(shape),
            {const_cast<std::byte*>(memory.data()), memory.size()},
            writable};
  }
  /// A vector of as many whole elements as the storage holds.
  static AnyArray vector_in(std::shared_ptr<Storage> storage, DType type);
  template <class T>
  static HostView<T> host_view(std::shared_ptr<void> guard, std::span<T> elements) {
    return {std::move(guard), elements};
  }
  static AnyArray zeros_like(const AnyArray& like, Shape shape) {
    return {like.dtype_, like.element_bytes_, std::move(shape)};
  }
  static std::size_t element_bytes(const AnyArray& array) { return array.element_bytes_; }
};

}  // namespace polykern::core
