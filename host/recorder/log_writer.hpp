// One process's log. It is written as the process runs, so a crash loses none of it.
#pragma once

#include <cstring>
#include <deque>

#include "recorder/log_format.hpp"
#include "recorder/quiet_files.hpp"

namespace cldyno::recorder {

std::uint64_t now_nanoseconds();

class LogWriter {
 public:
  explicit LogWriter(const std::string& folder);

  // Once the disk is full, the log ends and this does nothing.
  template <class Body>
  void write(Record kind, const Body& body, std::string_view text = {}) {
    constexpr std::size_t most_text = 1000;
    text = text.substr(0, most_text);
    const std::size_t bytes = (sizeof(Header) + sizeof body + text.size() + 7) / 8 * 8;
    char* place = reserve(bytes);
    if (place == nullptr) return;
    std::memcpy(place, &body, sizeof body);
    text.copy(place + sizeof body, text.size());
    seal({kind, static_cast<std::uint32_t>(bytes)});
  }

 private:
  // Returns the place for the body of a record of this size, or null.
  char* reserve(std::size_t bytes);
  void seal(Header header);
  void open_chunk();
  bool reuse_chunk(const std::string& path);

  std::string stem_;
  std::size_t chunks_ = 0, used_ = 0;
  Mapping chunk_;
  std::deque<std::pair<std::size_t, Mapping>> full_;  // the latest large chunks, with their numbers
};

}  // namespace cldyno::recorder
