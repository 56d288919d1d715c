// Comparing what the original and the replacement have written in one check.
#pragma once

#include "features/record/capture_arguments.hpp"
#include "features/record/replace/replacement.hpp"
#include "support/files.hpp"

namespace cldyno {

// A CheckFile is what the recorder has written for one check. It is also a launch to capture.
struct CheckFile : RawLaunch {
  CheckFile(const std::filesystem::path& path, std::size_t description_start);

  [[nodiscard]] std::int64_t launch() const {
    return static_cast<std::int64_t>(entries.number("number"));
  }

  // These have the results of each region between its guard zones. They are empty if neither kernel
  // may write the region.
  struct Results {
    std::string_view original, replacement;
    std::size_t guard_bytes = 0;
  };
  std::vector<Results> results;
};

struct CheckComparison {
  // They are listed from the best to the worst.
  enum class Kind {
    idle,  // they agree, but a replacement that does nothing would have passed too
    agrees,
    slight,  // the differences are small, and may be rounding
    large,   // they are large, but may be rounding where a sum cancels
    differs,
  };

  Kind kind = Kind::idle;
  std::string message{};
  double max_error = 0;
  double relative_error = 0;  // of the output that the message is about
};

// This adds the size of the original's results to the replacement's history.
CheckComparison compare_check(Replacement& replacement, const CheckFile& check);

}  // namespace cldyno
