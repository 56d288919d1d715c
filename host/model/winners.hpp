// The winners of one kernel's searches, in the form in which an application takes them.
#pragma once

#include "model/report.hpp"

namespace cldyno {

struct ExportedWinner {
  std::string device, platform;
  std::map<std::string, std::int64_t> size;
  std::map<std::string, std::string> params;
  std::string options;  // for clBuildProgram: every macro, and the other options of the build
  Shape global, local;  // at that size
  double seconds = 0;   // per step
  bool verified = false;
  Shape fold{};  // the bricks that the application must have its grids in, if any
};

struct Winners {
  std::string kernel;
  std::vector<std::string> size_names;  // in the order of the kernel's or the workload's values
  std::vector<ExportedWinner> by_size;
  std::vector<ExportedWinner> overall;  // for each device that was tuned at several sizes
};

// Of two winners for one device and size, the later one counts. Throws if the searches differ in
// their kernel, in the names of their sizes or in their parameters.
Winners winners_of(const Report& report);

}  // namespace cldyno
