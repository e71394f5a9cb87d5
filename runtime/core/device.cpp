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

constexpr const char* kSourceName = "source";

Program build_program(const std::shared_ptr<core::DeviceState>& device, core::UserSource::Prepared prepared) {
  auto& [request, signatures, why_no_signatures] = prepared;
  if (!why_no_signatures.empty())
    core::log(LogLevel::debug, "arguments will not be checked: {}", why_no_signatures);
  auto program = std::make_shared<core::BuiltProgram>(*device, std::move(request), std::move(signatures));
  return core::Internals::program(
      std::make_shared<core::ProgramState>(core::ProgramState{device, std::move(program)}));
}

[[noreturn]] void refuse_units(const core::DeviceState& device) {
  throw UnsupportedError(fmt::format("{} takes a program only as a whole: use `build`", device.label()));
}

}  // namespace

const DeviceInfo& Device::info() const { return state_->info(); }

Activity Device::activity() const { return state_->activity(); }

std::size_t Device::memory_limit() const { return state_->allocator().limit(); }

std::size_t Device::largest_buffer() const { return state_->allocator().largest_block(); }

void Device::finish() const { state_->finish(); }

Program Device::build(std::string_view source, const BuildOptions& options) const {
  return build_program(state_,
                       core::UserSource(*state_, {{kSourceName, std::string(source)}}, options).prepared());
}

Program Device::build_file(const std::filesystem::path& path, const BuildOptions& options) const {
  return build_files({path}, options);
}

Program Device::build_files(const std::vector<std::filesystem::path>& paths,
                            const BuildOptions& options) const {
  return build_program(state_, core::UserSource::read(*state_, paths, options).prepared());
}

ProgramUnit Device::compile(std::string_view source, std::string_view opencl_options,
                            const std::map<std::string, std::string>& headers) const {
  const core::UserSource text(*state_, {{kSourceName, std::string(source)}},
                              {.opencl_options = std::string(opencl_options)}, headers);
  std::optional<std::string> warnings = state_->driver().check_unit(text.request());
  if (!warnings) refuse_units(*state_);
  return {text.request().text, std::string(opencl_options), std::move(*warnings)};
}

Program Device::link(const std::vector<ProgramUnit>& units) const {
  if (units.empty()) throw InputError("a program needs at least one unit");
  if (!state_->driver().translation_macros({})) refuse_units(*state_);
  const auto prepared = [&](const ProgramUnit& unit) {
    return core::UserSource(*state_, {{kSourceName, unit.text}}, {.opencl_options = unit.opencl_options})
        .prepared();
  };
  core::UserSource::Prepared whole = prepared(units.front());
  for (const ProgramUnit& unit : std::span(units).subspan(1)) {
    std::ranges::copy(prepared(unit).signatures, std::back_inserter(whole.signatures));
    whole.request.linked_units.push_back(unit);
  }
  return build_program(state_, std::move(whole));
}

Event Device::mark() const {
  core::Position position = state_->mark();
  return core::Internals::event(state_, position.ticket, std::move(position.signal));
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
