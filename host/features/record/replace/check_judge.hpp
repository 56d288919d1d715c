// Giving verdicts on the recorder's checks, and stopping a replacement that fails one.
//
// While the application runs, this only compares memory. What needs a device waits until the
// application has ended: deciding whether a difference is rounding, and saving a failed launch.
#pragma once

#include "features/record/replace/check_comparison.hpp"
#include "recorder/check_format.hpp"

namespace cldyno {

class CheckJudge {
 public:
  // Makes the board in the recording's folder.
  CheckJudge(const std::filesystem::path& folder, std::vector<Replacement>& replacements);

  // Judges the checks that have ended, and returns whether others are under way.
  bool judge_ended();
  // Returns the new notices: of checks that could not be judged, and of those whose replacement has
  // run for longer than this. Nothing can take such a kernel out of the application's queue.
  Notices take_notices(double timeout_seconds);
  // Settles all that is left, completes the application's `replacements`, and stores the histories.
  void conclude(Session& session, const RecordOptions& options, Application& application);

 private:
  struct Open {
    std::size_t replacement;
    CheckFile file;
    CheckComparison comparison;  // its message is empty if the replacement did not finish
    bool has_passed = false;     // then it is only kept for its copy of the application's kernel
  };

  [[nodiscard]] CheckFile file_of(std::size_t number) const;
  // An error here must not leave the application running unwatched.
  void guarded(const std::function<void()>& work);
  void judge(std::size_t number);
  void end_checks();
  void pass(std::size_t replacement, const CheckFile& file, bool was_idle);
  // Stops all replacements of the same kernel, and returns whether any of them has been launched.
  bool stop_kernel_of(std::size_t replacement);
  // Returns why the replacement has failed this check, or an empty string if it has not.
  std::string examine(Session& session, const RecordOptions& options, const Open& check);
  CheckFailure record_failure(Session& session, const RecordOptions& options, const Open& check,
                              const std::string& message);

  std::filesystem::path folder_;
  std::vector<Replacement>& replacements_;
  std::shared_ptr<recorder::Board> board_;
  std::size_t begun_ = 0;
  std::vector<std::size_t> under_way_;
  std::map<std::size_t, double> running_since_;  // for the checks whose replacement has started
  std::map<std::pair<std::size_t, std::uint64_t>, int> idle_passes_;  // by replacement and mark
  std::vector<Open> open_;
  Notices notices_;
};

}  // namespace cldyno
