#pragma once

#include <array>

namespace polykern::services {

/// How a KernelJob spells a sampler's addressing modes, in the order of OpenCL and of Sampler::Addressing.
inline constexpr std::array kAddressingWords{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};

}  // namespace polykern::services
