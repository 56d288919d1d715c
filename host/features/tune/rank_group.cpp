// The members of a team whose devices are of one model. Only their trials make up one search.
#include "features/tune/size_search.hpp"

#include <unistd.h>
#include <array>
#include <sstream>

#include "report/json/json.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

std::size_t local_rank_in(Team& team) {
  const auto machines = team.exchange(machine_name());
  return static_cast<std::size_t>(
      std::count(machines.begin(), machines.begin() + static_cast<std::ptrdiff_t>(team.rank()),
                 machine_name()));
}

RankGroup::RankGroup(Team& team, const std::string& model, const Device& device) : team_(team) {
  const auto models = team.exchange(model);
  for (std::size_t rank = 0; rank < models.size(); ++rank) {
    if (rank == team.rank()) place_ = ranks_.size();
    if (models[rank] == model) ranks_.push_back(rank);
  }
  const bool on_cores = device.on_host_cores();
  const std::string hardware =
      machine_name() + (on_cores ? " cores" : " " + std::to_string(device.index));
  shares_device_ = std::ranges::count(team.exchange(hardware), hardware) > 1;
}

RankGroup::Round RankGroup::share(const std::vector<Trial>& own, double seconds, std::size_t batch,
                                  bool done) {
  std::string message = fmt::format("{} {} {:d}\n", seconds, batch, done);
  for (const Trial& trial : own) message += json_line(trial);
  const auto messages = team_.exchange(message);
  Round round{{}, 0, batch, true};
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    const auto lines = lines_of(messages[rank]);
    std::istringstream(lines.front()) >> seconds >> batch >> done;
    round.all_done = round.all_done && done;
    if (!contains(ranks_, rank)) continue;
    if (rank == ranks_.front()) round.seconds = seconds;
    round.batch = std::min(round.batch, batch);
    std::transform(lines.begin() + 1, lines.end(), std::back_inserter(round.trials), parse_trial);
  }
  return round;
}

std::vector<Report> RankGroup::share(const Report& own) {
  const auto messages = team_.exchange(place_ == 0 ? json_line(own) : "");
  std::vector<Report> reports{place_ == 0 ? own : parse_report(messages[ranks_.front()])};
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (!messages[rank].empty() && rank != ranks_.front())
      reports.push_back(parse_report(messages[rank]));
  }
  return reports;
}

}  // namespace cldyno
