#include "host/files/settings.hpp"
#include "host/workloads/builtin.hpp"
#include "host/workloads/draw.hpp"
#include "host/workloads/solid/solid.hpp"

namespace polykern::workloads::solid {
namespace {

Case make_case(const Settings& settings) {
  const std::string shape = shape_names()[settings.choice("shape", shape_names())];
  const drawing::Drawing image = drawing_of({{"name", shape}, {"size", settings.text("size")}});
  constexpr double kSerialSecondsPerPixel = 4e-6;
  return drawing::case_of(image, {{"shape", shape}, drawing::size_field(image)}, {shape, "f32"},
                          kSerialSecondsPerPixel * image.width * image.height);
}

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("shape", shape_names());
  const double side = draw.for_gpu ? 4096 : 1024;
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}},
                             draw.for_gpu ? PairedDraw::Limits{5e5, 1e7} : PairedDraw::Limits{2e4, 5e5},
                             [](auto extents) { return extents[0] * extents[1]; });
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  all.push_back({"solid",
                 builtin_routine("solid"),
                 {case_choice("shape", shape_names())},
                 "320x180",
                 "1920x1080",
                 make_case,
                 {},
                 draw_case});
}

}  // namespace polykern::workloads::solid
