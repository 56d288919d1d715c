// `record`: run an application with the recorder in it, and report what it did.
#pragma once

#include "engine/expand/device_choice.hpp"
#include "engine/session.hpp"

namespace cldyno {

struct CaptureRequest {
  std::string pattern;      // as a shell matches file names
  std::int64_t launch = 0;  // from 1, or 0 for one that is worth studying
};

struct RecordOptions {
  [[nodiscard]] std::string capture_home() const { return capture_folder.value_or("captures"); }

  std::vector<std::string> application;  // the program and its arguments
  bool times_every_launch = false;

  std::vector<CaptureRequest> captures;
  // Without this, a launch that fails a check is saved beside its replacement.
  std::optional<std::string> capture_folder;
  // This limits all captures together, and also each process's checks that are under way.
  std::int64_t capture_bytes = std::int64_t{1} << 30;

  std::vector<std::string> replacements;  // the folders of captures
  // Replacements are verified on these, and apply only there. The default is each capture's own.
  std::vector<DeviceChoice> devices;
  bool use_tuned = true;

  double timeout_seconds = 60;  // for cldyno's own builds and launches
};

// Once the application has started, this returns a report whatever happens. The session's observer
// gets one without the captures first, since those take time.
Report record_application(Session& session, const RecordOptions& options);

}  // namespace cldyno
