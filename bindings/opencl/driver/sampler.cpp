#include "sampler.hpp"

#include "answer.hpp"

namespace polykern::icd {

// The library lists its addressing modes in OpenCL's order.
Sampler::Sampler(std::shared_ptr<Context> owner, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
                 std::vector<cl_sampler_properties> list)
    : context(std::move(owner)),
      property_list(std::move(list)),
      modes{static_cast<pk::Sampler::Addressing>(addressing - CL_ADDRESS_NONE), filter == CL_FILTER_LINEAR,
            normalized == CL_TRUE} {
  require(normalized <= CL_TRUE && addressing >= CL_ADDRESS_NONE &&
              addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE);
}

cl_sampler api::clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                cl_filter_mode filter) {
  return std::make_shared<Sampler>(Context::find(context), normalized, addressing, filter)->publish();
}

cl_sampler api::clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* list) {
  const auto context = Context::find(handle);
  const Properties<cl_sampler_properties> given(
      list, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
      CL_INVALID_VALUE);
  return std::make_shared<Sampler>(context, given.find(CL_SAMPLER_NORMALIZED_COORDS).value_or(CL_TRUE),
                                   given.find(CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP),
                                   given.find(CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST),
                                   given.words())
      ->publish();
}

void api::clRetainSampler(cl_sampler sampler) { Sampler::retain(sampler); }
void api::clReleaseSampler(cl_sampler sampler) { Sampler::release(sampler); }

void api::clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, std::size_t room, void* value,
                           std::size_t* size) {
  const auto sampler = Sampler::find(handle);
  const pk::Sampler& modes = sampler->modes;
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_SAMPLER_REFERENCE_COUNT:   return answer.as<cl_uint>(sampler->reference_count());
    case CL_SAMPLER_CONTEXT:           return answer.as<cl_context>(sampler->context->handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return answer.flag(modes.normalized_coordinates);
    case CL_SAMPLER_ADDRESSING_MODE:   return answer.as<cl_addressing_mode>(CL_ADDRESS_NONE + static_cast<cl_uint>(modes.addressing));
    case CL_SAMPLER_FILTER_MODE:       return answer.as<cl_filter_mode>(modes.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    case CL_SAMPLER_PROPERTIES:        return answer.list(sampler->property_list);
    default:                           throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
