// The observer that passes a work-group's accesses and paths on to the models of a machine.
#pragma once

#include "simulator/runtime/group_runner.hpp"

namespace cldyno {

class PathObserver {
 public:
  virtual ~PathObserver() = default;
  // Notes that a work-item has counted a counter.
  virtual void add(std::size_t item, std::uint32_t counter) = 0;
};

class GroupTracer final : public GroupObserver {
 public:
  using Buffers = std::map<std::string, Pages>;

  GroupTracer(const HostCode& code, std::size_t thread, const Plan& plan, const Launch& launch,
              const Buffers& buffers, std::int64_t step);
  // Runs one work-group, and sends its accesses to `target` and its paths to `observer`.
  void run(std::int64_t group, Recorder& target, PathObserver* observer = nullptr);

  // The instrumented code uses these members.
  Recorder* recorder = nullptr;
  PathObserver* paths = nullptr;
  std::vector<std::int64_t> counters;

 private:
  std::uint64_t pointer_for(const Argument& argument);
  void turn_to(std::size_t item) override;
  [[nodiscard]] AddressSpace space_of(std::uint64_t pointer) const override;
  const std::byte* read_pixel(std::uint64_t pointer, std::size_t bytes) override;
  void write_pixel(std::uint64_t pointer, std::span<const std::byte> value) override;

  const Buffers& buffers_;
  std::vector<Pages> local_buffers_;
  GroupRunner runner_;
};

}  // namespace cldyno
