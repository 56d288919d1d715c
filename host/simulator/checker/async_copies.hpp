// The asynchronous copies of one work-group. Every work-item asks for each, and it is made once.
#pragma once

#include "simulator/checker/sightings.hpp"

namespace cldyno {

class AsyncCopies {
 public:
  // The strides count elements.
  struct Copy {
    std::uint64_t to, from, count, to_stride, from_stride, element_bytes, event;
    std::uint32_t site;
    bool operator==(const Copy&) const = default;
  };
  using Report = std::function<void(Sighted, std::uint32_t site, std::size_t item)>;

  explicit AsyncCopies(Report report) : report_(std::move(report)) {}

  // Returns the copy's event.
  std::uint64_t ask(Copy copy, std::size_t item);
  void await(std::uint64_t event, std::uint32_t site, std::size_t item);
  // This is for each barrier of a work-group of `items`. A copy can take place at any time until
  // it is awaited, so `make` is called for each that is under way.
  void meet(std::size_t items, std::uint32_t site, const std::function<void(const Copy&)>& make);
  void end_group(std::size_t items, bool has_finished);

 private:
  struct ItemState {
    std::size_t asked = 0;  // copies
    std::vector<std::uint64_t> awaited;
  };

  ItemState& state_of(std::size_t item);
  void compare_counts(std::size_t items);

  Report report_;
  std::vector<std::pair<Copy, std::size_t>> asked_;  // since the last barrier, with who asked first
  std::vector<Copy> under_way_;
  std::vector<ItemState> states_;
  std::uint64_t last_event_ = 0;
};

}  // namespace cldyno
