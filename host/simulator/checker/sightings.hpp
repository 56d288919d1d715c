// Faults as the checker first notes them, and their wording for the user.
#pragma once

#include "model/inspection.hpp"
#include "simulator/checker/regions.hpp"

namespace cldyno {

enum class Sighted : std::uint8_t {
  out_of_bounds,
  subscript,
  outside_image,
  misaligned,
  read_only,
  race,
  uninitialised,
  meeting_missed,
  meetings_differ,
  copies_differ,
  copy_not_awaited,
  no_such_event
};

struct Sighting {
  // One side of it.
  struct Side {
    std::uint32_t site = 0;
    std::int64_t group = 0;
    std::size_t item = 0;
    Touch touch = Touch::none;
  };

  Sighted what = Sighted::out_of_bounds;
  Side own;
  std::size_t region = 0;
  std::int64_t offset = 0, bytes = 0;
  // These hold a subscript and its limit, a pixel, an alignment, or the counts of a meeting.
  std::array<std::int64_t, 3> numbers{};
  std::optional<Side> other{};
  Stamp rival{};  // of a race, from which `other` is made once all threads have ended
  bool lacks_fence = false, of_sub_group = false;
  std::int64_t reports = 1, furthest_end = 0;

  // The sightings of one fault have the same key. That of a race has the site of a write.
  using Key = std::tuple<Sighted, std::uint32_t, std::size_t>;
  // Adds another sighting of the same fault. The one from the earlier work-group stands for both.
  void merge(const Sighting& later);
};

Fault worded(const Sighting& sighting, const std::vector<CheckedArray>& regions, const Grid& grid,
             const std::vector<SourceLine>& sites);

}  // namespace cldyno
