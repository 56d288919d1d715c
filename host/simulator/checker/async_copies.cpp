#include "simulator/checker/async_copies.hpp"

#include "support/text.hpp"

namespace cldyno {

AsyncCopies::ItemState& AsyncCopies::state_of(std::size_t item) {
  if (item >= states_.size()) states_.resize(item + 1);
  return states_[item];
}

std::uint64_t AsyncCopies::ask(Copy copy, std::size_t item) {
  const std::size_t number = state_of(item).asked++;
  if (number == asked_.size()) {
    asked_.emplace_back(copy, item);
    if (copy.event == 0) copy.event = ++last_event_;
    under_way_.push_back(copy);
  } else if (copy != asked_[number].first) {
    report_(Sighted::copies_differ, copy.site, item);
  }
  return under_way_[under_way_.size() - asked_.size() + number].event;
}

void AsyncCopies::await(std::uint64_t event, std::uint32_t site, std::size_t item) {
  if (event == 0 || event > last_event_) report_(Sighted::no_such_event, site, item);
  state_of(item).awaited.push_back(event);
}

void AsyncCopies::compare_counts(std::size_t items) {
  for (std::size_t item = 0; item < items; ++item) {
    if (const std::size_t count = state_of(item).asked; count < asked_.size()) {
      report_(Sighted::copies_differ, asked_[count].first.site, asked_[count].second);
      break;
    }
  }
  asked_.clear();
}

void AsyncCopies::meet(std::size_t items, std::uint32_t site,
                       const std::function<void(const Copy&)>& make) {
  if (last_event_ == 0) return;
  compare_counts(items);
  for (const Copy& copy : under_way_) make(copy);
  const auto awaited = state_of(0).awaited;
  std::erase_if(under_way_, [&](const Copy& copy) { return contains(awaited, copy.event); });
  for (std::size_t item = 0; item < states_.size(); ++item) {
    if (states_[item].awaited != awaited) report_(Sighted::meetings_differ, site, item);
    states_[item].asked = 0;
    states_[item].awaited.clear();
  }
}

void AsyncCopies::end_group(std::size_t items, bool has_finished) {
  if (has_finished && last_event_ != 0) {
    compare_counts(items);
    for (const Copy& copy : under_way_) report_(Sighted::copy_not_awaited, copy.site, 0);
  }
  asked_.clear();
  under_way_.clear();
  states_.clear();
  last_event_ = 0;
}

}  // namespace cldyno
