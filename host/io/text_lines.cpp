#include "host/io/text_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <polykern/array.hpp>
#include <polykern/error.hpp>

#include "host/io/inflate.hpp"

namespace polykern::io {
namespace {

const std::filesystem::path& unless_pipe(const std::filesystem::path& path) {
  if (is_pipe(path))
    throw InputError(fmt::format("{}: text cannot come through a pipe; save it to a file", path.string()));
  return path;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::size_t limit) {
  LineReader reader(path);
  std::string text;
  for (std::string line; reader.next(line, limit - text.size());) {
    if (text.append(line).append("\n").size() > limit)
      throw InputError(fmt::format("{} is longer than {}, the limit for such a file", path.string(),
                                   describe_bytes(limit)));
  }
  return text;
}

void fail_at_line(const std::filesystem::path& path, std::size_t line, std::string_view cause) {
  throw InputError(fmt::format("{}:{}: {}", path.string(), line, cause));
}

LineReader::LineReader(const std::filesystem::path& path)
    : file_(open_unpacked(unless_pipe(path))), decoder_(path.string()) {}

bool LineReader::next(std::string& line, std::size_t longest) {
  line.clear();
  if (!has_more()) return false;
  ++line_number_;
  do {
    const auto start = buffer_.begin() + static_cast<std::ptrdiff_t>(position_);
    const auto end =
        std::find_if(start, buffer_.end(), [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
    line.append(start, end);
    position_ = static_cast<std::size_t>(end - buffer_.begin());
  } while (position_ == buffer_.size() && line.size() <= longest && has_more());

  if (position_ < buffer_.size()) {
    const char terminator = buffer_[position_++];
    if (terminator == '\0')
      fail_at_line(file_->path(), line_number_, "this is binary data, not UTF-8 or UTF-16 text");
    if (terminator == '\r' && has_more() && buffer_[position_] == '\n') ++position_;
  }
  if (line.ends_with('\x1a')) line.pop_back();             // DOS marks the end of a file so
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);  // on any line, since files get joined
  return true;
}

bool LineReader::has_more() {
  constexpr std::size_t kReadBytes = 65536;
  if (position_ < buffer_.size()) return true;
  buffer_ = decoder_.to_utf8(file_->read_string(kReadBytes));
  position_ = 0;
  return !buffer_.empty();
}

}  // namespace polykern::io
