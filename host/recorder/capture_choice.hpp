// Choosing which launch of a kernel to capture, when the user has named none.
//
// That is the first launch, unless it changes no memory or is far smaller than later ones. Then
// later launches are tried, at growing intervals, and the best so far is kept.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace cldyno::recorder {

class CaptureChoice {
 public:
  struct Candidate {
    std::uint64_t number = 0, work_items = 0;
    double seconds = 0;
    bool changes_memory = false;
  };

  enum class Need {
    none,
    first,        // no other launch is kept, so a failure is to be reported
    better,       // the one that is kept is not good enough
    speculative,  // another is still being read, and may well be good enough
  };
  struct Decision {
    Need need = Need::none;
    std::uint64_t dropped = 0;  // the number of a useless launch that gives up its room, or 0
  };
  // Unless the need is `none`, call settle() or abandon() later.
  Decision decide(std::uint64_t number, std::uint64_t work_items);
  // Takes a launch that has been read. It returns the number of the one that is no longer needed,
  // which may be this one, or 0.
  std::uint64_t settle(const Candidate& candidate);
  // The launch could not be read. If `is_final`, no other could either.
  void abandon(bool is_final);

  // Takes the time of any launch of the kernel.
  void take_time(double seconds);

  [[nodiscard]] std::uint64_t chosen() const { return best_ ? best_->number : 0; }

 private:
  [[nodiscard]] bool is_short(const Candidate& candidate) const;

  std::optional<Candidate> best_;
  int under_way_ = 0, tries_ = 0;
  bool is_closed_ = false;
  std::uint64_t next_number_ = 1, most_work_items_ = 0;
  std::array<std::uint64_t, 32> times_{};  // launches by the bit width of their microseconds
};

}  // namespace cldyno::recorder
