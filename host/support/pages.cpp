#include "support/pages.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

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

}  // namespace cldyno
