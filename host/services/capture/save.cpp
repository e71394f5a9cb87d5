#include "host/services/capture/save.hpp"

#include <fmt/core.h>

#include <polykern/io.hpp>

#include "host/services/capture/contents.hpp"
#include "host/services/capture/index.hpp"
#include "host/services/capture/source.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {
namespace {

using recording::Moment;
using recording::SeenArgument;
using SeenKind = SeenArgument::Kind;

bool can_share_array(const source::Parameter& one, const source::Parameter& other) {
  const bool are_alike =
      one.element == other.element || (core::is_integer(one.element) && core::is_integer(other.element) &&
                                       size_of(one.element) == size_of(other.element));
  return are_alike &&
         (one.bytes == other.bytes || (one.element != DType::opaque && one.lanes != 3 && other.lanes != 3));
}

class LaunchWriter {
 public:
  LaunchWriter(const recording::SeenLaunch& launch, std::filesystem::path staged,
               std::filesystem::path folder)
      : launch_(launch), source_(launch), staged_(std::move(staged)), folder_(std::move(folder)) {}

  Capture::Saved write() {
    for (std::size_t axis = 0; axis < launch_.local.size(); ++axis) {
      if (launch_.local[axis] == 0 || launch_.global[axis] % launch_.local[axis] != 0)
        throw InputError("its work-groups are not all of one size, which a replay needs");
    }
    std::filesystem::create_directory(folder_);
    index_ = {launch_.kernel,
              launch_.number,
              launch_.device,
              launch_.platform,
              "kernel.cl",
              source_.defines,
              source_.options,
              {launch_.global.begin(), launch_.global.end()},
              {launch_.local.begin(), launch_.local.end()},
              {launch_.offset.begin(), launch_.offset.end()}};
    os::write_file(folder_ / index_.source, source_.text);
    add_digest(index_.source);
    for (std::size_t index = 0; index < launch_.arguments.size(); ++index) {
      try {
        index_.arguments.push_back(saved_argument(index));
      } catch (const InputError& error) {
        throw InputError(fmt::format("argument {} ({} {}): {}", index + 1, parameter(index).type,
                                     parameter(index).name, error.what()));
      }
    }
    core::Json json{{"schema", kCaptureSchema}};
    json.update(index_);
    for (core::Json& argument : json["arguments"]) {
      for (const char* key : {"value", "before", "after"}) {
        if (argument[key] == "") argument.erase(key);
      }
    }
    os::write_file(folder_ / kLaunchIndex, core::json_text(json));
    return {folder_.filename().string(), launch_.kernel, launch_.number, bytes_, has_result()};
  }

 private:
  const source::Parameter& parameter(std::size_t index) const { return source_.kernel.parameters[index]; }
  bool has_result() const { return std::filesystem::exists(staged_ / marker_file(Moment::after)); }
  bool is_writable(std::size_t index) const { return parameter(index).access != source::Access::read_only; }

  bool is_memory(std::size_t index) const {
    const SeenKind kind = launch_.arguments[index].kind;
    return (kind == SeenKind::buffer || kind == SeenKind::image) &&
           parameter(index).kind != source::ParameterKind::value;
  }

  std::string contents(std::size_t index, Moment moment) const {
    const SeenArgument& seen = launch_.arguments[index];
    const bool is_stored =
        has_result() && std::filesystem::exists(staged_ / argument_file(moment, seen.stored_as));
    return os::read_file(staged_ / argument_file(is_stored ? moment : Moment::before, seen.stored_as));
  }

  bool has_changed(std::size_t index) const {
    return contents(index, Moment::before) != contents(index, Moment::after);
  }

  // The argument that holds this one's memory in a replay: the first that the kernel may write, if any.
  std::size_t owner_of(std::size_t index) const {
    const SeenArgument& seen = launch_.arguments[index];
    std::optional<std::size_t> owner;
    for (std::size_t other = 0; other < launch_.arguments.size(); ++other) {
      const SeenArgument& rival = launch_.arguments[other];
      if (!is_memory(other) || rival.allocation != seen.allocation ||
          rival.offset >= seen.offset + seen.size || seen.offset >= rival.offset + rival.size)
        continue;
      const bool is_same = seen.kind == SeenKind::buffer && rival.kind == SeenKind::buffer &&
                           rival.offset == seen.offset && rival.size == seen.size &&
                           can_share_array(parameter(index), parameter(other));
      if (is_same && is_writable(other) && !owner) owner = other;
      if (!is_same && other != index && is_writable(other) && has_changed(other)) {
        throw InputError(fmt::format("it overlaps {}, which the kernel writes, and differs from it in {}",
                                     parameter(other).name,
                                     rival.size == seen.size ? "type or place" : "size"));
      }
    }
    return owner.value_or(index);
  }

  std::string add_digest(const std::string& name) {
    const std::string bytes = os::read_file(folder_ / name);
    index_.digests[name] = core::digest(bytes);
    bytes_ += bytes.size();
    return name;
  }

  std::string add_array(std::size_t index, std::string_view suffix, const AnyArray& array) {
    const std::string name = fmt::format("{}-{:.64}{}.npy", index + 1, parameter(index).name, suffix);
    save(folder_ / name, array);
    return add_digest(name);
  }

  void add_memory(std::size_t index, SavedArgument& saved) {
    const SeenArgument& seen = launch_.arguments[index];
    if (const std::size_t owner = owner_of(index); owner != index) {
      saved.kind = "same";
      saved.value = std::to_string(owner + 1);
      return;
    }
    const bool is_image = seen.kind == SeenKind::image;
    const auto typed = [&](std::string_view bytes) {
      return is_image ? as_image(bytes, seen) : as_array(bytes, parameter(index));
    };
    saved.kind = is_image ? "image" : "buffer";
    if (is_image) saved.value = format_words(seen);
    const std::string before = contents(index, Moment::before);
    saved.before = add_array(index, ".before", typed(before));
    if (!is_writable(index) || !has_result()) return;
    const std::string after = contents(index, Moment::after);
    saved.after = after != before ? add_array(index, ".after", typed(after)) : saved.before;
  }

  SavedArgument saved_argument(std::size_t index) {
    using enum source::ParameterKind;
    const SeenArgument& seen = launch_.arguments[index];
    const source::Parameter& wanted = parameter(index);
    SavedArgument saved{wanted.name, wanted.type};
    const auto as = [&](std::string kind, std::string text = {}) {
      return SavedArgument{wanted.name, wanted.type, std::move(kind), std::move(text)};
    };
    const bool is_pointer = wanted.kind == global_buffer || wanted.kind == constant_buffer;
    if (seen.kind == SeenKind::shared_memory) throw InputError("shared virtual memory cannot be saved");
    if (wanted.kind == unsupported) throw InputError("no replay can supply that type");
    if (seen.kind == SeenKind::unset) throw InputError("it was set through an extension");
    if (wanted.kind == local) return as("local", std::to_string(seen.size));
    if (wanted.kind == sampler && !seen.sampler.empty()) return as("sampler", seen.sampler);
    if (is_pointer && seen.value.find_first_not_of('\0') == std::string::npos) return as("null");
    if (wanted.kind == value && wanted.element != DType::opaque)
      return as("value", as_numbers(seen.value, wanted));
    if (wanted.kind == value) {
      saved.kind = "struct";
      saved.before = add_array(index, "", as_array(seen.value, wanted));
    } else if (is_pointer ? seen.kind == SeenKind::buffer
                          : wanted.kind == image && seen.kind == SeenKind::image) {
      add_memory(index, saved);
    } else {
      throw InputError("it was made by an extension, or is shared with another API");
    }
    return saved;
  }

  const recording::SeenLaunch& launch_;
  const WholeSource source_;
  const std::filesystem::path staged_, folder_;
  LaunchIndex index_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

Capture::Saved save_launch(const recording::SeenLaunch& launch, const std::filesystem::path& staged,
                           const std::filesystem::path& folder) {
  return LaunchWriter(launch, staged, folder).write();
}

}  // namespace polykern::services
