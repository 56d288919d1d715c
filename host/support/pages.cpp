#include "support/pages.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

// The pattern repeats, so that checking a guard zone costs little more than reading it.
using Pattern = std::array<std::byte, 4096>;

// Read as floats or doubles, the pattern is ordinary numbers, which arithmetic changes. A NaN would
// stay NaN and hide the write.
Pattern pattern_of(std::size_t seed) {
  Pattern pattern;
  for (std::size_t at = 0; at < pattern.size(); at += 4) {
    const auto mixed = static_cast<std::uint32_t>((at / 4 + seed * 0x51ED27) * 0x9E3779B1);
    const std::uint32_t word = 0x40101010 | (mixed >> 8 & 0x7F7F7F);
    std::memcpy(&pattern[at], &word, sizeof word);
  }
  return pattern;
}

void write_pattern(std::span<std::byte> zone, std::size_t seed) {
  const Pattern pattern = pattern_of(seed);
  for (std::size_t at = 0; at < zone.size(); at += pattern.size())
    std::memcpy(&zone[at], pattern.data(), std::min(pattern.size(), zone.size() - at));
}

std::optional<Overrun> changes_in(std::span<std::byte> zone, std::size_t seed, std::int64_t start) {
  const Pattern pattern = pattern_of(seed);
  std::optional<Overrun> changes;
  for (std::size_t at = 0; at < zone.size(); at += pattern.size()) {
    const std::size_t size = std::min(pattern.size(), zone.size() - at);
    if (std::memcmp(&zone[at], pattern.data(), size) == 0) continue;
    for (std::size_t i = 0; i < size; ++i) {
      const std::int64_t offset = start + static_cast<std::int64_t>(at + i);
      if (zone[at + i] != pattern[i]) changes = Overrun{changes ? changes->first : offset, offset};
    }
  }
  return changes;
}

// Returns the number after `key` in a file of "key number" lines. With an empty key, it returns the
// file's first number.
double figure_in(const std::filesystem::path& path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double value = 0;
  return file >> value ? value : otherwise;
}

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
// This offset changes both the L1 and the L2 set. It is a multiple of 128, OpenCL's alignment for
// buffers.
constexpr std::size_t stagger_bytes = 5 * page_bytes + 1152;

}  // namespace

std::span<std::byte> Pages::map(std::size_t bytes, std::size_t margin_bytes) {
  const std::size_t alignment = bytes >= huge_page_bytes ? huge_page_bytes : page_bytes;
  const std::size_t usable = (bytes / alignment + 1) * alignment;
  const std::size_t size = usable + alignment + 2 * margin_bytes;
  void* start = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED && margin_bytes != 0) return map(bytes, 0);
  if (start != MAP_FAILED) {
    mapping_ = {start, [size](void* address) { ::munmap(address, size); }};
    start = static_cast<std::byte*>(start) + margin_bytes;
    std::size_t room = usable + alignment;
    std::align(alignment, usable, start, room);
  }
  if (start == MAP_FAILED || ::mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) {
    fail(Exit::device, "the host could not allocate {}; use smaller sizes or free some memory",
         format_bytes(static_cast<double>(bytes)));
  }
  if (alignment == huge_page_bytes) ::madvise(start, usable, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), usable};
}

Pages::Pages(std::size_t bytes) { bytes_ = map(bytes, 0).first(bytes); }

Pages Pages::guarded(std::size_t bytes, std::size_t number) {
  // The unmapped margin covers what a 32-bit index into floats can reach. Address space costs
  // nothing, unless it is limited.
  rlimit space{};
  ::getrlimit(RLIMIT_AS, &space);
  const std::size_t margin_bytes = space.rlim_cur == RLIM_INFINITY ? std::size_t{16} << 30 : 0;
  const std::size_t offset = guard_bytes + number % 16 * stagger_bytes;
  Pages pages;
  const auto all = pages.map(offset + bytes + guard_bytes, margin_bytes);
  pages.bytes_ = all.subspan(offset, bytes);
  pages.guards_ = {all.first(offset), all.subspan(offset + bytes), number};
  pages.touch();
  pages.guards_.fill();
  return pages;
}

void Pages::touch() const {
  parallel_for(std::ssize(bytes_), huge_page_bytes, [&](std::int64_t begin, std::int64_t end) {
    for (auto at = static_cast<std::size_t>(begin); at < static_cast<std::size_t>(end);
         at += page_bytes) {
      bytes_[at] = {};
    }
  });
}

void evict_host_caches(std::int64_t bytes) {
  static Pages eviction_memory;
  if (std::ssize(eviction_memory.bytes()) < bytes) {
    eviction_memory = Pages(static_cast<std::size_t>(bytes));
    eviction_memory.touch();
  }
  const volatile char* memory = eviction_memory.as<char>();
  parallel_for(bytes, 1 << 18, [memory](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; at += 64) [[maybe_unused]] const char byte = memory[at];
  });
}

double available_memory_bytes() {
  constexpr double unlimited = std::numeric_limits<double>::max();
  double bytes = figure_in("/proc/meminfo", "MemAvailable:", unlimited / 1024) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      const auto folder = "/sys/fs/cgroup" / group;
      bytes = std::min(bytes, figure_in(folder / "memory.max", "", unlimited) -
                                  figure_in(folder / "memory.stat", "anon", 0));
      if (group.empty()) break;
    }
  }
  rlimit limit{};
  ::getrlimit(RLIMIT_AS, &limit);
  return std::min(bytes, static_cast<double>(limit.rlim_cur));
}

void Guards::fill() const {
  write_pattern(before, 2 * seed);
  write_pattern(after, 2 * seed + 1);
}

std::optional<Overrun> Guards::overrun(std::size_t buffer_bytes) const {
  const auto past = changes_in(after, 2 * seed + 1, static_cast<std::int64_t>(buffer_bytes));
  return past ? past : changes_in(before, 2 * seed, -std::ssize(before));
}

}  // namespace cldyno
