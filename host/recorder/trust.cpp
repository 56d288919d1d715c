#include "recorder/trust.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace cldyno::recorder {
namespace {

// A word that has had this many values is free, like a step counter or a seed.
constexpr std::size_t values_until_free = 16;
// An application whose launches are all different would otherwise pay for a check of each.
constexpr std::uint64_t most_new_kinds = 4096;

Mark free_mark(std::size_t word) { return mixed(0, word); }

// A free word is checked once in each of its classes. Kernels tend to go wrong at a sign, at a
// magnitude, or where a tile or a period does not divide the value.
std::vector<std::uint64_t> classes_of(LaunchKind::Word word) {
  const auto bits = static_cast<std::uint64_t>(word.bits);
  // These are the sign, the exponent in steps of 4, and whether it is a power of two.
  if (word.is_real) return {mixed(bits >> 54, bits << 12 == 0 ? 1 : 0)};
  const std::uint64_t size = word.bits < 0 ? -bits : bits;
  if (size < values_until_free) return {mixed(1, bits)};
  const auto width = static_cast<std::uint64_t>(std::bit_width(size));
  const std::uint64_t magnitude = width > 32 ? 33 : std::min<std::uint64_t>(width, 25);
  return {mixed(word.bits < 0 ? 2 : 3, magnitude), mixed(4, size % 8), mixed(5, size % 3),
          mixed(6, size % 5), mixed(7, static_cast<std::uint64_t>(std::countr_zero(size | 256)))};
}

// The intervals double at first, and then grow with the square root. So 1000 launches get about 23
// checks, and a million about 700.
std::uint64_t interval_after(std::uint64_t launches, double spacing) {
  const double root = 3 * spacing * std::sqrt(static_cast<double>(launches));
  return std::min(launches, static_cast<std::uint64_t>(root));
}

}  // namespace

// Marks are stored, but only in a cache whose key has the version of cldyno.
Mark mixed(std::uint64_t first, std::uint64_t second) {
  const auto scrambled = [](std::uint64_t value) {
    for (int round = 0; round < 2; ++round) value = (value ^ value >> 29) * 0x9E3779B97F4A7C15;
    return value ^ value >> 32;
  };
  return scrambled(scrambled(first + 1) + second);
}

Mark LaunchKind::exact() const {
  Mark mark = shape;
  for (const Word& word : words) mark = mixed(mark, static_cast<std::uint64_t>(word.bits));
  return mark;
}

Trust::Trust(const std::vector<Mark>& passed, std::optional<Mark> captured, CheckSchedule schedule)
    : passed_(passed.begin(), passed.end()), captured_(captured), schedule_(std::move(schedule)) {
  if (captured) passed_.insert(*captured);
}

bool Trust::is_free(std::size_t word) const {
  return (word < values_.size() && values_[word].size() > values_until_free) ||
         passed_.contains(free_mark(word));
}

void Trust::note_values(const LaunchKind& kind) {
  values_.resize(std::max(values_.size(), kind.words.size()));
  for (std::size_t i = 0; i < kind.words.size(); ++i) {
    if (values_[i].size() <= values_until_free) values_[i].insert(kind.words[i].bits);
  }
}

// A class counts only beside the same sizes and the same other values.
std::vector<Mark> Trust::marks_needed(const LaunchKind& kind) const {
  std::vector<std::size_t> free;
  Mark rest = kind.shape;
  for (std::size_t i = 0; i < kind.words.size(); ++i) {
    if (is_free(i)) free.push_back(i);
    rest = mixed(rest, is_free(i) ? free_mark(i) : static_cast<std::uint64_t>(kind.words[i].bits));
  }
  std::vector<Mark> marks{rest};
  for (const std::size_t i : free) {
    marks.push_back(free_mark(i));
    for (const std::uint64_t each : classes_of(kind.words[i]))
      marks.push_back(mixed(mixed(rest, i), each));
  }
  return marks;
}

bool Trust::has_passed(const LaunchKind& kind) const {
  return passed_.contains(kind.exact()) ||
         std::ranges::all_of(marks_needed(kind), [&](Mark mark) { return passed_.contains(mark); });
}

Trust::Decision Trust::decide(const LaunchKind& kind, std::uint64_t number, std::uint64_t inputs,
                              bool has_room) {
  const Mark exact = kind.exact();
  const Mark this_launch = mixed(exact, inputs);
  bool is_due = std::exchange(is_overdue_, false) || number == schedule_.last;
  if (++launches_ == next_interval_) {
    is_due = true;
    next_interval_ += interval_after(launches_, schedule_.spacing);
  }
  const bool is_captured =
      exact == captured_ &&
      (schedule_.captured_inputs ? inputs == schedule_.captured_inputs : launches_ == 1);
  is_due = !is_captured &&
           ((is_due && !passed_.contains(this_launch)) || schedule_.extra.contains(number));

  const bool is_trusted = has_passed(kind);
  if (is_trusted && !is_due) return {Step::replace};
  note_values(kind);
  std::vector<Mark> marks = marks_needed(kind);
  const auto is_unknown = [&](Mark mark) {
    return !passed_.contains(mark) && !asked_.contains(mark);
  };
  const bool is_new =
      !is_trusted && new_kinds_ < most_new_kinds && std::ranges::any_of(marks, is_unknown);
  if (!is_due && !is_new) return {Step::wait};
  if (!has_room) {
    is_overdue_ = is_due;  // or nothing would watch the launches after this one
    return {Step::no_room};
  }
  new_kinds_ += is_new ? 1 : 0;
  marks.insert(marks.end(), {exact, this_launch});
  asked_.insert(marks.begin(), marks.end());
  return {Step::check, marks};
}

void Trust::take_verdict(const std::vector<Mark>& marks, CheckVerdict verdict) {
  if (verdict == CheckVerdict::not_passed) return;  // they stay asked, and are not asked again
  for (const Mark mark : std::set(marks.begin(), marks.end())) {
    if (verdict == CheckVerdict::passed || ++idle_passes_[mark] == idle_passes_needed) {
      passed_.insert(mark);
    } else {
      asked_.erase(mark);
    }
  }
}

void Trust::cancel(const std::vector<Mark>& marks) {
  for (const Mark mark : marks) asked_.erase(mark);
  is_overdue_ = true;
}

}  // namespace cldyno::recorder
