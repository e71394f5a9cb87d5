#pragma once

#include "context.hpp"

namespace polykern::icd {

class Sampler : public Object<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
 public:
  Sampler(std::shared_ptr<Context> owner, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
          std::vector<cl_sampler_properties> list = {});

  const std::shared_ptr<Context> context;
  const std::vector<cl_sampler_properties> property_list;
  pk::Sampler modes;
};

}  // namespace polykern::icd
