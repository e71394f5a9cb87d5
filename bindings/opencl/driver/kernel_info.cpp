#include <fmt/format.h>

#include <cctype>

#include "answer.hpp"
#include "kernel.hpp"

namespace polykern::icd {
namespace {

/// A parameter's type as clGetKernelArgInfo gives it: "uint*" and its qualifiers, for "global const unsigned
/// *".
struct TypeName {
  explicit TypeName(const Parameter& parameter) {
    constexpr std::array kOtherQualifiers{"global",    "local",      "constant",   "private",
                                          "read_only", "write_only", "read_write", "signed"};
    // A pointer to arrays, "float(*)[4]", keeps its declarator.
    const std::size_t bracket = parameter.type.find("(*");
    const bool points_to_array = bracket != std::string::npos;
    const std::string type = points_to_array ? parameter.type.substr(0, bracket) + '*' : parameter.type;
    std::string declarator =
        points_to_array ? "(*" + parameter.type.substr(parameter.type.find(')', bracket)) : "*";
    std::erase(declarator, ' ');
    const bool is_pointer = parameter.kind <= Parameter::Kind::local;
    const std::size_t star = type.find_first_of("*[");
    std::vector<std::string> words;
    for (std::size_t start = 0, end = 0; start < type.size(); start = end + 1) {
      end = std::min(type.find_first_of(" *[", start), type.size());
      std::string word = type.substr(start, end - start);
      const std::string bare = word.substr(word.starts_with("__") ? 2 : 0);
      if (bare == "const" || bare == "volatile") {
        if (is_pointer && start < star)
          qualifiers |= bare == "const" ? CL_KERNEL_ARG_TYPE_CONST : CL_KERNEL_ARG_TYPE_VOLATILE;
      } else if (bare.starts_with("restrict") && start > star) {
        qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
      } else if (start < star && !word.empty() && !bare.starts_with("attribute__") &&
                 std::ranges::count(kOtherQualifiers, bare) == 0) {
        words.push_back(std::move(word));
      }
    }
    if (parameter.points_to_const) qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
    const bool is_unsigned = std::erase(words, "unsigned") != 0;
    if (words.size() > 1) std::erase(words, "int");  // as in "long int"
    name = fmt::format("{}{}{}", is_unsigned ? "u" : "",
                       words.empty() ? "int" : fmt::to_string(fmt::join(words, " ")),
                       star < type.size() ? declarator : "");
  }

  std::string name;
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

cl_kernel_arg_address_qualifier address_space_of(const Parameter& parameter) {
  switch (parameter.kind) {
      // clang-format off
    case Parameter::Kind::global_buffer:
    case Parameter::Kind::image:           return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case Parameter::Kind::constant_buffer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case Parameter::Kind::local:           return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:                               return CL_KERNEL_ARG_ADDRESS_PRIVATE;
      // clang-format on
  }
}

cl_kernel_arg_access_qualifier access_of(const Parameter& parameter) {
  if (parameter.kind != Parameter::Kind::image) return CL_KERNEL_ARG_ACCESS_NONE;
  if (parameter.access == Access::inout) return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  return parameter.access == Access::in ? CL_KERNEL_ARG_ACCESS_READ_ONLY : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

// With spaces only between words, as in "vec_type_hint(unsigned int)".
std::string compacted(std::string_view text) {
  const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::string result;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != ' ' || (!result.empty() && is_in_word(result.back()) && index + 1 < text.size() &&
                               is_in_word(text[index + 1])))
      result += text[index];
  }
  return result;
}

std::string attributes_of(const Kernel& kernel) {
  std::vector<std::string> attributes = kernel.declaration().attributes;
  for (std::string& attribute : attributes) attribute = compacted(attribute);
  return fmt::to_string(fmt::join(attributes, " "));
}

}  // namespace

void api::clGetKernelInfo(cl_kernel handle, cl_kernel_info name, std::size_t room, void* value,
                          std::size_t* size) {
  const auto kernel = Kernel::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_KERNEL_FUNCTION_NAME:   return answer.text(kernel->name);
    case CL_KERNEL_NUM_ARGS:        return answer.as<cl_uint>(kernel->declaration().parameters.size());
    case CL_KERNEL_REFERENCE_COUNT: return answer.as<cl_uint>(kernel->reference_count());
    case CL_KERNEL_CONTEXT:         return answer.as<cl_context>(kernel->program->context->handle());
    case CL_KERNEL_PROGRAM:         return answer.as<cl_program>(kernel->program->handle());
    case CL_KERNEL_ATTRIBUTES:      return answer.text(attributes_of(*kernel));
    default:                        throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, std::size_t room,
                             void* value, std::size_t* size) {
  const auto kernel = Kernel::find(handle);
  const Parameter& parameter = kernel->parameter(index);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_KERNEL_ARG_NAME:              return answer.text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME:         return answer.text(TypeName(parameter).name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:    return answer.as<cl_kernel_arg_type_qualifier>(TypeName(parameter).qualifiers);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return answer.as<cl_kernel_arg_address_qualifier>(address_space_of(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:  return answer.as<cl_kernel_arg_access_qualifier>(access_of(parameter));
    default:                              throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device_handle,
                                   cl_kernel_work_group_info name, std::size_t room, void* value,
                                   std::size_t* size) {
  const auto kernel = Kernel::find(handle);
  const Device& device = kernel->device_for_query(device_handle);
  const KernelInfo& built = kernel->on(device)->info();
  const Extents& required = kernel->declaration().required_group;
  const std::scoped_lock lock(kernel->mutex);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_KERNEL_WORK_GROUP_SIZE:         return answer.as<std::size_t>(built.max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer.list(required.rank() != 0 ? Box{required[0], required[1], required[2]} : Box{});
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.as<std::size_t>(device.info.warp_width);
    case CL_KERNEL_LOCAL_MEM_SIZE:          return answer.as<cl_ulong>(kernel->local_bytes_on(device));
    case CL_KERNEL_PRIVATE_MEM_SIZE:        return answer.as<cl_ulong>(built.private_memory_bytes);
    default:                                throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device_handle, cl_kernel_sub_group_info name,
                                  std::size_t input_size, const void* input, std::size_t room, void* value,
                                  std::size_t* size) {
  const auto kernel = Kernel::find(handle);
  const Device& device = kernel->device_for_query(device_handle);
  const std::size_t width = device.info.warp_width;
  const std::size_t largest_group = kernel->on(device)->info().max_group_size;
  const auto product_of_input = [&](std::size_t most_sizes) {
    const std::size_t count = input_size / sizeof(std::size_t);
    require(input != nullptr && input_size % sizeof(std::size_t) == 0 && count >= 1 && count <= most_sizes,
            CL_INVALID_VALUE);
    std::size_t product = 1;
    for (const std::size_t factor : std::span(static_cast<const std::size_t*>(input), count))
      product *= factor;
    return product;
  };
  const Answer answer{room, value, size};
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      product_of_input(3);
      return answer.as<std::size_t>(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return answer.as<std::size_t>(ceil_div(product_of_input(3), width));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const std::size_t count = product_of_input(1);
      const Box sizes = count != 0 && count <= largest_group / width ? Box{count * width, 1, 1} : Box{};
      const std::size_t axes =
          value == nullptr ? 3 : std::clamp<std::size_t>(room / sizeof(std::size_t), 1, 3);
      return answer.list(std::span(sizes).first(axes));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return answer.as<std::size_t>(ceil_div(largest_group, width));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return answer.as<std::size_t>(0);
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace polykern::icd
