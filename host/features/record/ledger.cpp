#include "features/record/ledger.hpp"

#include <algorithm>
#include <cstring>

#include "support/encoding.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using recorder::Activity;
using recorder::Function;
using recorder::Role;

constexpr std::size_t most_programs = 2000;
// No command takes a year, so a longer time comes from a damaged record or a driver's fault.
constexpr double most_seconds = 3e7;

Direction direction_of(Activity transfer) {
  return static_cast<Direction>(static_cast<int>(transfer) - static_cast<int>(Activity::upload));
}

// Calls `visit` with the struct at the start of a record and the text after it.
template <class Body, class Visitor>
void with_body(std::string_view bytes, const Visitor& visit) {
  if (bytes.size() < sizeof(Body)) return;
  Body body{};
  std::memcpy(&body, bytes.data(), sizeof body);
  bytes.remove_prefix(sizeof body);
  visit(body, bytes.empty() ? std::string() : as_utf8(bytes.substr(0, bytes.find('\0'))));
}

// The result is negative if the times are in the other order.
double seconds_between(std::uint64_t from, std::uint64_t to) {
  return 1e-9 * static_cast<double>(static_cast<std::int64_t>(to - from));
}

template <class Map>
typename Map::mapped_type found_in(const Map& map, std::uint32_t id) {
  const auto found = map.find(id);
  return found != map.end() ? found->second : nullptr;
}

// Sizes are kept far from overflow, whatever the log says.
std::int64_t size_in_log(std::uint64_t size) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(size, 1ULL << 40));
}

std::string thread_track(std::uint32_t thread, const std::string& process) {
  return fmt::format("{} thread {} of {}", host_track, thread, process);
}

std::string queue_track(std::uint32_t queue, const std::string& process) {
  return fmt::format("queue {} of {}", queue, process);
}

// JavaScript holds 53 bits of a number.
std::int64_t link_of(const recorder::CommandRecord& launch, const std::string& process) {
  return static_cast<std::int64_t>(hash(process, launch.called + launch.queue) >> 11);
}

}  // namespace

Ledger::Chunk Ledger::read(const std::string& process, std::string_view chunk) {
  Process& own = processes_[process];
  latest_ = now_seconds() - origin_ + 1;
  recorder::Header header{};
  while (chunk.size() >= sizeof header) {
    std::memcpy(&header, chunk.data(), sizeof header);
    if (header.kind == recorder::Record::continued) return Chunk::continued;
    if (header.kind == recorder::Record::none) break;
    if (header.bytes < sizeof header || header.bytes > chunk.size()) return Chunk::damaged;
    take(own, header.kind, chunk.substr(sizeof header, header.bytes - sizeof header));
    chunk.remove_prefix(header.bytes);
  }
  return Chunk::last;
}

void Ledger::end_open_calls(double seconds) {
  for (auto& [name, process] : processes_) {
    for (auto [thread, call] : std::exchange(process.open_calls, {})) {
      call.end = static_cast<std::uint64_t>(1e9 * (origin_ + seconds));
      take_call(process, call);
      habits.ended_in_wait = habits.ended_in_wait || call.role == Role::wait;
    }
  }
}

void Ledger::take(Process& process, recorder::Record kind, std::string_view body) {
  using recorder::Named, recorder::Record;
  switch (kind) {
    case Record::process:
      return with_body<Named>(body, [&](Named named, const std::string& name) {
        process.name = fmt::format("{} {}", name, named.id);
      });
    case Record::device:
      return with_body<recorder::DeviceRecord>(body, [&](auto record, const std::string& text) {
        auto lines = lines_of(text);
        lines.resize(2);
        Device* device = process.devices[record.id] = &devices_[text];
        device->use = {lines[0], lines[1], record.shares_host_memory != 0};
      });
    case Record::kernel:
      return with_body<recorder::KernelRecord>(body, [&](auto record, const std::string& name) {
        Kernel kernel{name, std::to_string(record.program), {}, {}, {}, {}};
        process.kernels[static_cast<std::uint32_t>(record.id)] =
            &kernels_.try_emplace(kernel.key(), kernel).first->second;
      });
    case Record::entered:
      return with_body<recorder::CallRecord>(
          body, [&](const auto& call, auto&&) { process.open_calls[call.thread] = call; });
    case Record::call:
      return with_body<recorder::CallRecord>(
          body, [&](const auto& call, auto&&) { take_call(process, call); });
    case Record::enqueued:
      return with_body<recorder::CommandRecord>(
          body, [&](const auto& command, auto&&) { take_command(process, command); });
    case Record::launched:
      return with_body<recorder::LaunchRecord>(
          body, [&](const auto& launch, auto&&) { take_launch(process, launch); });
    case Record::completed:
      return with_body<recorder::CompletionRecord>(
          body, [&](const auto& done, auto&&) { take_completion(process, done); });
    case Record::build:
      return with_body<recorder::BuildRecord>(
          body,
          [&](const auto& build, const std::string& names) { take_build(process, build, names); });
    case Record::bypass:
      return with_body<Named>(body,
                              [&](Named, const std::string& name) { bypasses_.insert(name); });
    case Record::untimed:
      return with_body<recorder::UntimedRecord>(
          body, [&](const auto& stretch, auto&&) { take_untimed(process, stretch); });
    case Record::own:
      return with_body<recorder::OwnRecord>(
          body, [&](const auto& own, auto&&) { take_own(process, own); });
    case Record::failed:
      return with_body<recorder::FailureRecord>(
          body, [&](const auto& failure, const auto& kernel) { take_failure(failure, kernel); });
    case Record::references:
      return with_body<recorder::ReferenceRecord>(body, [&](const auto& record, auto&&) {
        if (const auto place = static_cast<std::size_t>(record.object); place < references_.size())
          references_.at(place).add(static_cast<double>(launches_), record.change);
      });
    default: return;
  }
}

double Ledger::seconds_at(std::uint64_t nanoseconds) const {
  return std::clamp(1e-9 * static_cast<double>(nanoseconds) - origin_, 0.0, most_seconds);
}

void Ledger::cover(Role role, double start, double end) {
  if (role == Role::build) building_.cover(start, end);
  if (role == Role::build) owning_.cover(start, end);
  if (role != Role::other) waiting_or_building_.cover(start, end);
  if (role != Role::other) waiting_.cover(start, end);
  calling_.cover(start, end);
}

void Ledger::cover_own(double start, double end) {
  for (Coverage* covered : {&owning_, &waiting_, &calling_}) covered->cover(start, end);
}

void Ledger::take_own(Process& process, const recorder::OwnRecord& own) {
  const double start = seconds_at(own.start);
  const double end = seconds_at(own.end);
  if (Kernel* kernel = found_in(process.kernels, own.kernel))
    return kernel->checks.cover(start, end);
  cover_own(start, end);
  if (end > start && !spans_.drops(end - start))
    spans_.add({.track = thread_track(own.thread, process.name),
                .name = own_phase,
                .start = start,
                .end = end});
}

void Ledger::take_failure(const recorder::FailureRecord& failure, const std::string& kernel) {
  constexpr std::size_t most_kinds = 1000;
  if (static_cast<std::size_t>(failure.function) >= calls_.size()) return;
  const std::tuple kind(failure.function, failure.error, kernel);
  if (failures_.size() < most_kinds || failures_.contains(kind)) ++failures_[kind];
}

void Ledger::take_call(Process& process, const recorder::CallRecord& call,
                       const recorder::CommandRecord* timed_launch) {
  const auto function = static_cast<std::size_t>(call.function);
  if (function >= calls_.size() || call.role > Role::build) return;
  const double start = seconds_at(call.start);
  const double end = std::max(start, seconds_at(call.end));
  const double seconds = call.calls * (end - start);
  cover(call.role, end - seconds, end);
  if (call.role != Role::other) process.open_calls.erase(call.thread);
  if (call.role != Role::build) {
    CallTotal& total = (call.role == Role::wait ? waits_ : calls_).at(function);
    total.calls += call.calls;
    total.seconds += seconds;
  }
  if (call.function == Function::clSetKernelArg) enqueueing_.add(end, seconds);
  // A blocking read is left out, since the host may need its data to go on.
  if (call.role == Role::wait && process.launching_threads.erase(call.thread) != 0 &&
      (call.function == Function::clFinish || call.function == Function::clWaitForEvents))
    awaited_.add(end, 1);
  // A sample of the quick calls has no place in the timeline.
  if (call.calls != 1 || spans_.drops(end - start)) return;
  constexpr std::array phases{calling_phase, waiting_phase, building_phase};
  spans_.add({.track = thread_track(call.thread, process.name),
              .name = recorder::function_names.at(function),
              .start = start,
              .end = end,
              .phase = phases.at(static_cast<std::size_t>(call.role)),
              .link = timed_launch != nullptr ? link_of(*timed_launch, process.name) : 0});
}

void Ledger::take_launch(Process& process, const recorder::LaunchRecord& launch) {
  const recorder::CommandRecord& command = launch.command;
  take_call(process,
            {command.called, command.returned, launch.thread, launch.function, Role::other},
            command.is_timed != 0 ? &command : nullptr);
  take_command(process, command);
  process.launching_threads.insert(launch.thread);
  const double called = seconds_at(command.called);
  const double in_call = std::max(0.0, seconds_at(command.returned) - called);
  enqueueing_.add(called, called + in_call, in_call);
  hook_seconds_.add(called, 1e-9 * launch.own_nanoseconds);
  if (command.is_first == 0 && command.is_timed == 0) without_event_.add(in_call);
  if (command.is_first == 0 && command.adds_event != 0) with_event_.add(in_call);
  ++launches_;
}

void Ledger::take_command(Process& process, const recorder::CommandRecord& command) {
  const Device* device = found_in(process.devices, command.device);
  if (command.activity >= Activity::check || device == nullptr) return;
  if (command.activity != Activity::launch) {
    Transfers& transfers = transfers_[command.activity];
    transfers.times.count(command);
    if (command.is_timed == 0) transfers.known_bytes += static_cast<double>(command.bytes);
    TransferTotal& total = transfers.totals;
    total.direction = direction_of(command.activity);
    ++total.count;
    total.bytes += size_in_log(command.bytes);
    if (command.is_repeated != 0) {
      repeats_.add(seconds_at(command.called), 1);
      repeated_bytes_.add(seconds_at(command.called),
                          static_cast<double>(size_in_log(command.bytes)));
    }
  } else if (Kernel* kernel = found_in(process.kernels, command.kernel)) {
    kernel->times.count(command);
    kernel->devices.insert(&device->use);
    if (command.swap != recorder::Swap::none) ++kernel->swaps[command.swap];
  }
  if (command.adds_event != 0)
    (command.activity == Activity::launch ? launch_events_ : transfer_events_)
        .add(seconds_at(command.called), 1);
}

void Ledger::take_completion(Process& process, const recorder::CompletionRecord& done) {
  const recorder::CommandRecord& command = done.command;
  Device* device = found_in(process.devices, command.device);
  const bool is_own = command.activity >= Activity::check;
  const bool has_kernel = command.activity == Activity::launch || is_own;
  Kernel* kernel = has_kernel ? found_in(process.kernels, command.kernel) : nullptr;
  if (command.activity >= Activity::other || device == nullptr || (has_kernel && kernel == nullptr))
    return;
  // The device's clock is its own, so it is anchored at the call that enqueued the command.
  const double seconds = seconds_between(done.started, done.ended);
  const double delay = std::max(0.0, seconds_between(done.queued, done.started));
  const double start = seconds_at(command.called) + delay;
  const double end = start + seconds;
  if (!has_real_times(done) || seconds < 0 || delay + seconds > latest_) {
    unreal_times_ += command.activity == Activity::launch ? 1 : 0;
    return;
  }
  const std::uint64_t last_end = std::exchange(process.last_ends[command.device], done.ended);
  const Run run{&process, device, kernel, command, start, end};
  if (is_own) {
    cover_own(start, end);
    if (command.activity == Activity::check) kernel->checks.cover(start, end);
    add_span(run);
  } else if (kernel == nullptr) {
    take_transfer(done, start, end);
    device->busy.cover(start, end);
    add_span(run);
  } else {
    // A CPU driver's first launch can stand in line for its compiler, after the event's start.
    const bool in_doubt = command.is_first != 0 && device->use.shares_host_memory &&
                          seconds > 0.005 && building_.sum(start, end) > 0.9 * seconds;
    kernel->times.take(done, seconds, in_doubt);
    if (in_doubt) {
      doubted_.push_back(run);
    } else {
      place_launch(run);
    }
    if (command.is_first != 0) take_first_launch(kernel->name, done, last_end, start);
  }
}

void Ledger::place_launch(const Run& run) {
  run.device->kernels.cover(run.start, run.end);
  run.device->busy.cover(run.start, run.end);
  launches_run_.add(run.start, run.end, 1);
  kernel_seconds_.add(run.start, run.end, run.end - run.start);
  add_span(run);
}

void Ledger::add_span(const Run& run) {
  const auto& [process, device, kernel, command, start, end] = run;
  if (spans_.drops(end - start)) return;
  Span span{queue_track(command.queue, process->name), {}, start, end};
  if (command.activity == Activity::launch) {
    const auto [global, local] = sizes_of(command);
    span.name = kernel->key();
    span.geometry = crossed(global) + " / " + (local.empty() ? "auto" : crossed(local));
    span.link = link_of(command, process->name);
  } else if (command.activity >= Activity::check) {
    span.name = command.activity == Activity::check ? check_span : capture_span;
  } else {
    span.name = name_of(direction_of(command.activity));
  }
  spans_.add(std::move(span));
}

void Ledger::take_transfer(const recorder::CompletionRecord& done, double start, double end) {
  const recorder::CommandRecord& command = done.command;
  transfers_[command.activity].times.take(done, end - start, false);
  transfers_[command.activity].known_bytes += static_cast<double>(command.bytes);
  const double stands_for = (1 + odds_of(done)) * (end - start);
  if (command.activity <= Activity::download) moving_.add(start, end, stands_for);
  if (command.is_repeated != 0) repeated_seconds_.add(start, end, stands_for);
}

void Ledger::take_untimed(Process& process, const recorder::UntimedRecord& stretch) {
  Device* device = found_in(process.devices, stretch.device);
  const double start = stretch.start - origin_;
  const double end = stretch.end - origin_;
  const double seconds = stretch.launch_seconds + stretch.delay_seconds;
  const bool is_possible = start >= 0 && start <= end && end <= latest_ &&
                           stretch.delay_seconds >= 0 && stretch.copy_seconds >= 0 &&
                           seconds + stretch.copy_seconds <= latest_;
  if (device == nullptr || !is_possible) return;
  device->kernels.cover(start, end, seconds);
  device->busy.cover(start, end, seconds + stretch.copy_seconds);
  launches_run_.add(start, end, stretch.launches);
  kernel_seconds_.add(start, end, seconds);
  Kernel* delayer = found_in(process.kernels, stretch.delayer);
  (delayer != nullptr ? delayer->times.own_delays : delays_) += stretch.delay_seconds;
  if (stretch.launches == 0) return;
  auto& track = process.queue_tracks[stretch.queue];
  if (track.empty()) track = queue_track(stretch.queue, process.name);
  spans_.add_stretch(track, start, end, stretch.launches);
}

// A driver may compile within the call, or between the moment when the launch could start and its
// start.
void Ledger::take_first_launch(const std::string& kernel, const recorder::CompletionRecord& done,
                               std::uint64_t last_end, double start) {
  constexpr double least_seconds = 1e-3;
  const double called = seconds_at(done.command.called);
  const double in_call = seconds_at(done.command.returned) - called;
  const std::uint64_t ready =
      std::max({done.queued, done.submitted, last_end <= done.started ? last_end : 0});
  const double on_device = std::min(seconds_between(ready, done.started), start - called);
  const double seconds = std::max(on_device, in_call - seconds_between(done.started, done.ended));
  if (seconds < least_seconds) return;
  const double from = seconds == on_device ? start - seconds : called;
  cover(Role::build, from, from + seconds);
  if (seconds != on_device) compiling_in_calls_.add(from, from + seconds, seconds);
  BuildTotal& total = build_total(BuildStage::first_launch, hash(kernel));
  program_names_[hash(kernel)] = kernel;
  ++total.count;
  total.seconds += seconds;
}

BuildTotal& Ledger::build_total(BuildStage kind, std::uint64_t program) {
  const bool has_room = builds_.size() < most_programs || builds_.contains({kind, program});
  BuildTotal& total = builds_[{kind, has_room ? program : 0}];
  total.kind = kind;
  return total;
}

void Ledger::take_build(Process& process, const recorder::BuildRecord& build,
                        const std::string& kernels) {
  if (build.kind > recorder::BuildKind::failed) return;
  const double seconds = std::min(seconds_between(0, build.nanoseconds), most_seconds);
  BuildTotal& total = build_total(static_cast<BuildStage>(build.kind), build.program);
  ++total.count;
  total.seconds += seconds;
  if (!kernels.empty() && program_names_.size() < most_programs)
    program_names_[build.program] = kernels;
  if (build.kind != recorder::BuildKind::source) return;
  if (process.programs.contains(build.program)) habits.rebuild_seconds += seconds;
  if (process.programs.size() < most_programs) process.programs.insert(build.program);
}

}  // namespace cldyno
