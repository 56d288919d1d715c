// Giving a configuration the values of a stored winner, or saying why it does not get them.
#pragma once

#include "engine/experiment.hpp"
#include "engine/session.hpp"
#include "engine/tuned_store.hpp"

namespace cldyno {

class TunedValues {
 public:
  TunedValues(const Session& session, const Experiment& experiment, Notices& notices)
      : session_(session), experiment_(experiment), notices_(notices) {}

  // `typed` are the user's own -D values, which override the winner's.
  void apply(Configuration& configuration, const Bindings& typed);

 private:
  // Returns why the configuration is not `ok`, or an empty string.
  [[nodiscard]] std::string doubt_about(Configuration configuration) const;

  const Session& session_;
  const Experiment& experiment_;
  Notices& notices_;
  TunedStore::Files files_;
};

}  // namespace cldyno
