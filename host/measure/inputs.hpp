// Keeping a device's buffers allocated, and putting their initial values back.
#pragma once

#include <map>

#include "base/pages.hpp"
#include "measure/monitor.hpp"

namespace cldyno {

class Inputs {
 public:
  Inputs(Executor& executor, Monitor& monitor) : executor_(executor), monitor_(monitor) {}

  // Does nothing if the device has these buffers already.
  void allocate(const std::vector<Buffer>& buffers);
  // Writes the buffers whose contents are not already right. With `often`, it keeps copies on the
  // host while they are small, since copying is several times as fast as computing.
  void restore(const std::vector<Buffer>& buffers, bool often);
  // To be called before launches.
  void forget_written(const std::vector<Buffer>& buffers);
  // Frees the buffers and the copies.
  void release();

 private:
  Executor::Visitor source(const std::vector<Buffer>& buffers, const Buffer& buffer,
                           const std::string& key, bool often);

  Executor& executor_;
  Monitor& monitor_;
  std::string allocated_;                        // which buffers exist
  std::map<std::string, std::string> contents_;  // the content keys of those that are unchanged
  std::map<std::string, Pages> copies_;          // by content key
  double copied_bytes_ = 0;
};

}  // namespace cldyno
