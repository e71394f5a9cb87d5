#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <polykern/error.hpp>

#include "host/services/plot/lettering.hpp"
#include "host/services/plot/scene.hpp"
#include "runtime/os/installation.hpp"

#ifdef POLYKERN_HAS_PDF
#include <hpdf.h>
#endif

namespace polykern::services::plot {

#ifdef POLYKERN_HAS_PDF
namespace {

std::filesystem::path font_file() { return os::installed_file("chart-font.ttf"); }

// Nothing if it has a character that Latin-1 lacks.
std::optional<std::string> in_latin1(std::string_view text) {
  std::string bytes;
  for (const std::string_view letter : letters_of(text)) {
    if (static_cast<unsigned char>(letter[0]) > 0xc3) return std::nullopt;
    bytes += letter.size() == 1 ? letter[0] : static_cast<char>((letter[0] & 3) << 6 | (letter[1] & 0x3f));
  }
  return bytes;
}

// libharu reads UTF-8 of up to three bytes.
std::string in_basic_plane(std::string_view text) {
  std::string bytes;
  for (const std::string_view letter : letters_of(text)) bytes += letter.size() > 3 ? "?" : letter;
  return bytes;
}

// libharu keeps its first error, so one check covers the calls before it.
class PdfPage {
 public:
  PdfPage(const Scene& scene, std::string_view title) : height_(scene.height) {
    if (!document_) throw std::bad_alloc();
    HPDF_SetCompressionMode(document_.get(), HPDF_COMP_ALL);
    HPDF_UseUTFEncodings(document_.get());
    typeface_ = HPDF_LoadTTFontFromFile(document_.get(), font_file().string().c_str(), HPDF_TRUE);
    HPDF_SetInfoAttr(document_.get(), HPDF_INFO_TITLE, in_latin1(title).value_or("").c_str());
    page_ = HPDF_AddPage(document_.get());
    check();
    HPDF_Page_SetWidth(page_, real(scene.width));
    HPDF_Page_SetHeight(page_, real(scene.height));
    HPDF_Page_SetLineJoin(page_, HPDF_ROUND_JOIN);
  }

  void draw(const Path& path) {
    // Its type differs between libharu 2.3 and 2.4.
    using Length = std::remove_extent_t<decltype(HPDF_DashMode::ptn)>;
    const std::vector<Length> dashes(path.dashes.begin(), path.dashes.end());
    HPDF_Page_SetDash(page_, dashes.data(), static_cast<HPDF_UINT>(dashes.size()), 0);
    HPDF_Page_SetLineWidth(page_, real(path.width));
    set_colour(HPDF_Page_SetRGBStroke, path.stroke);
    if (path.fill) set_colour(HPDF_Page_SetRGBFill, *path.fill);
    for (const Position& point : path.points)
      (&point == path.points.data() ? HPDF_Page_MoveTo : HPDF_Page_LineTo)(page_, real(point.x),
                                                                           real(height_ - point.y));
    (path.fill ? HPDF_Page_ClosePathFillStroke : HPDF_Page_Stroke)(page_);
  }

  void draw(const Label& label) {
    // Readers warn of the character map that libharu writes for UTF-8, so that is only for text that needs
    // it.
    const std::optional<std::string> latin1 = in_latin1(label.text);
    const std::string text = latin1.value_or(in_basic_plane(label.text));
    const HPDF_Font font = HPDF_GetFont(document_.get(), typeface_, latin1 ? "WinAnsiEncoding" : "UTF-8");
    check();
    HPDF_Page_SetFontAndSize(page_, font, real(label.size));
    const double back = HPDF_Page_TextWidth(page_, text.c_str()) * static_cast<int>(label.anchor) / 2.0;
    set_colour(HPDF_Page_SetRGBFill, label.colour);
    HPDF_Page_BeginText(page_);
    if (label.upright) {
      HPDF_Page_SetTextMatrix(page_, 0, 1, -1, 0, real(label.at.x), real(height_ - label.at.y - back));
    } else {
      HPDF_Page_SetTextMatrix(page_, 1, 0, 0, 1, real(label.at.x - back), real(height_ - label.at.y));
    }
    HPDF_Page_ShowText(page_, text.c_str());
    HPDF_Page_EndText(page_);
  }

  std::string finish() {
    check();
    HPDF_SaveToStream(document_.get());
    check();
    HPDF_UINT32 size = HPDF_GetStreamSize(document_.get());
    std::string bytes(size, '\0');
    HPDF_ReadFromStream(document_.get(), reinterpret_cast<HPDF_BYTE*>(bytes.data()), &size);
    return bytes;
  }

 private:
  static HPDF_REAL real(double number) { return static_cast<HPDF_REAL>(number); }

  void check() const {
    const HPDF_STATUS error = HPDF_GetError(document_.get());
    if (error == HPDF_OK) return;
    throw UnsupportedError(
        fmt::format("libharu cannot draw a PDF with the font {}: error {:#x}", font_file().string(), error));
  }

  void set_colour(decltype(HPDF_Page_SetRGBFill)& setter, Colour colour) {
    const auto channel = [&](int shift) { return real((colour.light >> shift & 0xff) / 255.0); };
    setter(page_, channel(16), channel(8), channel(0));
  }

  std::unique_ptr<std::remove_pointer_t<HPDF_Doc>, decltype(&HPDF_Free)> document_{HPDF_New(nullptr, nullptr),
                                                                                   HPDF_Free};
  const char* typeface_ = nullptr;
  HPDF_Page page_ = nullptr;
  double height_;
};

}  // namespace

std::string why_no_pdf() {
  const std::filesystem::path font = font_file();
  std::error_code ignored;
  return std::filesystem::exists(font, ignored) ? "" : fmt::format("the font {} is missing", font.string());
}

std::string to_pdf(const Scene& scene, std::string_view title) {
  PdfPage page(scene, title);
  for (const Path& path : scene.paths) page.draw(path);
  for (const Label& label : scene.labels) page.draw(label);
  return page.finish();
}
#else
std::string why_no_pdf() { return "this polykern was built without libharu or the font Liberation Sans"; }

std::string to_pdf(const Scene&, std::string_view) { throw UnsupportedError(why_no_pdf()); }
#endif

}  // namespace polykern::services::plot
