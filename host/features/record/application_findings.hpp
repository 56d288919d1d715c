// What an application could do better, each with its cost and a next step.
#pragma once

#include "model/report.hpp"
#include "recorder/log_format.hpp"

namespace cldyno {

// A Period sums up a part of the wall clock. None of the application's times include cldyno's own.
struct Period {
  [[nodiscard]] double running_seconds() const { return waiting + calling + outside; }

  double building = 0, own = 0, waiting = 0, calling = 0, outside = 0;  // the phases
  std::vector<DeviceUse> devices;                                       // the busiest first
  double launches = 0;
  double awaited_launches = 0;  // the thread waited for the device before its next launch
  double enqueue_seconds = 0;   // on the host, for launches and their arguments
  double moving_seconds = 0;    // in uploads and downloads
  double repeated_uploads = 0, repeated_bytes = 0, repeated_seconds = 0;
};

// This is what findings need beyond the report's own figures.
struct Habits {
  Period whole, steady;        // the second is the whole too, if there is no steady state
  double rebuild_seconds = 0;  // for programs that the same process had built before
  bool ended_in_wait = false;  // so the device may have been at work for longer than is known
  std::map<recorder::Object, std::int64_t> piles;  // references that grew with the launches
};

// Returns the findings that matter: failures first, and then the most costly. Costs can overlap.
std::vector<ApplicationFinding> findings_of(const Report& recording, const Habits& habits);

}  // namespace cldyno
