// Keeping a device's buffers allocated, and putting their initial values back.
#pragma once

#include <map>
#include <set>

#include "support/pages.hpp"
#include "worker/server/monitor.hpp"

namespace cldyno {

class Inputs {
 public:
  enum class Purpose {
    first_run,
    check,   // write-only buffers get their fill too, so that a value left out shows
    sample,  // small buffers are kept on the host, since copying is faster than computing
  };

  Inputs(Executor& executor, Monitor& monitor) : executor_(executor), monitor_(monitor) {}

  // Does nothing if the device has these buffers already.
  void allocate(const Plan& plan);
  // Writes the buffers whose contents are not already right.
  void restore(const std::vector<Buffer>& buffers, Purpose purpose);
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
  std::set<std::string> uploaded_;               // the keys that have been, since the allocation
  std::map<std::string, Pages> copies_;          // by content key
};

}  // namespace cldyno
