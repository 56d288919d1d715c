// The trials of an unfinished search, one per line, so that the same command can resume it.
#pragma once

#include <filesystem>

#include "engine/session.hpp"
#include "support/files.hpp"

namespace cldyno {

// A journal that cannot be kept costs a notice, and the search goes on.
class Journal {
 public:
  // Each rank writes a file of its own.
  Journal(Session& session, const std::string& key, std::size_t rank);

  // Reads the trials from the files of all ranks on this machine.
  [[nodiscard]] std::vector<Trial> read() const;
  void add(const Trial& trial);
  // Removes the files of all ranks on this machine.
  void remove();

 private:
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  void open();
  void give_up(const std::string& why);

  Session& session_;
  std::filesystem::path folder_;
  std::string key_;
  std::size_t rank_;
  Descriptor file_;
  bool given_up_ = false;
};

}  // namespace cldyno
