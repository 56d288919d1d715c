// A replacement as `cldyno record` has set it out: its code, the launches that it applies to, and
// how it is launched in their place.
#pragma once

#include <optional>

#include "expr/expression.hpp"
#include "recorder/launch_description.hpp"
#include "recorder/trust.hpp"

namespace cldyno::recorder {

// A TwinLaunch is how the replacement is launched in the place of one launch.
struct TwinLaunch {
  Geometry geometry{};
  std::vector<std::size_t> local_bytes;  // for each parameter; 0 to pass the application's argument
};

class Replacement {
 public:
  explicit Replacement(Entries given);

  // Returns whether it was made for this program, with the same source, options and includes.
  [[nodiscard]] bool is_for(TrackedProgram& program) const;
  // Returns nothing if one of its conditions does not hold for the launch.
  [[nodiscard]] std::optional<TwinLaunch> launch_for(const std::vector<KernelArgument>& arguments,
                                                     const LaunchMemory& memory,
                                                     const Geometry& geometry) const;
  [[nodiscard]] LaunchKind kind_of(const std::vector<KernelArgument>& arguments,
                                   const std::vector<ArgumentShape>& shapes,
                                   const Geometry& geometry) const;
  // Returns what was known of it when the application started.
  [[nodiscard]] Trust first_trust() const;
  // Returns whether each buffer and image is one whose making the recorder saw, and so can copy.
  [[nodiscard]] bool knows_memory(const std::vector<KernelArgument>& arguments,
                                  const LaunchMemory& memory) const;

  const Entries settings;
  const std::size_t index;  // on the board
  const std::string kernel, device;
  std::vector<std::size_t> parameters;  // the application's argument that each of them gets

 private:
  // A Slot is one of the application's arguments.
  struct Slot {
    ValueType type{};
    bool takes_memory = false;
    std::string pinned;  // the bytes that it must have, if any
  };
  // This is the replacement's own global size, local size or offset. An axis that has no expression
  // is the application's.
  struct Sizes {
    std::vector<std::optional<Expression>> axes;
    bool is_pinned = false;  // the application's must be the captured ones
  };

  [[nodiscard]] Lookup lookup_in(const std::vector<KernelArgument>& arguments,
                                 const LaunchMemory& memory) const;
  [[nodiscard]] std::optional<Geometry> own_geometry(const Geometry& given,
                                                     const Lookup& lookup) const;

  std::uint64_t identity_;
  Geometry captured_;
  std::uint64_t own_axes_;  // 0 if it keeps the application's geometry
  std::vector<Slot> slots_;
  std::vector<Expression> conditions_;
  std::vector<std::optional<Expression>> local_bytes_;
  std::array<std::optional<Sizes>, 3> sizes_;
};

const std::vector<Replacement>& replacements();

}  // namespace cldyno::recorder
