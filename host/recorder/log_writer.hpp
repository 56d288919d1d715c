// One process's log. It is written as the process runs, so a crash loses none of it.
#pragma once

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
    append(kind, {reinterpret_cast<const char*>(&body), sizeof body}, text);
  }

 private:
  void append(Record kind, std::string_view body, std::string_view text);
  void seal(Header header);
  void open_chunk();

  std::string stem_;
  std::size_t chunks_ = 0, used_ = 0;
  Mapping chunk_;
};

}  // namespace cldyno::recorder
