// Running a launch's work-groups on one host thread. Work-items run one after another, each as far
// as its next barrier.
#pragma once

#include <ucontext.h>
#include <array>
#include <deque>

#include "simulator/instrument/host_code.hpp"
#include "simulator/runtime/host_image.hpp"
#include "support/pages.hpp"

namespace cldyno {

// Returns the launch's work-group size, or else one that a driver would likely choose. The result
// has three axes.
Shape local_size_of(const Launch& launch);

class PathObserver {
 public:
  virtual ~PathObserver() = default;
  // Notes that a work-item has counted a counter.
  virtual void add(std::size_t item, std::uint32_t counter) = 0;
};

class GroupRunner {
 public:
  using Buffers = std::map<std::string, Pages>;

  GroupRunner(const HostCode& code, std::size_t thread, const Plan& plan, const Launch& launch,
              const Buffers& buffers, std::int64_t step);
  // Runs one work-group, and sends its accesses to `target` and its paths to `observer`.
  // Work-groups are numbered with x fastest.
  void run(std::int64_t group, Recorder& target, PathObserver* observer = nullptr);

  // The instrumented code uses these members.
  void wait_at_barrier();
  Recorder* recorder = nullptr;
  PathObserver* paths = nullptr;
  std::size_t item = 0;        // its number in the work-group
  std::size_t image_site = 0;  // of the image function that is being called
  std::vector<std::int64_t> counters;
  // `answers` holds the results of get_global_id() and the like, by query and axis.
  // builtins.cpp uses the same numbers. The fourth axis stands for any that is out of range.
  enum Answer {
    global_id,
    local_id,
    group_id,
    global_size,
    local_size,
    group_count,
    axes,
    global_offset
  };
  std::array<std::array<std::uint64_t, 4>, 8> answers{};

 private:
  struct Fibre {
    ucontext_t context;
    bool done;
  };

  void call_kernel() const;
  void bind(const Plan& plan, const Launch& launch, const Buffers& buffers, std::int64_t step);
  void run_fibres();
  // Calls body(number) for each work-item, with `answers` set for it.
  template <class Body>
  void for_each_item(const Body& body);

  HostCode::Function function_;
  std::vector<std::uint64_t> arguments_;
  std::vector<std::uint64_t> handles_;  // the addresses of the images, and the bits of the samplers
  std::deque<HostImage> images_;
  std::vector<Pages> values_;  // by-value arguments and local buffers
  std::vector<Fibre> fibres_;  // none without barriers
  std::shared_ptr<void> stacks_;
  ucontext_t scheduler_{};
  Fibre* running_ = nullptr;
};

}  // namespace cldyno
