// Binaries of what has been built, so that the next run starts at once. An entry is a .clb file
// that appears whole or not at all, so programs can share the cache without locks.
#pragma once

#include <filesystem>
#include <optional>

#include "model/device.hpp"
#include "model/program.hpp"

namespace cldyno {

class BuildCache {
 public:
  // `program` must be source. Not every program can be cached, which usable() tells.
  BuildCache(const Program& program, const Device& device);

  [[nodiscard]] bool usable() const { return !path_.empty(); }
  [[nodiscard]] bool has_entry() const;
  // A damaged entry is an Error.
  [[nodiscard]] std::optional<Program> find() const;
  // Stores the binary, then removes the least recently used entries down to the size limit.
  void store(const std::string& binary, const Signature& signature) const;
  void discard() const;

  // Notes are what a tool has found out about the program. Failing to store them is no error.
  [[nodiscard]] std::optional<std::string> find_notes(const std::string& kind) const;
  void store_notes(const std::string& kind, const std::string& text) const;

 private:
  const Program& program_;
  std::uintmax_t limit_bytes_;
  std::filesystem::path path_;
};

}  // namespace cldyno
