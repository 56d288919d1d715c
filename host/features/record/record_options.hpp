// The options of `record`.
#pragma once

#include "engine/expand/device_choice.hpp"

namespace cldyno {

struct CaptureRequest {
  std::string pattern;  // as a shell matches file names
  std::int64_t launch = 1;
};

struct RecordOptions {
  std::vector<std::string> application;  // the program and its arguments

  std::vector<CaptureRequest> captures;
  std::string capture_folder = "captures";
  std::int64_t capture_bytes = std::int64_t{1} << 30;  // of all captures together

  std::vector<std::string> replacements;  // the folders of captures
  // Replacements are verified on these, and apply only there. The default is each capture's own.
  std::vector<DeviceChoice> devices;
  bool use_tuned = true;

  double timeout_seconds = 60;  // for cldyno's own builds and launches
};

}  // namespace cldyno
