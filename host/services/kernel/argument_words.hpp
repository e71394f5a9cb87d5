#pragma once

#include <array>

namespace polykern::services {

/// How a KernelJob spells a sampler's addressing modes, in the order of OpenCL and of Sampler::Addressing.
inline constexpr std::array kAddressingWords{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
/// Likewise for ImageFormat::Packing, after `none`.
inline constexpr std::array kPackingWords{"rgb565", "rgb555", "rgb101010"};

}  // namespace polykern::services
