#include <fmt/core.h>

#include "host/services/plot/lettering.hpp"
#include "host/services/report/formats.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

std::string latex_text(std::string_view text) {
  // Brackets and a star would be taken for arguments of the line break before them.
  const std::map<std::string_view, std::string_view> commands{{"\\", "\\textbackslash{}"},
                                                              {"^", "\\textasciicircum{}"},
                                                              {"~", "\\textasciitilde{}"},
                                                              {"<", "\\textless{}"},
                                                              {">", "\\textgreater{}"},
                                                              {"|", "\\textbar{}"},
                                                              {"\"", "\\texttt{\\char34}"},
                                                              {"`", "\\textasciigrave{}"},
                                                              {"[", "{[}"},
                                                              {"]", "{]}"},
                                                              {"*", "{*}"},
                                                              {"×", "$\\times$"},
                                                              {"µ", "$\\mu$"}};
  std::string latex;
  for (const std::string_view letter : plot::letters_of(text)) {
    if (letter == "-" && latex.ends_with('-')) latex += "{}";  // or two would make a dash
    if (core::contains("#$%&_{}", letter)) latex += '\\';
    latex += commands.contains(letter) ? commands.at(letter) : letter;
  }
  return latex;
}

std::string latex_row(const std::vector<std::string>& cells) {
  std::vector<std::string> texts;
  for (const std::string& cell : cells) texts.push_back(latex_text(cell));
  return core::joined(texts, " & ") + " \\\\\n";
}

}  // namespace

std::string to_latex(const Table& table, std::string_view title) {
  std::string columns;
  std::vector<std::string> headings;
  for (const std::string& heading : table.headings) {
    columns += heading.starts_with('>') ? 'r' : 'l';
    headings.push_back(heading.substr(heading.starts_with('>') ? 1 : 0));
  }
  std::string latex =
      fmt::format("% {}\n% Latin text needs no package. It has the rules of booktabs if that is loaded.\n",
                  latex_text(title));
  for (const char* rule : {"toprule", "midrule", "bottomrule"})
    latex += fmt::format("\\providecommand{{\\{}}}{{\\hline}}%\n", rule);
  latex += fmt::format("\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\toprule\n{}\\midrule\n", columns,
                       latex_row(headings));
  for (const std::vector<std::string>& row : table.rows) latex += latex_row(row);
  return latex + "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace polykern::services
