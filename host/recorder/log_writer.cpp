#include "recorder/log_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <ctime>

namespace cldyno::recorder {
namespace {

constexpr std::size_t large_chunk_bytes = 512 << 10;

std::atomic_ref<std::uint64_t> header_at(const Mapping& chunk, std::size_t offset) {
  return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(chunk.data() + offset));
}

}  // namespace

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

char* LogWriter::reserve(std::size_t bytes) {
  if (chunk_.size() != 0 && used_ + bytes + sizeof(Header) > chunk_.size()) {
    seal({Record::continued, sizeof(Header)});
    open_chunk();
  }
  if (chunk_.size() == 0) return nullptr;
  header_at(chunk_, used_ + bytes - 8).store(0, std::memory_order_relaxed);  // the padding
  return chunk_.data() + used_ + sizeof(Header);
}

// The header is stored last, so that a reader never meets half a record, or an old one.
void LogWriter::seal(Header header) {
  const std::size_t start = std::exchange(used_, used_ + header.bytes);
  if (used_ < chunk_.size()) header_at(chunk_, used_).store(0, std::memory_order_relaxed);
  header_at(chunk_, start).store(std::bit_cast<std::uint64_t>(header), std::memory_order_release);
  for (const std::size_t ahead : {512U, 576U})
    __builtin_prefetch(chunk_.data() + std::min(used_ + ahead, chunk_.size()), 1);
}

// Chunks grow from 16 KiB, since some applications start thousands of short processes.
void LogWriter::open_chunk() {
  constexpr std::size_t most_kept = 16;
  if (chunk_.size() == large_chunk_bytes) full_.emplace_back(chunks_ - 1, std::move(chunk_));
  if (full_.size() > most_kept) full_.pop_front();
  const std::string path = stem_ + std::to_string(chunks_);
  if (!reuse_chunk(path))
    chunk_ = Mapping(
        path, std::min(large_chunk_bytes, std::size_t{16384} << std::min<std::size_t>(chunks_, 8)));
  ++chunks_;
  used_ = 0;
}

// New pages would cost more than all the rest of the logging.
bool LogWriter::reuse_chunk(const std::string& path) {
  while (!full_.empty() && std::bit_cast<Header>(header_at(full_.front().second, 0).load()).kind ==
                               Record::consumed) {
    auto [number, chunk] = std::move(full_.front());
    full_.pop_front();
    header_at(chunk, 0).store(0);
    // The reader deletes a chunk that has lain unused for long.
    if (std::rename((stem_ + std::to_string(number)).c_str(), path.c_str()) != 0) continue;
    chunk_ = std::move(chunk);
    return true;
  }
  return false;
}

}  // namespace cldyno::recorder
