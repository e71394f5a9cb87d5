#include "runtime/core/trace.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/driver.hpp"
#include "runtime/core/json.hpp"

namespace polykern::core {
namespace {

constexpr std::array kTrackNames{"build", "upload", "download", "kernel", "copy", "wait"};
// Drivers slow down with many live events, so older ones are read and released.
constexpr std::size_t kMostUnresolved = 1024;

}  // namespace

void Trace::add(const std::string& device, Track track, std::string name, double start, std::size_t bytes) {
  if (enabled_) add_span(device, track, std::move(name), start, now() - start, bytes);
}

void Trace::add_span(const std::string& device, Track track, std::string name, double start, double seconds,
                     std::size_t bytes) {
  if (!enabled_) return;
  const std::scoped_lock lock(mutex_);
  spans_.push_back({device, track, std::move(name), start, seconds, bytes, nullptr});
}

void Trace::add_kernel(const std::string& device, std::string name, std::shared_ptr<Signal> signal) {
  const std::scoped_lock lock(mutex_);
  const double start = signal->queued_at;
  spans_.push_back({device, Track::kernel, std::move(name), start, 0, 0, std::move(signal), true});
  if (spans_.size() - resolved_ > kMostUnresolved) resolve_until(spans_.size() - kMostUnresolved / 2);
}

void Trace::resolve_until(std::size_t end) {
  for (; resolved_ < end; ++resolved_) {
    Span& span = spans_[resolved_];
    if (!span.signal) continue;
    try {
      span.signal->wait();
      span.seconds = span.signal->seconds_until(*span.signal).value_or(0);
    } catch (const Error&) {
      span.name += " (failed)";  // waiting for the launch reports the error
    }
    span.signal.reset();
  }
}

void Trace::add_timeline(std::string json) {
  const std::scoped_lock lock(mutex_);
  timelines_.push_back(std::move(json));
}

std::string Trace::to_json() {
  const std::scoped_lock lock(mutex_);
  resolve_until(spans_.size());
  std::vector<Span> spans = spans_;
  std::ranges::stable_sort(spans, {}, &Span::start);

  auto events = Json::array();
  const auto name_event = [&](const char* kind, std::size_t process, std::size_t thread,
                              const std::string& name) {
    events.push_back(
        {{"ph", "M"}, {"name", kind}, {"pid", process}, {"tid", thread}, {"args", {{"name", name}}}});
  };
  std::map<std::string, std::size_t> processes;
  std::map<std::pair<std::size_t, Track>, std::vector<double>> row_ends;
  for (const Span& span : spans) {
    const auto [known, is_new] = processes.try_emplace(span.device, processes.size() + 1);
    const std::size_t process = known->second;
    if (is_new) name_event("process_name", process, 0, span.device);

    // A queued kernel starts when the one before it ends. Anything else that overlaps gets a row of its own.
    std::vector<double>& ends = row_ends[{process, span.track}];
    const bool queued = span.is_queued && !ends.empty();
    const double start = queued ? std::max(span.start, ends.front()) : span.start;
    const std::size_t row =
        std::ranges::find_if(ends, [&](double end) { return end <= start; }) - ends.begin();
    const char* track = kTrackNames.at(static_cast<std::size_t>(span.track));
    const std::size_t thread = 1000 * process + 100 * static_cast<std::size_t>(span.track) + row;
    if (row == ends.size()) {
      ends.emplace_back();
      name_event("thread_name", process, thread, track);
    }
    ends[row] = start + span.seconds;

    events.push_back({{"ph", "X"},
                      {"name", span.name},
                      {"cat", track},
                      {"pid", process},
                      {"tid", thread},
                      {"ts", (start - spans.front().start) * 1e6},
                      {"dur", span.seconds * 1e6}});
    if (span.bytes != 0) events.back()["args"] = {{"bytes", span.bytes}};
  }
  for (std::size_t workers = 0; const std::string& timeline : timelines_) {
    const std::size_t first_id = 10'000 * ++workers;  // keeps each worker's processes and threads apart
    for (Json worker = Json::parse(timeline); Json & event : worker.at("traceEvents")) {
      for (const char* id : {"pid", "tid"}) event[id] = first_id + event.at(id).get<std::size_t>();
      events.push_back(std::move(event));
    }
  }
  const Json document{{"traceEvents", events}, {"displayTimeUnit", "ms"}};
  return document.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace polykern::core
