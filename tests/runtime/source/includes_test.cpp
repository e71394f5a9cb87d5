#include "runtime/source/includes.hpp"

#include <map>
#include <polykern/error.hpp>

#include "runtime/source/preprocess.hpp"
#include "tests/support/errors.hpp"

namespace polykern::source {
namespace {

using Files = std::map<std::string, std::string, std::less<>>;

std::string expand(const std::string& text, const Files& files) {
  return expand_includes({"main.cl", text}, [&](std::string_view name, std::string_view, bool) {
    const auto found = files.find(name);
    return found == files.end() ? std::nullopt : std::optional(File{found->first, found->second});
  });
}

/// Every token that survives preprocessing, with its place.
std::string places(const std::string& text, const Files& files) {
  std::string result;
  for (const Token& token : preprocess(expand(text, files), {}, Language::opencl)) {
    result += token.text + '@' + token.where() + ' ';
  }
  return result;
}

TEST_CASE("included lines keep their file and number") {
  CHECK(places("a\n#include \"x.h\" // why\nb\n # include <y.h>\nc", {{"x.h", "\nx"}, {"y.h", "y\\"}}) ==
        "a@main.cl:1 x@x.h:2 b@main.cl:3 y@y.h:1 c@main.cl:5 ");
  CHECK(places("\xEF\xBB\xBF#inc\\\r\nlude /* a\r\n */ \"x.h\"\r\nb\r\n", {{"x.h", "\xEF\xBB\xBFx\rz"}}) ==
        "x@x.h:1 z@x.h:2 b@main.cl:4 ");
}

TEST_CASE("numbers stay right after an include in a dead branch") {
  CHECK(places("#if 0\n#include \"x.h\"\n#else\na\n#endif\nb", {{"x.h", "\n\n\n\nx"}}) ==
        "a@main.cl:4 b@main.cl:6 ");
}

TEST_CASE("odd file names survive") {
  const std::string name = "my \"dir\"\\n\xC3\xA9/k.cl";
  const std::string text = expand_includes({name, "\nword"}, {});
  CHECK(preprocess(text, {}, Language::opencl).at(0).where() == name + ":2");
}

TEST_CASE("comments and strings hold no directives") {
  const std::string text = "/*\n#include \"x.h\"\n*/ // \\\n#include \"x.h\"\n\"/*\"\n#include \"y.h\"\n";
  CHECK(places(text, {{"x.h", "x"}, {"y.h", "y"}}) == "\"/*\"@main.cl:5 y@y.h:1 ");
}

TEST_CASE("a file marked once appears once, even if first met in a dead branch") {
  CHECK(places("#if 0\n#include \"x.h\"\n#endif\n#include \"x.h\"\n#include \"x.h\"",
               {{"x.h", "#pragma once\nx"}}) == "x@x.h:2 ");
}

TEST_CASE("a file without a guard, or whose guard is undefined, appears again") {
  CHECK(places("#include \"x.h\"\n#include \"x.h\"", {{"x.h", "x"}}) == "x@x.h:1 x@x.h:1 ");
  CHECK(places("#include \"x.h\"\n#undef X\n#include \"x.h\"",
               {{"x.h", "#ifndef X\n#define X\nx\n#endif"}}) == "x@x.h:3 x@x.h:3 ");
}

TEST_CASE("guarded files may include each other") {
  const Files files = {{"a.h", "#ifndef A\n#define A\n#include \"b.h\"\na\n#endif"},
                       {"b.h", "#pragma once\n#include \"a.h\"\nb"},
                       {"twice.h", "#ifndef AGAIN\n#define AGAIN\n#include \"twice.h\"\n#endif\nt"}};
  CHECK(places("#include \"a.h\"\n#include \"b.h\"", files) == "b@b.h:3 a@a.h:4 ");
  CHECK(places("#include \"twice.h\"", files) == "t@twice.h:5 t@twice.h:5 ");
}

TEST_CASE("a cycle is refused with its chain") {
  test::check_refuses<InputError>(
      [] { expand("#include \"a.h\"", {{"a.h", "#include \"b.h\""}, {"b.h", "#include \"a.h\""}}); },
      {"a.h -> b.h -> a.h"});
  test::check_refuses<BuildError>(
      [] { places("#include \"a.h\"", {{"a.h", "#if 1\n#include \"a.h\"\n#endif"}}); },
      {"include cycle", "a.h:2"});
}

TEST_CASE("depth and size are bounded") {
  const auto growing = [](int copies, std::size_t depth) {
    return [=](std::string_view, std::string_view includer, bool) {
      std::string text = "/*" + std::string(20000, ' ') + "*/\n";
      for (int i = 0; i < copies && includer.size() < depth; ++i) text += "#include \"x\"\n";
      return File{std::string(includer) + 'x', text};
    };
  };
  test::check_refuses<InputError>([&] { expand_includes({"m", "#include \"x\""}, growing(1, 999)); },
                                  {"deep"});
  test::check_refuses<InputError>([&] { expand_includes({"m", "#include \"x\""}, growing(2, 40)); }, {"MiB"});
}

TEST_CASE("a missing file matters only in a live branch") {
  CHECK(places("#ifdef HOST\n#include \"host.h\"\n#endif\na", {}) == "a@main.cl:4 ");
  test::check_refuses<BuildError>([] { places("\n#include \"gone.h\"", {}); }, {"main.cl:2", "gone.h"});
  test::check_mentions(expand("#include <stdio.h>", {}), {"#include <stdio.h>\n"});
}

}  // namespace
}  // namespace polykern::source
