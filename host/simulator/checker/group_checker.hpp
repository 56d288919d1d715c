// The observer that checks each access of one thread's work-groups, and then makes it.
#pragma once

#include <set>

#include "simulator/checker/async_copies.hpp"
#include "simulator/checker/ordering.hpp"
#include "toolchain/llvm/llvm_memory.hpp"

namespace cldyno {

// Reading uninitialised memory is harmless if the value is never used. A PoisonTrial runs a
// work-group again, with other values in some of those reads, and sees whether global memory ends
// up the same.
struct PoisonTrial {
  std::uint8_t poison = 0;
  std::int64_t poisoned_reads = 0;         // the first so many get it, and later ones 0
  std::set<std::uint32_t> spared_sites{};  // their reads get 0 too, and do not count
  std::int64_t most_loops = 0;             // if not 0, poison has made a loop endless beyond this

  struct Result {
    std::uint64_t print = 0;  // of what the work-group has written
    std::int64_t reads = 0, loops = 0;
    Sighting last_poisoned{};
  };
};

// What the checkers of a launch's threads have in common.
struct CheckedLaunch {
  const HostCode& code;
  const Plan& plan;
  const Launch& launch;
  std::int64_t step;
  const LaunchArrays& memory;
  Publications publications{};
  double deadline = HUGE_VAL;  // a work-group is abandoned then
};

class GroupChecker final : public GroupObserver {
 public:
  GroupChecker(CheckedLaunch& checked, std::size_t thread);

  // Returns whether the work-group has finished in time.
  bool run(std::int64_t group);
  // Leaves global memory as it was, and adds no sightings.
  PoisonTrial::Result run_trial(std::int64_t group, const PoisonTrial& trial);

  // The guarded code calls these. load() and atomic() return where to make the access, which is a
  // scrap of memory after a fault. `compared` points to what a compare-and-swap expects.
  const std::byte* load(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                        std::int64_t alignment);
  void store(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes, std::int64_t alignment,
             const std::byte* value);
  std::byte* atomic(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                    Atomicity atomicity, const std::byte* compared);
  // This copies a member of a struct, or a whole array.
  void copy(std::uint32_t site, std::uint64_t to, std::uint64_t from, std::int64_t bytes);
  void fill(std::uint32_t site, std::uint64_t pointer, std::uint8_t value, std::int64_t bytes);
  // Copies a struct that is passed by value to the callee's variable.
  void pass(std::uint32_t site, std::uint64_t variable, std::uint64_t given);
  // A private variable comes into scope, uninitialised.
  void declare(std::uint64_t variable);
  void miss_subscript(std::uint32_t site, std::uint64_t pointer, std::int64_t index,
                      std::int64_t length);
  // This comes once in 64 rounds of a function's loops.
  void loop() {
    if (++loops_ % 16 == 0) look_at_clock();
  }

  GroupRunner runner;
  Ordering ordering;
  AsyncCopies copies;
  std::vector<std::int64_t> paths;  // by work-item, a sum that tells which calls it is in
  std::map<Sighting::Key, Sighting> sightings;
  // A race between a plain read and an atomic update is none if the read's site is among `seeds`:
  // its value is then only a guess for a later atomic, as in a compare-and-swap loop.
  std::map<Sighting::Key, Sighting> unless_seeds;
  std::set<std::uint32_t> seeds;
  // These are some of the work-groups that have read uninitialised memory, by site.
  std::map<std::uint32_t, std::set<std::int64_t>> unset_readers;

 private:
  // An access whose place has passed the checks.
  struct Access {
    const CheckedArray* region = nullptr;
    std::int64_t offset = 0, bytes = 0;
    std::byte* memory = nullptr;
    std::uint32_t site = 0;
    Touch touch = Touch::none;
  };
  struct Cell;

  void turn_to(std::size_t item) override;
  void meet(const Party& party, std::span<const Wait> waits) override;
  [[nodiscard]] AddressSpace space_of(std::uint64_t pointer) const override;
  const std::byte* read_pixel(std::uint64_t pointer, std::size_t bytes) override;
  void write_pixel(std::uint64_t pointer, std::span<const std::byte> value) override;
  void miss_pixel(std::uint64_t image, const std::array<std::int64_t, 3>& pixel,
                  bool writes) override;

  [[nodiscard]] std::size_t region_of(std::uint64_t pointer) const {
    const std::size_t number = TaggedPointer::array(pointer);
    return number < region_count_ ? number : 0;
  }
  // Returns the memory of an access that is in place, and needs no fill and no log.
  [[nodiscard]] std::byte* plain_place(const CheckedArray& region, std::int64_t offset,
                                       std::int64_t bytes, std::int64_t alignment) const;
  [[gnu::noinline]] const std::byte* load_slowly(std::uint32_t site, std::uint64_t pointer,
                                                 std::int64_t bytes, std::int64_t alignment);
  [[gnu::noinline]] void store_slowly(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                      std::int64_t alignment, const std::byte* value);
  // After a fault the result has no region.
  Access place(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
               std::int64_t alignment, Touch touch);
  void refuse(const Access& access, std::size_t region, std::int64_t alignment);
  void fill_buffer(const Access& access);
  // Looks for races, and makes a plain write of `value`.
  void remember(const Access& access, const std::byte* value = nullptr);
  void remember_cell(const Access& part, Shadow::Page& page, const std::byte* value);
  bool judge_rivals(const Access& part, const Cell& cell, const std::byte* value);
  void note_race(const Access& part, Stamp rival);
  void note_seed(const Access& access);
  void read_unset(const Access& part, const std::byte* is_set);
  void log_for_trial(const Access& access);
  std::byte* scrap(std::int64_t bytes);
  void look_at_clock();
  void find_divergence(const Party& party, std::span<const Wait> waits);
  [[nodiscard]] Sighting sighting(Sighted what, const Access& access) const;
  void report(const Sighting& seen);

  CheckedLaunch& checked_;
  std::vector<CheckedArray> regions_;
  std::size_t region_count_ = regions_.size();
  std::deque<LazyBuffer> local_buffers_;
  std::deque<Shadow> local_shadows_;
  // A frame has a work-item's private variables, and then a byte for each that says if it is set.
  Pages frames_, scrap_;
  std::int64_t frame_bytes_, frame_stride_;
  std::byte* frame_ = nullptr;
  std::int64_t group_ = 0, loops_ = 0;
  std::vector<const std::byte*> last_atomics_;  // by work-item
  bool forgives_unset_ = false;
  std::exception_ptr failure_;

  const PoisonTrial* trial_ = nullptr;
  PoisonTrial::Result tried_;
  std::map<std::byte*, std::byte> overwritten_;
};

}  // namespace cldyno
