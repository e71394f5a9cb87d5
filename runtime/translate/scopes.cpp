#include "runtime/translate/scopes.hpp"

#include "runtime/core/text.hpp"
#include "runtime/translate/constants.hpp"

namespace polykern::translate {
namespace {

constexpr std::pair<std::string_view, DType> kScalarAliases[] = {
    {"ptrdiff_t intptr_t atomic_long atomic_ptrdiff_t atomic_intptr_t", DType::i64},
    {"size_t uintptr_t atomic_ulong atomic_size_t atomic_uintptr_t", DType::u64},
    {"event_t atomic_int atomic_flag memory_order memory_scope", DType::i32},
    {"cl_mem_fence_flags atomic_uint", DType::u32},
    {"atomic_float", DType::f32},
    {"atomic_double", DType::f64}};

constexpr std::string_view kImageTypes[] = {
    "image1d_t",       "image1d_array_t", "image1d_buffer_t",      "image2d_t",
    "image2d_array_t", "image2d_depth_t", "image2d_array_depth_t", "image3d_t"};

constexpr std::string_view kRefusedTypes[] = {"reserve_id_t",
                                              "queue_t",
                                              "ndrange_t",
                                              "clk_event_t",
                                              "kernel_enqueue_flags_t",
                                              "clk_profiling_info",
                                              "image2d_msaa_t",
                                              "image2d_array_msaa_t",
                                              "image2d_msaa_depth_t",
                                              "image2d_array_msaa_depth_t"};

// The prelude knows the same values.
constexpr std::pair<std::string_view, int> kEnumerators[] = {
    {"memory_order_relaxed", 0},     {"memory_order_acquire", 2},  {"memory_order_release", 3},
    {"memory_order_acq_rel", 4},     {"memory_order_seq_cst", 5},  {"memory_scope_work_item", 0},
    {"memory_scope_work_group", 1},  {"memory_scope_device", 2},   {"memory_scope_all_svm_devices", 3},
    {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4}};

}  // namespace

Scopes::Scopes() : open_(1) {
  const auto add_type = [&](std::string_view name, const Type& type) {
    add(std::string(name), {Symbol::Kind::type, {type, {}}});
  };
  for (const std::string& element :
       core::words("char uchar short ushort int uint long ulong half float double")) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"})
      add_type(element + lanes, number_type_named(element + lanes).value());
  }
  for (const auto& [names, element] : kScalarAliases) {
    for (const std::string& name : core::words(names)) add_type(name, number_type(element));
  }
  add_type("bool", bool_type());
  add_type("sampler_t", sampler_type());
  for (const std::string_view name : kImageTypes)
    add_type(name, {.kind = Type::Kind::image, .image = source::image_format_of(name).value(), .name = name});
  for (const std::string_view name : kRefusedTypes)
    add_type(name, {.kind = Type::Kind::refused, .name = name});
  for (const auto& [name, value] : kEnumerators)
    add(std::string(name), {Symbol::Kind::value, int_constant(value)});
  add("false", {Symbol::Kind::value, constant_of(bool_type(), std::int64_t{0})});
  add("true", {Symbol::Kind::value, constant_of(bool_type(), std::int64_t{1})});
  open_.emplace_back();
}

Symbol* Scopes::find(const std::string& name, Where where) {
  const std::size_t first = where == Where::file ? 1 : open_.size() - 1;
  for (std::size_t depth = first + 1; depth-- > (where == Where::anywhere ? 0 : first);) {
    if (const auto found = open_[depth].find(name); found != open_[depth].end()) return &found->second;
  }
  return nullptr;
}

Symbol& Scopes::add(const std::string& name, Symbol symbol, Where where) {
  return (where == Where::file ? open_[1] : open_.back())
      .insert_or_assign(name, std::move(symbol))
      .first->second;
}

}  // namespace polykern::translate
