// What earlier runs have found out about one version of a replacement, on one device. It is kept in
// the cache folder, so losing it only means that the verification and the checks are repeated.
#pragma once

#include <filesystem>
#include <set>

#include "model/application.hpp"

namespace cldyno {

class ReplacementHistory {
 public:
  // `key` covers all that a verdict depends on. With an empty one, nothing is kept.
  explicit ReplacementHistory(const std::string& key);

  // Adds this to what another run may have stored meanwhile. A failure to store it is ignored.
  void store() const;

  struct Verification {
    double seconds_before = 0, seconds_after = 0;  // on the captured launch; 0 if not known
    SpeedVerdict verdict = SpeedVerdict::none;
    double relative_error = 0;  // the rounding error that it accepted
    bool met_original = false;  // it was compared with the application's kernel on other values
  };
  struct Run {
    std::int64_t launches = 0;
    double wall_seconds = 0, seconds_per_check = 0;
  };

  std::optional<Verification> verification;
  std::set<std::uint64_t> passed;                // the recorder's marks
  std::map<std::string, double> typical_values;  // the largest so far, of each short output
  std::optional<CheckFailure> failure;
  Run last_run;

 private:
  void read();

  std::filesystem::path path_;
};

}  // namespace cldyno
