// Turning the accesses of work-items, which run one after another on the host, into the sectors
// that a GPU's warps would request in lockstep.
#pragma once

#include <algorithm>

#include "simulator/machine/cache_level.hpp"
#include "simulator/machine/tally.hpp"

namespace cldyno {

// Visits the streams in turn, a slice at a time, so that all of them end together.
template <class Visitor>
void interleave(const std::vector<LineRequests>& streams, std::size_t slice, const Visitor& visit) {
  std::size_t turns = 0;
  for (const LineRequests& stream : streams) turns = std::max(turns, stream.size() / slice + 1);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (const LineRequests& stream : streams) {
      const std::size_t end = stream.size() * (turn + 1) / turns;
      for (std::size_t i = stream.size() * turn / turns; i < end; ++i) visit(stream[i]);
    }
  }
}

struct LaneAddress {
  std::int64_t lane = 0;
  std::uint64_t address = 0;
};

class WarpRecorder final : public Recorder {
 public:
  WarpRecorder(const TracedLaunch& subject, const HardwareTraits& hardware)
      : tally(subject),
        warp_(hardware.warp_size),
        banks_(hardware.banks),
        sector_bytes_(static_cast<std::uint64_t>(hardware.sector_bytes)),
        turns_(subject.sites.size()) {}

  // Returns the sector requests of the work-group that has just run.
  LineRequests end_group();

  Tally tally;

 private:
  // The nth execution of a site by each lane makes one request.
  struct Request {
    std::size_t site;
    std::vector<std::uint64_t> sectors;
    std::vector<LaneAddress> lanes;  // for local memory and for atomics
  };
  struct Turns {
    std::vector<std::size_t> requests;
    std::size_t done = 0;
    std::int64_t item = -1;     // the work-item that `done` counts for
    std::uint64_t address = 0;  // of the last atomic
    bool address_varies = false;
  };

  void take(std::span<const Event> events) override;
  void join_request(Event event, Tally::Count& count);
  [[nodiscard]] std::size_t times_sent(const Request& request, const Site& site,
                                       std::uint64_t sector) const;
  void end_warp();
  void end_phase();

  std::int64_t warp_, banks_;
  std::uint64_t sector_bytes_;
  std::int64_t lane_ = 0, item_ = 0;
  std::vector<Turns> turns_;
  std::vector<Request> requests_;
  std::size_t open_ = 0, held_ = 0;  // requests of this warp, and sectors of this work-group
  std::vector<LineRequests> warps_;
  LineRequests group_;
};

}  // namespace cldyno
