// The keys that say how a kernel is launched: reading, writing and combining them, wherever they
// stand.
#pragma once

#include <filesystem>

#include "model/workload.hpp"
#include "workload/document.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {

// Reads the launch keys of `table`, which may hold only those and `other_keys`. Paths in it start
// from `folder`.
LaunchSpec read_launch(const Node& table, std::vector<std::string> other_keys,
                       const std::filesystem::path& folder);

// Writes the launch keys into the table `name`, which has been started. The root's name is empty.
// It may start further tables, so it comes after the table's other keys.
void write_launch(const LaunchSpec& launch, const std::string& name,
                  const std::filesystem::path& folder, TomlWriter& toml);

// `over` wins wherever both say something. Requirements add up.
LaunchSpec merge(LaunchSpec under, const LaunchSpec& over);

// Appends those of the files that the launch does not have yet.
void add_preludes(const std::vector<std::string>& preludes, LaunchSpec& launch);

bool has_geometry(const LaunchSpec& launch);

// Returns every value in it, for finding out which names are used.
std::vector<Value> values_in(const LaunchSpec& launch);

}  // namespace cldyno
