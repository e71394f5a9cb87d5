#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include <polykern/runtime.hpp>
#include <string>
#include <tuple>

// The OpenCL API as this driver implements it: a function returns its object or nothing, and throws its
// error. dispatch.cpp turns each into the C function.
namespace polykern::icd {

namespace pk = polykern;

struct Failure {
  cl_int code;
  std::string reason{};    ///< What the code alone would not tell.
  void* result = nullptr;  ///< For clLinkProgram, which returns a program with its error.
};

/// A rule of the specification, and the error for breaking it.
inline void require(bool holds, cl_int code) {
  if (!holds) throw Failure{code};
}

/// The exception that is being handled, as OpenCL knows it.
Failure current_failure() noexcept;
/// Says once, on standard error, why something failed that the program did nothing to deserve.
void complain(const std::string& reason);

const cl_icd_dispatch& dispatch_table();

template <class Function>
struct Implementation;

template <class... Parameters>
struct Implementation<cl_int CL_API_CALL(Parameters...)> {
  using Type = void(Parameters...);
};

/// Without the last parameter, `errcode_ret`.
template <class Result, class... Parameters>
struct Implementation<Result * CL_API_CALL(Parameters...)> {
  template <std::size_t... kIndices>
  static auto leading(std::index_sequence<kIndices...>)
      -> Result* (*)(std::tuple_element_t<kIndices, std::tuple<Parameters...>>...);
  using Type =
      std::remove_pointer_t<decltype(leading(std::make_index_sequence<sizeof...(Parameters) - 1>()))>;
};

namespace api {
#define POLYKERN_CL(name) Implementation<decltype(::name)>::Type name;
#define POLYKERN_CL_ABSENT(name)
#include "functions.inc"
#undef POLYKERN_CL
#undef POLYKERN_CL_ABSENT
}  // namespace api

}  // namespace polykern::icd
