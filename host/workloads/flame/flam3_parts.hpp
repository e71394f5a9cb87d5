#pragma once

#include <polykern/results.hpp>

#include "host/workloads/flame/genome.hpp"
#include "host/workloads/flame/xml.hpp"

// The parts of a <flame>.
namespace polykern::workloads::flame {

/// Sets the genome's transforms from <xform>, <finalxform> and <symmetry>.
void read_transforms(const Document& document, pugi::xml_node flame, Genome& genome);

/// From <palette>, <colors> or <color>; none if it has no such element.
std::vector<drawing::Colour> own_palette(const Document& document, pugi::xml_node flame);
/// The palette that the flame names by its number in flam3's own file, with its `hue` applied; none if it
/// names none.
std::vector<drawing::Colour> numbered_palette(const Document& document, pugi::xml_node flame,
                                              const Monitor& monitor);

}  // namespace polykern::workloads::flame
