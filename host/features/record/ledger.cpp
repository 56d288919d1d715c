#include "features/record/ledger.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/encoding.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using recorder::Activity;
using recorder::Function;
using recorder::Role;

constexpr std::size_t most_geometries = 64;
constexpr std::size_t most_programs = 2000;
constexpr std::size_t most_sampled_launches = 4096;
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

}  // namespace

GeometryUse* Ledger::Kernel::geometry_of(const recorder::CommandRecord& launch) {
  const std::pair key(launch.global, launch.local);
  if (const auto known = geometries.find(key); known != geometries.end()) return &known->second;
  if (geometries.size() == most_geometries) return nullptr;
  GeometryUse& use = geometries[key];
  for (std::size_t axis = 0; axis < std::min<std::size_t>(launch.axes, 3); ++axis) {
    use.global.push_back(static_cast<std::int64_t>(launch.global.at(axis)));
    if (launch.local[0] != 0) use.local.push_back(launch.local.at(axis));
  }
  return &use;
}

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
      return with_body<Named>(body, [&](Named named, const std::string& name) {
        process.kernels[named.id] = &kernels_[name];
        kernels_[name].totals.name = name;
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
    case Record::checking:
      return with_body<recorder::CheckingRecord>(body, [&](const auto& check, auto&&) {
        if (Kernel* kernel = found_in(process.kernels, static_cast<std::uint32_t>(check.kernel)))
          take_check(*kernel, seconds_at(check.start), seconds_at(check.end));
      });
    default: return;
  }
}

double Ledger::seconds_at(std::uint64_t nanoseconds) const {
  return std::clamp(1e-9 * static_cast<double>(nanoseconds) - origin_, 0.0, most_seconds);
}

void Ledger::cover(Role role, double start, double end) {
  if (role == Role::build) building_.add(start, end);
  if (role == Role::build) checking_.add(start, end);
  if (role != Role::other) waiting_.add(start, end);
  calling_.add(start, end);
}

void Ledger::take_check(Kernel& kernel, double start, double end) {
  for (Coverage* covered : {&kernel.checks, &checking_, &waiting_, &calling_})
    covered->add(start, end);
}

void Ledger::take_call(Process& process, const recorder::CallRecord& call) {
  const auto function = static_cast<std::size_t>(call.function);
  if (function >= calls_.size() || call.role > Role::build) return;
  const double start = seconds_at(call.start);
  const double end = std::max(start, seconds_at(call.end));
  cover(call.role, start, end);
  if (call.role != Role::other) process.open_calls.erase(call.thread);
  if (call.role != Role::build) {
    CallTotal& total = (call.role == Role::wait ? waits_ : calls_).at(function);
    ++total.calls;
    total.seconds += end - start;
  }
  // A blocking read is left out, since the host may need its data to go on.
  if (call.role == Role::wait && process.launching_threads.erase(call.thread) != 0 &&
      (call.function == Function::clFinish || call.function == Function::clWaitForEvents))
    ++habits.awaited_launches;
  if (drops_span(end - start)) return;
  constexpr std::array phases{calling_phase, waiting_phase, building_phase};
  add_span({.track = fmt::format("{} thread {} of {}", host_track, call.thread, process.name),
            .name = recorder::function_names.at(function),
            .start = start,
            .end = end,
            .phase = phases.at(static_cast<std::size_t>(call.role))});
}

void Ledger::take_launch(Process& process, const recorder::LaunchRecord& launch) {
  const recorder::CommandRecord& command = launch.command;
  take_call(process,
            {command.called, command.returned, launch.thread, launch.function, Role::other});
  take_command(process, command);
  process.launching_threads.insert(launch.thread);
  const double called = seconds_at(command.called);
  const double setting = 1e-9 * launch.argument_nanoseconds;
  CallTotal& total = calls_.at(static_cast<std::size_t>(Function::clSetKernelArg));
  total.calls += launch.argument_calls;
  total.seconds += setting;
  cover(Role::other, called - setting, called);
  habits.enqueue_seconds += setting + std::max(0.0, seconds_at(command.returned) - called);
}

void Ledger::take_command(Process& process, const recorder::CommandRecord& command) {
  const Device* device = found_in(process.devices, command.device);
  if (command.activity >= Activity::check || device == nullptr) return;
  if (command.activity != Activity::launch) {
    TransferTotal& total = transfers_[command.activity].totals;
    total.direction = direction_of(command.activity);
    ++total.count;
    total.bytes += size_in_log(command.bytes);
    habits.repeated_uploads += command.is_repeated != 0 ? 1 : 0;
    habits.repeated_bytes += command.is_repeated != 0 ? size_in_log(command.bytes) : 0;
  } else if (Kernel* kernel = found_in(process.kernels, command.kernel)) {
    ++kernel->totals.launches;
    kernel->devices.insert(&device->use);
    if (command.swap != recorder::Swap::none) ++kernel->swaps[command.swap];
    if (GeometryUse* use = kernel->geometry_of(command)) ++use->launches;
  }
}

void Ledger::take_completion(Process& process, const recorder::CompletionRecord& done) {
  const recorder::CommandRecord& command = done.command;
  Device* device = found_in(process.devices, command.device);
  const bool has_kernel =
      command.activity == Activity::launch || command.activity == Activity::check;
  Kernel* kernel = has_kernel ? found_in(process.kernels, command.kernel) : nullptr;
  if (command.activity >= Activity::other || device == nullptr || (has_kernel && kernel == nullptr))
    return;
  // The device's clock is its own, so it is anchored at the call that enqueued the command.
  const double seconds = seconds_between(done.started, done.ended);
  const double delay = std::max(0.0, seconds_between(done.queued, done.started));
  const double start = seconds_at(command.called) + delay;
  // A failed command has no times, and some drivers give the same small numbers for all.
  if (done.ended < 1000 || seconds < 0 || delay + seconds > latest_) {
    unreal_times_ += command.activity == Activity::launch ? 1 : 0;
    return;
  }
  if (command.activity == Activity::check) {
    process.last_ends[command.device] = done.ended;
    take_check(*kernel, start, start + seconds);
    if (!drops_span(seconds))
      add_span({fmt::format("queue {} of {}", command.queue, process.name),
                "check of " + kernel->totals.name, start, start + seconds});
    return;
  }
  // A CPU driver's first launch can stand in line for its compiler, after the event's start.
  if (kernel != nullptr && command.is_first != 0 && device->use.shares_host_memory &&
      seconds > 0.005 && building_.seconds(start, start + seconds) > 0.9 * seconds) {
    ++launches_in_builds_;
    return;
  }
  command_seconds_ += seconds;
  device->busy.add(start, start + seconds);
  const std::uint64_t last_end = std::exchange(process.last_ends[command.device], done.ended);
  if (kernel == nullptr) {
    transfers_[command.activity].totals.seconds += seconds;
    transfers_[command.activity].timed_bytes += static_cast<double>(command.bytes);
    if (command.is_repeated != 0) habits.repeated_seconds += seconds;
  } else {
    device->kernels.add(start, start + seconds);
    kernel->totals.seconds += seconds;
    if (GeometryUse* use = kernel->geometry_of(command)) use->seconds += seconds;
    const auto place = random_() % static_cast<std::size_t>(++kernel->totals.timed);
    if (kernel->sample.size() < most_sampled_launches) {
      kernel->sample.push_back(seconds);
    } else if (place < most_sampled_launches) {
      kernel->sample[place] = seconds;
    }
    if (command.is_first != 0) take_first_launch(kernel->totals.name, done, last_end, start);
  }
  if (drops_span(seconds)) return;
  add_span({fmt::format("queue {} of {}", command.queue, process.name),
            kernel != nullptr ? kernel->totals.name : name_of(direction_of(command.activity)),
            start, start + seconds});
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
  if (seconds != on_device) habits.enqueue_seconds -= seconds;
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

bool Ledger::drops_span(double seconds) {
  const bool drops = spans_left_out_ != 0 && seconds <= shortest_span_;
  spans_left_out_ += drops ? 1 : 0;
  return drops;
}

void Ledger::add_span(Span span) {
  spans_.push_back(std::move(span));
  if (spans_.size() < most_spans_ + most_spans_ / 2) return;
  spans_left_out_ += keep_longest(spans_, most_spans_);
  shortest_span_ = most_seconds;
  for (const Span& kept : spans_) shortest_span_ = std::min(shortest_span_, kept.end - kept.start);
}

void Coverage::add(double start, double end) {
  constexpr std::size_t count = 65536;
  start = std::max(start, 0.0);
  if (!(end > start)) return;
  if (bins_.empty()) bins_.resize(count);
  for (; end >= width_ * count; width_ *= 2, bins_per_second_ /= 2) {
    for (std::size_t i = 0; i < count; ++i)
      bins_[i] = i < count / 2 ? bins_[2 * i] + bins_[2 * i + 1] : 0;
  }
  for (auto i = static_cast<std::size_t>(start * bins_per_second_); i < count; ++i) {
    const double from = width_ * static_cast<double>(i);
    if (from >= end) break;
    bins_[i] = std::min(width_, bins_[i] + std::min(end, from + width_) - std::max(start, from));
  }
}

double Coverage::seconds() const { return std::accumulate(bins_.begin(), bins_.end(), 0.0); }

double Coverage::seconds(double start, double end) const {
  const auto bin = [&](double time) {
    return bins_.begin() + static_cast<std::ptrdiff_t>(std::clamp(
                               time * bins_per_second_, 0.0, static_cast<double>(bins_.size())));
  };
  return std::accumulate(bin(start), bin(std::max(start, end)), 0.0);
}

}  // namespace cldyno
