#include "recorder/log_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <ctime>

namespace cldyno::recorder {

std::uint64_t now_nanoseconds() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

// A process id is used again, and is kept by exec, so the time is part of the name.
LogWriter::LogWriter(const std::string& folder)
    : stem_(folder + "/log/" + std::to_string(now_nanoseconds()) + "-" +
            std::to_string(::getpid()) + ".") {
  open_chunk();
  write(Record::process, Named{static_cast<std::uint32_t>(::getpid())},
        program_invocation_short_name);
}

void LogWriter::append(Record kind, std::string_view body, std::string_view text) {
  constexpr std::size_t most_text = 1000;
  text = text.substr(0, most_text);
  const std::size_t bytes = (sizeof(Header) + body.size() + text.size() + 7) / 8 * 8;
  if (chunk_.size() != 0 && used_ + bytes + sizeof(Header) > chunk_.size()) {
    seal({Record::continued, sizeof(Header)});
    open_chunk();
  }
  if (chunk_.size() == 0) return;
  std::ranges::copy(text, std::ranges::copy(body, chunk_.data() + used_ + sizeof(Header)).out);
  seal({kind, static_cast<std::uint32_t>(bytes)});
}

// The header is stored last, so that a reader never meets half a record.
void LogWriter::seal(Header header) {
  std::atomic_ref(*reinterpret_cast<std::uint64_t*>(chunk_.data() + used_))
      .store(std::bit_cast<std::uint64_t>(header), std::memory_order_release);
  used_ += header.bytes;
}

// Chunks grow from 16 KiB to 512 KiB, since some applications start thousands of short processes.
void LogWriter::open_chunk() {
  chunk_ = Mapping(stem_ + std::to_string(chunks_), 16384U << std::min<std::size_t>(chunks_, 5));
  ++chunks_;
  used_ = 0;
}

}  // namespace cldyno::recorder
