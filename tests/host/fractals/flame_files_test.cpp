#include <polykern/polykern.hpp>
#include <regex>

#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/flame/plan.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

AnyArray flame_picture(const std::string& xml, const std::string& more = "") {
  const TemporaryFolder folder;
  Settings settings = settings_from("name=flame quality=3 " + more);
  settings.set("file", {folder.write("a.flame", xml)});
  return fractal_picture(guarded_runtime().device("serial"), settings);
}

TEST_CASE("a flame is read as people save it") {
  const std::string clean = flame_xml(R"(swirl="0.8")");
  const AnyArray expected = flame_picture(clean);
  std::string wide = "\xff\xfe";
  for (const char letter : clean) wide += {letter, '\0'};
  const std::string files[] = {
      "\xef\xbb\xbf<?xml version=\"1.0\"?>\r\n<flames name=\"caf\xe9\">" +
          std::regex_replace(clean, std::regex("\n"), "\r\n") + "</flames>",
      wide, clean + flame_xml(R"(disc="1")"),
      flame_xml(
          R"(swirl=" 8e-1" animate="1" name="arm" var_color="1" crop="0" crop_left="-1" julian_power="3" chaos="1 1 1 ")",
          R"(version="Apophysis 7x" plugins="" temporal_samples="1000" cam_dof="0")",
          "<!-- mine --><edit><edit nick=\"x\"/></edit>"),
      flame_xml(R"(var="0 0 0 0.8")")};
  for (const std::string& file : files)
    CHECK_MESSAGE(same_bytes(flame_picture(file), expected), file.substr(0, 400));

  const std::string several = "<flames>" + flame_xml(R"(disc="1" unheard="1")") +
                              flame_xml(R"(swirl="0.8")", R"(name="R &amp; D")") + "</flames>";
  CHECK(same_bytes(flame_picture(several, "flame=1"), expected));
  check_refuses<InputError>([&] { flame_picture(several, "flame=2"); }, {"0 to 1", "R & D"});
}

TEST_CASE("a flame's palette may take any of its forms") {
  const auto palette_of = [](const std::string& elements) {
    return workloads::flame::parse_genome(R"(<flame><xform weight="1" linear="1"/>)" + elements + "</flame>")
        .palette;
  };
  std::string colours;
  for (int index = 0; index < 256; ++index)
    colours += fmt::format(R"(<color index="{}" rgb="{}"/>)", index, index < 128 ? "16 32 48" : "255.0 0 1");
  CHECK(palette_of(colours)[127] == workloads::drawing::Colour{16, 32, 48});
  CHECK(palette_of("<palette count=\"2\" format=\"RGB\">\n 102030\n FF0001\n</palette>") ==
        palette_of(colours));
  CHECK(palette_of(R"(<palette count="2" format="RGBA">102030FF FF0001FF</palette>)") == palette_of(colours));
  CHECK(palette_of(R"(<colors count="2" data="00102030 00ff0001"/>)") == palette_of(colours));
}

TEST_CASE("only the variations that a flame uses are compiled") {
  using Kernels = workloads::flame::Kernels;
  const workloads::flame::Plan plan(workloads::flame::parse_genome(flame_xml(R"(swirl="0.8" disc="0")")),
                                    DType::u8);
  CHECK(plan.used_variations == (1U << Kernels::kVariation_linear | 1U << Kernels::kVariation_swirl));
}

TEST_CASE("a damaged flame names its line, and an unknown variation its name") {
  const std::string clean = flame_xml(R"(swirl="0.8")");
  const std::string cases[][3] = {
      {flame_xml("\n\nsuper_shape_m=\"3\" super_shape=\"1\""), "a.flame:6", "\"super_shape\""},
      {flame_xml(R"(blur="1" pre_blur="1")"), "a.flame:4", "\"pre_blur\""},
      {flame_xml(R"(blur="1" blur_circle="1")"), "a.flame:4", "\"blur_circle\""},
      {flame_xml(R"(wedge="0,5")"), "a.flame:4", "\"wedge\""},
      {flame_xml(R"(swirl="0,8")"), "a.flame:4", "0,8"},
      {flame_xml(R"(swirl="nan")"), "a.flame:4", "swirl"},
      {flame_xml(R"(swirl="1" post="1 0 0")"), "a.flame:4", "6 numbers"},
      {flame_xml(R"(swirl="1" swirl="2")"), "a.flame:4", "twice"},
      {flame_xml(R"(swirl=1)"), "a.flame:4", "damaged"},
      {clean.substr(0, 250), "a.flame:4", "damaged"},
      {std::regex_replace(clean, std::regex("FF0000"), "FF00"), "a.flame:5", "palette"},
      {flame_xml(R"(swirl="1")", R"(supersample="99")"), "a.flame:1", "1 to 16"},
      {flame_xml(R"(swirl="1" chaos="0 0 0")"), "chaos", "no transform"},
      {"<flame/>", "a.flame:1", "no <xform>"},
      {"<flames/>", "a.flame", "no <flame>"},
      {"<!DOCTYPE flame [<!ENTITY w \"0.8\">]>" + flame_xml(R"(swirl="&w;")"), "a.flame:4", "&w;"}};
  for (const auto& one : cases) check_refuses<InputError>([&] { flame_picture(one[0]); }, {one[1], one[2]});
  check_refuses<InputError>([&] { flame_picture(clean, "quality=1e9"); }, {"1e+12 points"});
  check_refuses<InputError>([&] { flame_picture(clean, "size=50000"); }, {"samples", "`size`"});
}

}  // namespace
}  // namespace polykern::test
