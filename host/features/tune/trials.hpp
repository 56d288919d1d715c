// Making the trials of a search on this process's device: build, verify, and a sample or a few.
#pragma once

#include "features/tune/builders.hpp"
#include "features/tune/space.hpp"

namespace cldyno {

// What a search minimises, in seconds a step; infinite for a failure. Disturbances only add time,
// so with so few samples it is the least of them.
double cost_of(const Result& result);

class Trials {
 public:
  Trials(Session& session, const Space& space, const RunnerFactory& make_runner);

  // How many are worth making together.
  [[nodiscard]] std::size_t batch_size(std::size_t done) const;
  // Whether configurations are compared with each other, for want of a reference.
  [[nodiscard]] bool compares_peers() const { return compares_peers_; }

  // `earlier` is all that is known so far; `finished` must add each result to it, and returns
  // whether to go on.
  void make(const std::vector<std::size_t>& points, const std::vector<Result>& earlier,
            const std::function<bool(const Result&)>& finished);

  // Built and ready, from the search's binaries, or else from source.
  Row ready_row(std::size_t point, bool from_source = false);
  void verify(Row& row, const std::vector<Result>& earlier);
  // No more are to be made, and the cores are to be quiet.
  void stop_building() { builders_.stop(); }

 private:
  Row resolved_row(std::size_t point);
  const Prebuilt& wait_for(const std::shared_future<Prebuilt>& build);
  // Builds all of them before any is timed, since that would disturb the cores being timed.
  void build_together(std::vector<Row>& rows, double best_cost);
  void finish_building(Row& row, bool from_source);
  // False if the outputs differ from the peer's.
  bool verify_against(Row& row, const Row& peer);
  void sample(Row& row, double best_cost);

  Session& session_;
  const Space& space_;
  Device device_;
  bool compares_peers_;
  std::size_t lanes_;
  Builders builders_;
  std::map<std::string, Row> peers_;  // by label
  std::vector<Row> first_;            // for what must hold between rows
  std::size_t made_ = 0;
};

}  // namespace cldyno
