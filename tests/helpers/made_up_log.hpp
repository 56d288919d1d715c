// A recorder's log of one process, with one device and one kernel. Times are seconds from its
// start.
#pragma once

#include <cmath>
#include <string>

#include "recorder/log_format.hpp"

namespace cldyno {

struct MadeUpLog {
  // On the monotonic clock this lies in the past, even on a machine that has only just started.
  static constexpr double origin = 1;

  explicit MadeUpLog(bool shares_host_memory = false) {
    add(recorder::Record::process, recorder::Named{1}, "app");
    add(recorder::Record::device, recorder::DeviceRecord{0, shares_host_memory ? 1U : 0U},
        "card\ndriver");
    add(recorder::Record::kernel, recorder::KernelRecord{1, 7}, "k");
  }

  template <class Body>
  void add(recorder::Record kind, const Body& body, const std::string& text = "") {
    const recorder::Header header{
        kind, static_cast<std::uint32_t>(sizeof(recorder::Header) + sizeof body + text.size())};
    bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
    bytes.append(reinterpret_cast<const char*>(&body), sizeof body).append(text);
  }

  void call(recorder::Function function, recorder::Role role, double start, double end,
            std::uint32_t thread = 1) {
    add(recorder::Record::call, recorder::CallRecord{at(start), at(end), thread, function, role});
  }

  // A launch that is `marked` is a first one, and an upload is a repeated one.
  void command(recorder::Activity activity, double enqueued, double start, double end,
               bool marked = false) {
    recorder::CommandRecord record{};
    record.called = at(enqueued);
    record.returned = at(enqueued + enqueue_seconds);
    record.activity = activity;
    record.kernel = 1;
    record.is_timed = 1;
    (activity == recorder::Activity::launch ? record.is_first : record.is_repeated) =
        marked ? 1 : 0;
    if (activity == recorder::Activity::launch) {
      add(recorder::Record::launched,
          recorder::LaunchRecord{record, 1, 0, recorder::Function::clEnqueueNDRangeKernel});
    } else if (activity < recorder::Activity::check) {
      add(recorder::Record::enqueued, record);
    }
    constexpr double device_clock = 1000;
    add(recorder::Record::completed,
        recorder::CompletionRecord{record, at(device_clock + enqueued), at(device_clock + enqueued),
                                   at(device_clock + start), at(device_clock + end), 0, 0});
  }

  static std::uint64_t at(double seconds) {
    return static_cast<std::uint64_t>(std::llround(1e9 * (origin + seconds)));
  }

  double enqueue_seconds = 0;
  std::string bytes;
};

}  // namespace cldyno
