// Making the trials of a search on this process's device: build, verify, and a sample or a few.
#pragma once

#include "features/tune/builders.hpp"
#include "features/tune/space.hpp"
#include "features/tune/tune_options.hpp"

namespace cldyno {

// Returns what a search minimises, in seconds per step. It is infinite for a failure. Disturbances
// only add time, so with so few samples it takes the shortest.
double cost_of(const Result& result);
double best_cost(const std::vector<Result>& results);

class Trials {
 public:
  Trials(Session& session, const Space& space, const TuneOptions& options, Builders& builders);

  // Returns how many trials are worth making together, after `done` of them.
  [[nodiscard]] std::size_t batch_size(std::size_t done) const;
  // Whether configurations are compared with each other, since there is no reference.
  [[nodiscard]] bool compares_peers() const { return compares_peers_; }
  [[nodiscard]] const TuneOptions& options() const { return options_; }

  // `earlier` holds all results so far. `finished` must add each new one to it, and returns whether
  // to go on. With `last`, the builders are not needed afterwards.
  void make(const std::vector<std::size_t>& points, const std::vector<Result>& earlier,
            const std::function<bool(const Result&)>& finished, bool last = false);
  // Samples a configuration again, and keeps the new measurement if it is faster.
  void sample_again(Result& result, double best_cost);

  // Returns an execution that is ready to launch, from the search's binaries or else from source.
  Execution ready(std::size_t point, bool from_source = false);
  // Verifies an execution, and returns its Result::agrees_with.
  std::string verify(Execution& execution, const std::vector<Result>& earlier,
                     bool repeats = false);

  // Ends the builders, so that the cores are quiet for the final timing.
  void stop_building() {
    session_.timed("shut-down", [&] { builders_.stop(); });
  }

 private:
  Execution begin(std::size_t point);
  const Prebuilt& wait_for(const std::shared_future<Prebuilt>& build);
  // Builds all of them before any is timed, since building would disturb the cores being timed.
  void build_together(std::vector<Execution>& executions, double best_cost);
  void open_device(const std::vector<Execution>& executions);
  void finish_building(Execution& execution, bool from_source);
  // Returns false if the outputs differ from the peer's.
  bool verify_against(Execution& execution, const Execution& peer, bool repeats);
  void sample(Execution& execution, double best_cost);

  Session& session_;
  const Space& space_;
  const TuneOptions& options_;
  const Device& device_;
  bool compares_peers_;
  Builders& builders_;
  std::map<std::string, Execution> peers_;  // by label
  std::vector<Execution> first_;            // for the checks between configurations
  std::size_t made_ = 0;
  bool explained_ = false;  // a note has said how two configurations differ
};

}  // namespace cldyno
