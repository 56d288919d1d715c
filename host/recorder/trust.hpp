// Deciding, launch by launch, whether a replacement may take the original's place or needs a check.
//
// A launch's kind is its geometry, its buffers' sizes, formats and overlaps, and its values. A kind
// is replaced once a check of it has passed. Further checks follow at growing intervals, since the
// data changes too. What has passed is a set of marks, which `cldyno record` keeps for later runs.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "recorder/check_format.hpp"

namespace cldyno::recorder {

// A Mark is a hash of something that a check has shown.
using Mark = std::uint64_t;

Mark mixed(std::uint64_t first, std::uint64_t second);

struct LaunchKind {
  // A Word is one lane of a value. A real one holds the bits of a double.
  struct Word {
    std::int64_t bits = 0;
    bool is_real = false;
  };

  [[nodiscard]] Mark exact() const;

  std::uint64_t shape = 0;  // a hash of all but the values
  std::vector<Word> words;
};

struct CheckSchedule {
  double spacing = 1;  // a costly check gets longer intervals
  // These are numbers of launches. The last one is checked too, if an earlier run has shown which
  // that is. The extra ones are checked even if the inputs seem to be the same as before.
  std::uint64_t last = 0;
  std::set<std::uint64_t> extra{};
  // A first launch of the captured kind needs no check if it has these inputs, or if they are not
  // known.
  std::optional<std::uint64_t> captured_inputs{};
};

class Trust {
 public:
  // `captured` is the kind that was verified before the application started, if there is one.
  Trust(const std::vector<Mark>& passed, std::optional<Mark> captured, CheckSchedule schedule);

  enum class Step { replace, check, wait, no_room };
  struct Decision {
    Step step = Step::replace;
    std::vector<Mark> marks{};  // what the check will have shown if it passes
  };

  // `number` counts the launches of all kernels of that name. `inputs` is a hash of the command, of
  // what the application has uploaded so far, and of that number.
  Decision decide(const LaunchKind& kind, std::uint64_t number, std::uint64_t inputs,
                  bool has_room);
  void take_verdict(const std::vector<Mark>& marks, CheckVerdict verdict);
  // Takes back a decision to check, which could not be carried out.
  void cancel(const std::vector<Mark>& marks);

  [[nodiscard]] bool has_passed(const LaunchKind& kind) const;

 private:
  [[nodiscard]] std::vector<Mark> marks_needed(const LaunchKind& kind) const;
  [[nodiscard]] bool is_free(std::size_t word) const;
  void note_values(const LaunchKind& kind);

  std::unordered_set<Mark> passed_, asked_;
  std::unordered_map<Mark, int> idle_passes_;
  std::vector<std::set<std::int64_t>> values_;  // the first few different ones of each word
  std::optional<Mark> captured_;
  CheckSchedule schedule_;
  std::uint64_t launches_ = 0, next_interval_ = 1, new_kinds_ = 0;
  bool is_overdue_ = false;
};

}  // namespace cldyno::recorder
