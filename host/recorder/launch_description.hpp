// Describing a launch: its program, its arguments, and the memory that they lie in.
#pragma once

#include "recorder/check_format.hpp"
#include "recorder/tracked_programs.hpp"

namespace cldyno::recorder {

// A Region is memory that one or more arguments lie in. Arguments that overlap share one.
struct Region {
  [[nodiscard]] bool is_image() const { return pixels[0] != 0; }
  [[nodiscard]] bool is_read_only() const { return (flags & CL_MEM_READ_ONLY) != 0; }

  cl_mem memory = nullptr;
  std::size_t start = 0, bytes = 0;
  std::uint64_t name = 0;  // as in ArgumentShape
  cl_mem_flags flags = 0;
  cl_image_format format{};
  std::array<std::size_t, 3> pixels{};
};

struct LaunchMemory {
  // Returns the place among the regions of an argument that is a buffer or an image.
  [[nodiscard]] std::size_t region_of(std::size_t argument) const;

  std::vector<ArgumentShape> arguments;
  std::vector<Region> regions;
};

LaunchMemory memory_of(const Api& api, const TrackedKernel& kernel);

// Returns all that a capture needs, apart from the regions' contents.
Entries describe_launch(const TrackedQueue& queue, const TrackedKernel& kernel,
                        const Geometry& geometry, const LaunchMemory& memory, std::uint64_t number);

// Returns a hash of the command, of what the application has uploaded so far, and of a launch's
// number. Where that is the same as in another run, the launch most likely has the same data.
std::uint64_t inputs_of_launch(std::uint64_t number);

// These return why a kernel's launch cannot be described, or an empty string.
std::string missing_source(const TrackedProgram& program);
std::string unknown_in_arguments(const TrackedKernel& kernel);

}  // namespace cldyno::recorder
