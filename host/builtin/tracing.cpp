// Running the instrumented form of an OpenMP kernel.
#include <omp.h>
#include <filesystem>
#include <mutex>

#include "builtin/builtin.hpp"
#include "builtin/function.hpp"
#include "builtin/memory.hpp"
#include "support/error.hpp"

namespace cldyno {
namespace {

constexpr std::size_t site_slots = 1024;

struct TracedThread {
  struct Known {
    std::uint64_t key = 0;
    std::size_t site = 0;
  };
  Recorder* recorder = nullptr;
  std::int64_t flops = 0, instructions = 0;
  std::array<Known, site_slots> known{};
};

thread_local TracedThread traced_thread;

std::vector<Site>& site_table() {
  static std::vector<Site> sites(site_slots);
  return sites;
}

std::size_t site_number(std::uint64_t key, const Site& site) {
  static std::mutex mutex;
  static std::map<std::uint64_t, std::size_t> numbers;
  const std::lock_guard lock(mutex);
  const auto [found, is_new] = numbers.emplace(key, Event::first_site + numbers.size());
  if (is_new) site_table().at(found->second) = site;
  return found->second;
}

}  // namespace

// These functions are never inlined, so that `omp simd` cannot vectorise them.
[[gnu::noinline]] void count_flops(int flops) {
  traced_thread.flops += flops;
  ++traced_thread.instructions;
}

[[gnu::noinline]] void record_access(const void* address, std::size_t bytes, AccessKind kind,
                                     const std::source_location& place) {
  const std::uint64_t key = reinterpret_cast<std::uintptr_t>(place.file_name()) << 32 |
                            std::uint64_t{place.line()} << 16 | std::uint64_t{place.column()} << 8 |
                            bytes;
  std::size_t slot = key * 0x9E3779B97F4A7C15 >> 54;
  while (traced_thread.known[slot].key != key && traced_thread.known[slot].key != 0)
    slot = (slot + 1) % site_slots;
  TracedThread::Known& known = traced_thread.known[slot];
  if (known.key == 0) {
    known = {key,
             site_number(key, {std::filesystem::path(place.file_name()).filename(), place.line(),
                               kind, MemorySpace::global, static_cast<std::int64_t>(bytes)})};
  }
  traced_thread.recorder->add({known.site, reinterpret_cast<std::uintptr_t>(address)});
}

[[gnu::noinline]] void record_next_point() { traced_thread.recorder->add({Event::next_item, 0}); }

std::span<const Site> openmp_sites() { return site_table(); }

Operations trace_openmp(const Plan& plan, const std::map<std::string, Pages>& buffers,
                        const std::vector<Recorder*>& threads) {
  const Function& function = find_openmp_kernel(plan.programs.front().function);
  if (function.trace == nullptr)
    fail(Exit::device, "its work is done by a library, which cannot be instrumented");
  Call call(plan);
  for (const auto& [name, pages] : buffers) call.bind(name, pages.bytes().data());
  omp_set_num_threads(static_cast<int>(threads.size()));
#pragma omp parallel
  traced_thread.recorder = threads[static_cast<std::size_t>(omp_get_thread_num())];
  function.trace(call);
  Operations work;
#pragma omp parallel
#pragma omp critical
  {
    work.flops += static_cast<double>(std::exchange(traced_thread.flops, 0));
    work.float_instructions += static_cast<double>(std::exchange(traced_thread.instructions, 0));
  }
  return work;
}

std::string openmp_source(const std::string& file) {
  // The build generates this table from the files in host/builtin.
  static const std::map<std::string_view, std::string_view> sources{
#include "builtin_sources.inc"
  };
  return std::string(sources.contains(file) ? sources.at(file) : "");
}

}  // namespace cldyno
