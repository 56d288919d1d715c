// Running a launch's work-groups on one thread of the host. Items run one after another, each as
// far as its next barrier.
#pragma once

#include <ucontext.h>
#include <array>

#include "model/plan.hpp"
#include "simulator/host_code.hpp"
#include "support/pages.hpp"

namespace cldyno {

// The launch's own, or else a likely choice of the driver's. It has three axes.
Shape local_size_of(const Launch& launch);

class GroupRunner {
 public:
  using Buffers = std::map<std::string, Pages>;

  GroupRunner(const HostCode& code, std::size_t thread, const Launch& launch,
              const Buffers& buffers, std::int64_t step);
  // Groups are numbered with x fastest.
  void run(std::int64_t group, Recorder& target);

  // For the instrumented code.
  void wait_at_barrier();
  Recorder* recorder = nullptr;
  std::vector<std::int64_t> counters;
  // As builtin_table.cpp numbers them, by axis. The last entry answers for an axis that is none.
  enum Answer { global_id, local_id, group_id, global_size, local_size, group_count, axes };
  std::array<std::array<std::uint64_t, 4>, 7> answers{};

 private:
  struct Fibre {
    ucontext_t context;
    bool done;
  };

  void bind(const Launch& launch, const Buffers& buffers, std::int64_t step);
  void run_fibres();
  // Calls body(number) with the answers set for each item.
  template <class Body>
  void for_each_item(const Body& body);

  HostCode::Function function_;
  std::vector<std::uint64_t> arguments_;
  std::vector<Pages> values_;  // and local buffers
  std::vector<Fibre> fibres_;  // none without barriers
  std::shared_ptr<void> stacks_;
  ucontext_t scheduler_{};
  Fibre* running_ = nullptr;
};

}  // namespace cldyno
