#include <algorithm>
#include <polykern/device.hpp>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"

namespace polykern {
namespace {

Program build_program(const std::shared_ptr<core::DeviceState>& device, const core::UserSource& text) {
  auto [request, signatures, why_no_signatures] = text.prepared();
  if (!why_no_signatures.empty())
    core::log(LogLevel::debug, "arguments will not be checked: {}", why_no_signatures);
  auto program = std::make_shared<core::BuiltProgram>(*device, std::move(request), std::move(signatures));
  return core::Internals::program(
      std::make_shared<core::ProgramState>(core::ProgramState{device, std::move(program)}));
}

}  // namespace

const DeviceInfo& Device::info() const { return state_->info(); }

Activity Device::activity() const { return state_->activity(); }

std::size_t Device::memory_limit() const { return state_->allocator().limit(); }

std::size_t Device::largest_buffer() const { return state_->allocator().largest_block(); }

void Device::finish() const { state_->finish(); }

Program Device::build(std::string_view source, const BuildOptions& options) const {
  return build_program(state_, {*state_, {{"source", std::string(source)}}, options});
}

Program Device::build_file(const std::filesystem::path& path, const BuildOptions& options) const {
  return build_files({path}, options);
}

Program Device::build_files(const std::vector<std::filesystem::path>& paths,
                            const BuildOptions& options) const {
  return build_program(state_, core::UserSource::read(*state_, paths, options));
}

Team::Team(std::vector<Device> members) : members_(std::move(members)) {
  if (members_.empty()) throw InputError("a team needs at least one device");
  for (const Device& member : members_) {
    if (std::ranges::count(members_, member) > 1)
      throw InputError(fmt::format("{} is in the team twice", member.info().id));
  }
}

std::string Team::id() const {
  std::vector<std::string> ids;
  for (const Device& member : members_) ids.push_back(member.info().id);
  return core::joined(ids, "+");
}

}  // namespace polykern
