#include "host/io/npz.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "host/io/inflate.hpp"
#include "host/io/text_cells.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::io {
namespace {

// Offsets in the records are those of PKWARE's APPNOTE.TXT.
struct ZipEntry {
  std::string name;
  bool encrypted;
  std::uint64_t method;
  std::uint64_t checksum;
  std::uint64_t size;
  std::uint64_t packed_size;
  std::uint64_t offset;
};

constexpr std::uint64_t kZipStored = 0;
constexpr std::uint64_t kZipDeflated = 8;

std::uint64_t little_endian(std::string_view record, std::size_t at, std::size_t bytes) {
  std::uint64_t value = 0;
  while (bytes-- != 0) value = value << 8 | static_cast<std::uint8_t>(record[at + bytes]);
  return value;
}

[[noreturn]] void refuse_archive(const ByteSource& archive) {
  archive.refuse("the zip archive is damaged or cut off");
}

std::string zip_record(SeekableSource& archive, std::uint64_t offset, std::size_t bytes,
                       std::string_view signature = {}) {
  if (offset > archive.size() || bytes > archive.size() - offset) refuse_archive(archive);
  archive.seek(offset);
  std::string record = archive.read_string(bytes);
  if (record.size() != bytes || !record.starts_with(signature)) refuse_archive(archive);
  return record;
}

// The offset of the central directory, and the number of its entries.
std::pair<std::uint64_t, std::uint64_t> find_directory(SeekableSource& archive) {
  constexpr std::size_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  const std::size_t length = std::min<std::uint64_t>(archive.size(), kLocatorBytes + kEndBytes + UINT16_MAX);
  const std::string tail = zip_record(archive, archive.size() - length, length);
  const std::size_t end = length < kEndBytes ? kNowhere : tail.rfind("PK\5\6", length - kEndBytes);
  if (end == kNowhere) refuse_archive(archive);
  if (end < kLocatorBytes || tail.compare(end - kLocatorBytes, 4, "PK\6\7") != 0)
    return {little_endian(tail, end + 16, 4), little_endian(tail, end + 10, 2)};
  const std::string zip64 =
      zip_record(archive, little_endian(tail, end - kLocatorBytes + 8, 8), 56, "PK\6\6");
  return {little_endian(zip64, 48, 8), little_endian(zip64, 32, 8)};
}

// Numbers that 32 bits cannot hold are in the extra field of kind 1.
void widen_to_zip64(ZipEntry& entry, std::string_view extra) {
  while (extra.size() >= 4) {
    std::string_view field = extra.substr(4, little_endian(extra, 2, 2));
    const bool is_zip64 = little_endian(extra, 0, 2) == 1;
    extra.remove_prefix(4 + field.size());
    for (std::uint64_t* number : {&entry.size, &entry.packed_size, &entry.offset}) {
      if (!is_zip64 || *number != UINT32_MAX || field.size() < 8) continue;
      *number = little_endian(field, 0, 8);
      field.remove_prefix(8);
    }
  }
}

std::vector<ZipEntry> arrays_in(SeekableSource& archive) {
  constexpr std::size_t kEntryBytes = 46;
  constexpr std::string_view kSuffix = ".npy";
  std::vector<ZipEntry> arrays;
  for (auto [offset, left] = find_directory(archive); left != 0; --left) {
    const std::string record = zip_record(archive, offset, kEntryBytes, "PK\1\2");
    const auto number = [&](std::size_t at, std::size_t bytes) { return little_endian(record, at, bytes); };
    ZipEntry entry{.name = zip_record(archive, offset + kEntryBytes, number(28, 2)),
                   .encrypted = (number(8, 2) & 1) != 0,
                   .method = number(10, 2),
                   .checksum = number(16, 4),
                   .size = number(24, 4),
                   .packed_size = number(20, 4),
                   .offset = number(42, 4)};
    widen_to_zip64(entry, archive.read_string(number(30, 2)));
    offset += kEntryBytes + number(28, 2) + number(30, 2) + number(32, 2);
    if (!entry.name.ends_with(kSuffix)) continue;
    entry.name.resize(entry.name.size() - kSuffix.size());
    arrays.push_back(std::move(entry));
  }
  return arrays;
}

ZipEntry choose_array(SeekableSource& archive, std::string_view name) {
  constexpr std::size_t kMostListed = 20;
  const std::vector<ZipEntry> arrays = arrays_in(archive);
  if (arrays.empty()) archive.refuse("the zip archive holds no .npy array");
  if (name.empty() && arrays.size() == 1) return arrays[0];
  // Of two with one name, numpy reads the later.
  for (auto entry = arrays.rbegin(); entry != arrays.rend(); ++entry) {
    if (name == entry->name || name == entry->name + ".npy") return *entry;
  }
  std::string names;
  for (std::size_t i = 0; i < std::min(arrays.size(), kMostListed); ++i)
    names += (i == 0 ? "" : ", ") + excerpt(arrays[i].name);
  if (arrays.size() > kMostListed) names += ", ...";
  archive.refuse(name.empty() ? fmt::format("it holds {} arrays ({}); choose one, as in FILE.npz:NAME",
                                            arrays.size(), names)
                              : fmt::format("it has no array {}, only {}", excerpt(name), names));
}

class ZipMember final : public SeekableSource {
 public:
  ZipMember(const std::filesystem::path& path, std::unique_ptr<SeekableSource> archive, ZipEntry entry)
      : SeekableSource(path), archive_(std::move(archive)), entry_(std::move(entry)) {
    constexpr std::size_t kHeaderBytes = 30;
    constexpr std::uint64_t kBestDeflateRatio = 1032;
    if (entry_.encrypted) refuse("it is encrypted");
    if (entry_.method != kZipStored && entry_.method != kZipDeflated)
      refuse(fmt::format("it is compressed by zip's method {}; only deflate is read", entry_.method));
    const std::string header = zip_record(*archive_, entry_.offset, kHeaderBytes, "PK\3\4");
    start_ = entry_.offset + kHeaderBytes + little_endian(header, 26, 2) + little_endian(header, 28, 2);
    if (entry_.packed_size > archive_->size() ||
        entry_.size > entry_.packed_size * (entry_.method == kZipStored ? 1 : kBestDeflateRatio))
      refuse_archive(*archive_);
    rewind();
  }

  std::size_t read(std::span<std::byte> into) override {
    into = into.first(std::min<std::uint64_t>(into.size(), entry_.size - position_));
    if (into.empty()) return 0;
    if ((inflater_ ? *inflater_ : *archive_).read(into) != into.size()) refuse_archive(*archive_);
    checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(into.data()), into.size());
    position_ += into.size();
    if (position_ == entry_.size && checksum_ != entry_.checksum)
      archive_->refuse("the zip archive is damaged: a checksum is wrong");
    return into.size();
  }

  std::uint64_t size() const override { return entry_.size; }
  bool seeks_quickly() const override { return false; }

  void seek(std::uint64_t offset) override {
    if (offset < position_) rewind();
    while (position_ < std::min(offset, size())) read_string(std::min(offset - position_, core::kMiB));
  }

 private:
  void rewind() {
    archive_->seek(start_);
    if (entry_.method == kZipDeflated) inflater_ = inflated(*archive_);
    position_ = checksum_ = 0;
  }

  std::unique_ptr<SeekableSource> archive_;
  std::unique_ptr<ByteSource> inflater_;
  ZipEntry entry_;
  std::uint64_t start_ = 0;
  std::uint64_t position_ = 0;
  uLong checksum_ = 0;
};

}  // namespace

std::optional<NpzPath> npz_path(const std::filesystem::path& path) {
  constexpr std::string_view kMark = ".npz:";
  const std::string lower = core::lower_case(path.string());
  const std::size_t mark = lower.find(kMark);
  std::error_code unknown;
  if (mark != kNowhere && !std::filesystem::exists(path, unknown))
    return NpzPath{path.string().substr(0, mark + kMark.size() - 1),
                   path.string().substr(mark + kMark.size())};
  return lower.ends_with(".npz") ? std::optional(NpzPath{path, ""}) : std::nullopt;
}

std::unique_ptr<SeekableSource> open_npz_member(std::unique_ptr<SeekableSource> archive,
                                                std::string_view name) {
  ZipEntry entry = choose_array(*archive, name);
  const std::string path = archive->path().string() + (name.empty() ? "" : ":") + std::string(name);
  return std::make_unique<ZipMember>(path, std::move(archive), std::move(entry));
}

}  // namespace polykern::io
