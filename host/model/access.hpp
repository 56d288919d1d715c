// The stream of memory accesses that an instrumented kernel gives.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace cldyno {

// A streaming store bypasses the caches.
enum class AccessKind { load, store, atomic, streaming_store };
enum class MemorySpace { global, constant, local };

// A Site is one load, store or atomic operation in the code.
struct Site {
  std::string file;
  std::int64_t line = 0;
  AccessKind kind = AccessKind::load;
  MemorySpace space = MemorySpace::global;
  std::int64_t bytes = 0;
  bool of_image = false;
};

// An Event is one execution of a site, or else a marker that a work-item starts, or resumes after a
// barrier.
class Event {
 public:
  static constexpr std::size_t first_item = 0, next_item = 1, first_site = 2, max_sites = 1 << 16;

  Event() = default;
  Event(std::size_t site, std::uint64_t address) : bits_(address << 16 | site) {}
  [[nodiscard]] std::size_t site() const { return bits_ % max_sites; }
  [[nodiscard]] std::uint64_t address() const { return bits_ >> 16; }

 private:
  std::uint64_t bits_;
};

// A Recorder receives one thread's events, and processes them in batches.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  void add(Event event) {
    batch_[size_++] = event;
    if (size_ == batch_.size()) flush();
  }
  void flush() {
    take({batch_.data(), size_});
    size_ = 0;
  }

 private:
  virtual void take(std::span<const Event> events) = 0;

  std::array<Event, 2048> batch_;
  std::size_t size_ = 0;
};

}  // namespace cldyno
