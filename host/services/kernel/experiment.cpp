#include "host/services/kernel/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/kernel/images.hpp"
#include "host/services/kernel/kernel_file.hpp"
#include "host/services/kernel/names.hpp"
#include "host/services/kernel/values.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/launch_checks.hpp"
#include "runtime/source/private_arrays.hpp"

namespace polykern::services {
namespace {

template <class Parse>
auto parse_named(const char* name, const std::string& text, const source::Defines& names, Parse parse) {
  try {
    return text.empty() ? decltype(parse("", names))() : parse(text, names);
  } catch (const InputError& error) {
    throw InputError(fmt::format("`{}`: {}", name, error.what()));
  }
}

// A twin takes the same arguments unless it is given its own. Local ones become its dynamic shared memory.
std::vector<std::string> twin_arguments(const KernelJob& job, const source::Defines& names,
                                        std::size_t& shared_bytes) {
  constexpr std::string_view kLocal = "local:";
  if (!job.cuda_arguments.empty()) return job.cuda_arguments;
  std::vector<std::string> texts;
  for (const std::string& text : job.arguments) {
    if (!text.starts_with(kLocal)) {
      texts.push_back(text);
    } else if (job.cuda_shared.empty()) {
      shared_bytes += parse_size(text.substr(kLocal.size()), names);
    }
  }
  return texts;
}

std::vector<ImageFormat> image_formats(const source::KernelSignature& kernel,
                                       const std::map<std::string, std::string>& words) {
  std::vector<ImageFormat> formats;
  for (const source::Parameter& parameter : kernel.parameters) formats.push_back(parameter.image);
  for (const auto& [name, text] : words) {
    const std::size_t index = index_of(kernel, name);
    if (kernel.parameters[index].kind != source::ParameterKind::image)
      throw InputError(fmt::format("`image` names {}, which is a {}", name, kernel.parameters[index].type));
    formats[index] = with_format_words(formats[index], text);
  }
  return formats;
}

Argument with_array(const Argument& like, AnyArray array) {
  const Argument plain(std::move(array), like.access());
  return core::Internals::image_format(like) ? image(plain, *core::Internals::image_format(like)) : plain;
}

}  // namespace

Experiment::Experiment(Device device, const KernelJob& job, bool twin,
                       const std::function<void(std::string_view)>& on_notice)
    : device_(std::move(device)), steps_(job.steps) {
  const KernelFile file(device_, job, twin);
  // The compiler goes first, since it explains a broken file best.
  const Program program = file.build();
  const source::KernelSignature signature = file.signature();
  core::require_supported(signature);
  kernel_ = program.kernel(signature.name);
  if (device_.info().type == DeviceType::cpu)
    private_array_bytes_ = source::largest_private_array(file.text.tokens());
  source_digest_ = file.digest();

  const source::KernelSignature original = twin ? KernelFile(device_, job, false).signature() : signature;
  const source::Defines names = names_for(job, original);
  if (job.global.empty()) throw InputError("`global` is needed: the number of work-items along each axis");
  range_ = {.global = parse_named("global", job.global, names, parse_range),
            .local = parse_named("local", job.local, names, parse_range),
            .timed = true};
  if (!job.offset.empty()) range_.offset = parse_named("offset", job.offset, names, parse_offset);
  if (file.text.request().options.language == Language::cuda)
    range_.shared_bytes = parse_named("cuda_shared", job.cuda_shared, names, parse_size);
  const std::vector<ImageFormat> formats = image_formats(signature, twin ? decltype(job.image)() : job.image);
  slots_ = bind_arguments(signature, twin ? twin_arguments(job, names, range_.shared_bytes) : job.arguments,
                          {names, job.seed, on_notice, formats});

  std::vector<std::string> keys = keys_of(job.arguments);
  keys.resize(original.parameters.size());
  plan_swaps(original, keys, job);
  find_outputs(original, keys);
}

void Experiment::share(const Team& team, const KernelJob& job) {
  const KernelFile file(device_, job, false);
  const source::KernelSignature signature = file.signature();
  for (const std::string& name : job.divide) divided_.push_back(index_of(signature, name));
  if (divided_.empty()) throw InputError("to share a kernel, name with `divide` each array that it writes");
  if (std::ranges::any_of(slots_, [](const Slot& slot) { return slot.same_as.has_value(); }))
    throw InputError("a team cannot share a kernel that is given one array twice");
  shared_.emplace(team, file.paths, signature.name, file.options);
}

std::size_t Experiment::local_memory_bytes() const {
  std::size_t bytes = info().local_memory_bytes + range_.shared_bytes;
  for (const Slot& slot : slots_) bytes += core::Internals::local_bytes(slot.argument);
  return bytes;
}

std::vector<std::size_t> Experiment::inputs_changed_by(const Run& run) const {
  std::vector<std::size_t> changed;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    if (slot.role == Slot::Role::input && slot.is_writable() && !is_swapped(index) &&
        !std::ranges::equal(slot.argument.array().read_bytes(), run.arguments[index].array().read_bytes()))
      changed.push_back(index);
  }
  return changed;
}

void Experiment::launch(std::vector<Argument> arguments, Run& run) const {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Slot& slot = slots_[index];
    if (!slot.same_as) continue;
    const AnyArray array = arguments[*slot.same_as].array();
    arguments[index] = slot.parameter.access == source::Access::read_only ? in(array) : inout(array);
  }
  if (!shared_) return void(kernel_->launch(range_, arguments));
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    // An input's pointer is often not const, though it is only read.
    const bool only_read =
        slots_[index].role == Slot::Role::input && std::ranges::count(divided_, index) == 0;
    if (only_read && !core::Internals::image_format(arguments[index]))
      arguments[index] = in(arguments[index].array());
  }
  const double earlier = run.sharing.kernel_seconds;
  shared_->launch(range_, arguments, divided_, {.report = &run.sharing});
  run.sharing.kernel_seconds += earlier;
}

std::size_t Experiment::slot_with(const std::string& key, std::string_view name) const {
  const auto found = std::ranges::find(slots_, key, &Slot::key);
  if (found == slots_.end())
    throw InputError(fmt::format("`cuda_arguments` has nothing written as the argument of {} is: {}", name,
                                 key.substr(0, key.rfind('#'))));
  return found - slots_.begin();
}

bool Experiment::is_swapped(std::size_t slot) const {
  return std::ranges::any_of(swaps_,
                             [&](const auto& pair) { return pair.first == slot || pair.second == slot; });
}

void Experiment::plan_swaps(const source::KernelSignature& original, const std::vector<std::string>& keys,
                            const KernelJob& job) {
  for (const auto& names : job.swap) {
    const auto slot_of = [&](const std::string& name) {
      return slot_with(keys[index_of(original, name)], name);
    };
    const auto [first, second] = swaps_.emplace_back(slot_of(names.first), slot_of(names.second));
    const Argument& one = slots_[first].argument;
    const Argument& other = slots_[second].argument;
    if (first == second || !slots_[first].is_array() || !slots_[second].is_array() ||
        one.dtype() != other.dtype() || one.array().size() != other.array().size())
      throw InputError(fmt::format("`swap` needs two arrays of one type and size, which {} and {} are not",
                                   names.first, names.second));
  }
}

void Experiment::find_outputs(const source::KernelSignature& original, const std::vector<std::string>& keys) {
  const auto is_saved = [](const std::string& key) {
    return key.starts_with("out:") || key.starts_with("inout:");
  };
  const bool any_saved = std::ranges::any_of(keys, is_saved);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const source::Parameter& parameter = original.parameters[index];
    // With nothing to save, the kernel works in place, and the inputs that it may write are its results.
    const bool is_memory = parameter.kind == source::ParameterKind::global_buffer ||
                           parameter.kind == source::ParameterKind::image;
    const bool in_place = !any_saved && is_memory && !keys[index].starts_with(kSameArray) &&
                          parameter.access != source::Access::read_only &&
                          !keys[index].starts_with("scratch:") && !keys[index].starts_with("null#");
    if (!is_saved(keys[index]) && !in_place) continue;
    const std::size_t slot = slot_with(keys[index], parameter.name);
    if (!slots_[slot].is_writable() && !is_swapped(slot))
      throw InputError(
          fmt::format("{} ({}) is only read, so it cannot be an output", parameter.name, parameter.type));
    outputs_.push_back({parameter.name, index + 1, slot});
  }
}

Experiment::Run Experiment::run(const std::function<void(std::size_t, const AnyArray&)>& prepare) const {
  std::vector<Argument> arguments;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Argument& argument = arguments.emplace_back(slots_[index].argument);
    if (!slots_[index].is_array()) continue;
    if (slots_[index].is_writable() || is_swapped(index))
      argument = with_array(argument, argument.array().clone());
    argument.array().write_bytes();  // so that the total time has its upload
    if (prepare) prepare(index, argument.array());
  }

  Run run;
  const double start = core::now();
  run.kernel_seconds =
      core::state_of(device_)
          .stopwatch()
          .kernel_seconds([&] {
            for (std::uint64_t step = 0; step < steps_; ++step) {
              for (const auto& [first, second] : std::span(swaps_).first(step == 0 ? 0 : swaps_.size())) {
                const AnyArray kept = arguments[first].array();
                arguments[first] = with_array(arguments[first], arguments[second].array());
                arguments[second] = with_array(arguments[second], kept);
              }
              launch(arguments, run);
            }
          })
          .value_or(0);
  if (shared_) run.kernel_seconds = run.sharing.kernel_seconds;
  for (const Output& output : outputs_) {
    // For a read-only array that is swapped, the newest values are in its partner.
    std::size_t slot = output.slot;
    for (const auto& [first, second] : swaps_) {
      if (!slots_[output.slot].is_writable() && (first == output.slot || second == output.slot))
        slot = first + second - output.slot;
    }
    run.outputs.push_back(arguments[slot].array().reshaped(slots_[output.slot].argument.array().shape()));
    run.outputs.back().read_bytes();
  }
  run.total_seconds = core::now() - start;
  run.arguments = std::move(arguments);
  return run;
}

}  // namespace polykern::services
