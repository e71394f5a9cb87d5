#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <polykern/dtype.hpp>
#include <polykern/error.hpp>
#include <ranges>
#include <span>
#include <vector>

namespace polykern {

class Device;
class Expression;
struct Index;
/// Nothing in this namespace is public.
namespace core {
class Storage;
struct Internals;
}  // namespace core

/// Extents, slowest first, as in numpy. An empty shape is a single element.
using Shape = std::vector<std::size_t>;

constexpr std::size_t ceil_div(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// "1.5 GiB".
POLYKERN_API std::string describe_bytes(std::size_t bytes);

/// An array's elements in host memory. While it lives, the storage stays alive and a conflicting launch
/// throws.
template <class T>
class HostView {
 public:
  HostView() = default;

  T* data() const { return elements_.data(); }
  std::size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return elements_[index]; }

  HostView subview(std::size_t first, std::size_t count) const {
    return {guard_, elements_.subspan(first, count)};
  }
  /// The same memory as elements of another type.
  template <class U>
  HostView<U> as() const {
    return {guard_, {reinterpret_cast<U*>(data()), size() * sizeof(T) / sizeof(U)}};
  }

 private:
  template <class U>
  friend class HostView;
  friend struct core::Internals;
  HostView(std::shared_ptr<void> guard, std::span<T> elements)
      : guard_(std::move(guard)), elements_(elements) {}

  std::shared_ptr<void> guard_;
  std::span<T> elements_;
};

template <class T>
class Array;

/// A shared handle to a dense row-major array whose element type is known at run time.
///
/// It belongs to no device: data moves when a reader needs it. Copying the handle shares the elements.
class POLYKERN_API AnyArray {
 public:
  /// An f32 array of shape (0,).
  AnyArray();
  /// An array of zeros. No memory is taken until it is first used.
  AnyArray(DType type, Shape shape);
  /// As the constructor, but a device does not spend time on clearing it.
  static AnyArray uninitialized(DType type, Shape shape);
  /// As Array::borrow, for a type that is known at run time.
  static AnyArray borrow(DType type, Shape shape, std::span<std::byte> memory) {
    return {type, size_of(type), std::move(shape), memory, true};
  }

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  /// The number of elements.
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * element_bytes_; }

  /// Waits for the last writer, and brings the elements to the host if they are not there.
  HostView<const std::byte> read_bytes() const;
  /// As `read_bytes`, and marks every device's copy out of date.
  HostView<std::byte> write_bytes() const;
  /// Waits for the last writer, and copies the elements from wherever they are. `to` must have their size.
  void copy_to(std::span<std::byte> to) const;
  /// Moves the elements to a device now, rather than at their first use there.
  void prefetch(const Device& device) const;

  /// A new array with the same elements.
  AnyArray clone() const;
  /// The same elements, shared, under another shape of equal size.
  AnyArray reshaped(Shape shape) const;
  /// The bytes from `first_byte` on, shared, under any type and shape that fit. Slices of one array move
  /// together. One that a kernel takes must start at a multiple of the device's `alignment_bytes`.
  AnyArray slice(std::size_t first_byte, DType type, Shape shape) const;
  /// This array if it has that type already, else a converted copy. Refuses to drop a fraction, an imaginary
  /// part or an integer's high bits. Reals round as in IEEE 754, to infinity if they are too large.
  AnyArray converted(DType type) const;
  /// The same array with its type known at compile time. Throws InputError if T is not its type.
  template <class T>
  Array<T> as() const;

  /// Views, as those of an Expression. They are templates so that only their callers need expression.hpp.
  template <class E = Expression>
  E t() const {
    return E(*this).t();
  }
  template <class E = Expression>
  E operator[](const Index& first) const {
    return E(*this)[first];
  }
  template <class E = Expression>
  E operator()(const Index& first, const Index& second) const {
    return E(*this)(first, second);
  }
  template <class E = Expression>
  E operator()(const Index& first, const Index& second, const Index& third) const {
    return E(*this)(first, second, third);
  }

 private:
  template <class T>
  friend class Array;
  friend struct core::Internals;
  AnyArray(DType type, std::size_t element_bytes, Shape shape);
  AnyArray(DType type, std::size_t element_bytes, Shape shape, std::span<std::byte> borrowed, bool writable);
  AnyArray(const AnyArray& like, std::size_t size)
      : dtype_(like.dtype_), element_bytes_(like.element_bytes_), size_(size), storage_(like.storage_) {}
  void require_type(DType type, std::size_t element_bytes) const;
  void require_size(std::size_t count) const;

  DType dtype_;
  std::size_t element_bytes_;
  Shape shape_;
  std::size_t size_;
  std::shared_ptr<core::Storage> storage_;
  std::size_t first_byte_ = 0;  // in the storage
};

/// An array of any trivially copyable T.
template <class T>
class Array : public AnyArray {
  static_assert(std::is_trivially_copyable_v<T>, "elements are moved between devices as bytes");

 public:
  Array() : Array(Shape{0}) {}
  /// An array of zeros.
  explicit Array(Shape shape) : AnyArray(dtype_of<T>, sizeof(T), std::move(shape)) {}
  explicit Array(std::initializer_list<std::size_t> shape) : Array(Shape(shape)) {}

  static Array copy_of(std::span<const T> values) { return copy_of(values, {values.size()}); }
  static Array copy_of(std::span<const T> values, Shape shape) {
    Array array(std::move(shape));
    array.require_size(values.size());
    std::ranges::copy(values, array.write().begin());
    return array;
  }

  /// Uses the caller's memory, which must outlive every handle, as the host copy. Results reach it on
  /// `read()`, or when the last handle dies; change it only under `write()`. Const memory is input only.
  template <std::ranges::contiguous_range Values>
    requires std::ranges::borrowed_range<Values>
  static Array borrow(Values&& values, Shape shape) {
    constexpr bool writable =
        !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Values>>>;
    const std::span<const T> elements(values);
    return Array(std::move(shape), std::span(const_cast<T*>(elements.data()), elements.size()), writable);
  }
  template <std::ranges::contiguous_range Values>
    requires std::ranges::borrowed_range<Values>
  static Array borrow(Values&& values) {
    return borrow(values, {std::ranges::size(values)});
  }

  HostView<const T> read() const { return read_bytes().template as<const T>(); }
  HostView<T> write() const { return write_bytes().template as<T>(); }
  Array clone() const { return Array(AnyArray::clone()); }
  Array reshaped(Shape shape) const { return Array(AnyArray::reshaped(std::move(shape))); }

  /// As AnyArray's, which would take an Array<bool> for u8.
  template <class E = Expression>
  E t() const {
    return E(*this).t();
  }
  template <class E = Expression>
  E operator[](const Index& first) const {
    return E(*this)[first];
  }
  template <class E = Expression>
  E operator()(const Index& first, const Index& second) const {
    return E(*this)(first, second);
  }
  template <class E = Expression>
  E operator()(const Index& first, const Index& second, const Index& third) const {
    return E(*this)(first, second, third);
  }

 private:
  friend class AnyArray;
  explicit Array(AnyArray array) : AnyArray(std::move(array)) { require_type(dtype_of<T>, sizeof(T)); }
  Array(Shape shape, std::span<T> borrowed, bool writable)
      : AnyArray(dtype_of<T>, sizeof(T), std::move(shape), std::as_writable_bytes(borrowed), writable) {}
};

template <class T>
Array<T> AnyArray::as() const {
  return Array<T>(*this);
}

}  // namespace polykern
