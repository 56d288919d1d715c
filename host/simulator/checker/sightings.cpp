#include "simulator/checker/sightings.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::int64_t floor_divided(std::int64_t value, std::int64_t divisor) {
  return (value < 0 ? value - divisor + 1 : value) / divisor;
}

std::int64_t element_bytes(const CheckedArray& region) {
  return std::max<std::int64_t>(1,
                                region.bytes / std::max<std::int64_t>(1, count_of(region.extents)));
}

// Returns text such as "tile[3][16]", "pixel (4, 2) of src" or "byte 12 of state".
std::string element_text(const CheckedArray& region, std::int64_t offset) {
  if (region.extents.empty())
    return offset == 0 ? region.name : fmt::format("byte {} of {}", offset, region.name);
  Shape indices;  // innermost first
  std::int64_t rest = floor_divided(offset, element_bytes(region));
  for (std::size_t axis = region.extents.size() - 1; axis > 0; --axis) {
    const std::int64_t outer = floor_divided(rest, std::max<std::int64_t>(1, region.extents[axis]));
    indices.push_back(std::exchange(rest, outer) - outer * region.extents[axis]);
  }
  indices.push_back(rest);
  if (region.is_image) return fmt::format("pixel {} of {}", to_text(indices), region.name);
  std::ranges::reverse(indices);
  return fmt::format("{}[{}]", region.name, join(indices, "]["));
}

// Returns text such as "the local array tile has 16 x 17 elements".
std::string length_text(const CheckedArray& region) {
  if (region.is_image)
    return fmt::format("the image {} has {} pixels", region.name,
                       crossed({region.extents.rbegin(), region.extents.rend()}));
  constexpr std::array spaces{"private", "global", "constant", "local"};
  const char* space = spaces.at(static_cast<std::size_t>(region.space));
  if (region.extents.empty())
    return fmt::format("the {} variable {} has {}", space, region.name,
                       counted(region.bytes, "byte"));
  return fmt::format("the {} array {} has {} element{}", space, region.name,
                     crossed(region.extents), count_of(region.extents) == 1 ? "" : "s");
}

const char* verb_of(Touch touch) {
  if (touch == Touch::atomic_read) return "an atomic read";
  if (touch == Touch::atomic_write) return "an atomic update";
  return touch == Touch::read ? "a read" : "a write";
}

std::string bounds_text(const Sighting& seen, const CheckedArray& region) {
  const std::string access =
      fmt::format("{} of {} out of bounds", verb_of(seen.own.touch), counted(seen.bytes, "byte"));
  if (seen.region == 0) return access + ", through a pointer that is null or belongs to no array";
  // An access that starts inside is shown where it leaves.
  const std::int64_t offset = seen.offset < 0 ? seen.offset : std::max(seen.offset, region.bytes);
  std::string text =
      fmt::format("{}, at {}; {}", access, element_text(region, offset), length_text(region));
  if (seen.offset < 0 || region.extents.size() != 1) return text;
  return text + fmt::format(", and needs at least {}",
                            (seen.furthest_end - 1) / element_bytes(region) + 1);
}

std::string race_text(const Sighting& seen, const CheckedArray& region) {
  const auto& other = *seen.other;
  const bool both_write = std::min(seen.own.touch, other.touch) >= Touch::atomic_write;
  std::string text = fmt::format("a {}-write data race at {}", both_write ? "write" : "read",
                                 element_text(region, seen.offset));
  const auto side = [](const Sighting::Side& each) {
    return each.item == Stamp::copying_item ? "an asynchronous copy" : verb_of(each.touch);
  };
  text += fmt::format(", between {} and {}", side(seen.own), side(other));
  if (seen.own.group != other.group) text += " in different work-groups";
  if (seen.lacks_fence)
    text += fmt::format(", since the barrier between them lacks CLK_{}_MEM_FENCE",
                        region.space == AddressSpace::local ? "LOCAL"
                        : region.is_image                   ? "IMAGE"
                                                            : "GLOBAL");
  return text + "; " + length_text(region);
}

std::string sighting_text(const Sighting& seen, const CheckedArray& region) {
  const auto [first, second, third] = seen.numbers;
  const char* verb = verb_of(seen.own.touch);
  const std::string where = element_text(region, seen.offset) + "; " + length_text(region);
  const char* party = seen.of_sub_group ? "sub-group" : "work-group";
  switch (seen.what) {
    case Sighted::out_of_bounds: return bounds_text(seen, region);
    case Sighted::subscript:
      return fmt::format("the index {} is out of bounds, for an inner array of {} in {}; {}", first,
                         counted(second, "element"), region.name, length_text(region));
    case Sighted::outside_image:
      return fmt::format(
          "{} out of bounds, at pixel {} of {}; {}", verb,
          to_text(Shape(seen.numbers.begin(), seen.numbers.begin() + std::ssize(region.extents))),
          region.name, length_text(region));
    case Sighted::misaligned:
      return fmt::format(
          "{} of {} is misaligned: it needs a multiple of {} bytes, and starts at "
          "byte {}, in {}",
          verb, counted(seen.bytes, "byte"), first, seen.offset, where);
    case Sighted::read_only: return fmt::format("{} to read-only memory, at {}", verb, where);
    case Sighted::race: return race_text(seen, region);
    case Sighted::uninitialised:
      return "an uninitialised value affects the result, and is read at " + where;
    case Sighted::meeting_missed:
      return fmt::format("barrier divergence: only {} of the {}'s {} work-items get here{}", first,
                         party, second,
                         seen.other->site == seen.own.site ? " by the same call" : "");
    case Sighted::meetings_differ:
      return fmt::format("barrier divergence: the {}'s work-items give this call different {}",
                         party, first != 0 ? "events" : "fences");
    case Sighted::copies_differ:
      return "an asynchronous copy diverges: every work-item of the work-group must make it, with "
             "the same arguments";
    case Sighted::copy_not_awaited:
      return "an asynchronous copy is never awaited; pass its event to wait_group_events";
    case Sighted::no_such_event: break;
  }
  return "wait_group_events gets an event that no asynchronous copy has returned";
}

FaultKind fault_kind_of(Sighted what) {
  if (what <= Sighted::outside_image) return FaultKind::out_of_bounds;
  if (what == Sighted::race) return FaultKind::data_race;
  if (what == Sighted::uninitialised) return FaultKind::uninitialised;
  return what >= Sighted::meeting_missed && what <= Sighted::copies_differ
             ? FaultKind::barrier_divergence
             : FaultKind::other;
}

}  // namespace

void Sighting::merge(const Sighting& later) {
  const auto total = std::pair(reports + later.reports, std::max(furthest_end, later.furthest_end));
  if (later.own.group < own.group) *this = later;
  std::tie(reports, furthest_end) = total;
}

Fault worded(const Sighting& sighting, const std::vector<CheckedArray>& regions, const Grid& grid,
             const std::vector<SourceLine>& sites) {
  const auto id_of = [&](const Sighting::Side& side) {
    return grid.global_id(
        side.group, side.item == Stamp::copying_item ? 0 : static_cast<std::int64_t>(side.item));
  };
  const CheckedArray& region = regions[sighting.region];
  Fault fault{fault_kind_of(sighting.what), sighting_text(sighting, region),
              sites[sighting.own.site]};
  fault.item = id_of(sighting.own);
  fault.reports = sighting.reports;
  fault.array = region.name;
  if (!sighting.other) return fault;
  fault.other_item = id_of(*sighting.other);
  if (sighting.other->site != 0) fault.other = sites[sighting.other->site];
  return fault;
}

}  // namespace cldyno
