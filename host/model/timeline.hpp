// What happened when, on the monotonic clock that all processes of the machine share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cldyno {

struct Span {
  std::string track;  // "host", a thread whose name starts with that, or a queue
  std::string name;
  double start = 0, end = 0;
  std::int64_t count = 1;  // commands that follow each other may be merged
  std::optional<std::size_t> result = std::nullopt;
  std::optional<double> bytes_per_second = std::nullopt;  // of launches
  std::string phase{};  // of a span on the host, if it is not named after its phase
  // In a recording, a launch has its sizes, and shares a link with the call that enqueued it.
  std::string geometry{};
  std::int64_t link = 0;
};

constexpr const char* host_track = "host";

// Appends a command's span, or merges it into the last span if that is the same command and `each`
// is not set.
void add_command(std::vector<Span>& spans, const Span& span, bool each);

// Keeps the `most` longest spans, in order of their starts, and returns how many it dropped.
std::int64_t keep_longest(std::vector<Span>& spans, std::size_t most);

}  // namespace cldyno
