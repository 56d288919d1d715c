// Following the recorder's logs while the application writes them. Each chunk is handed back once
// it is read, so a long run needs no more disk than a short one.
#pragma once

#include <deque>
#include <filesystem>

#include "features/record/ledger.hpp"

namespace cldyno {

class LogFolder {
 public:
  LogFolder(std::filesystem::path folder, Ledger& ledger)
      : folder_(std::move(folder)), ledger_(ledger) {}

  // Reads the chunks that are full.
  void read_finished() { read(false); }
  // Reads all that is left, and returns whether every log was whole.
  bool read_rest() {
    read(true);
    return unfinished_.empty();
  }

 private:
  void read(bool also_last);
  void hand_back(const std::filesystem::path& chunk);

  std::filesystem::path folder_;
  std::deque<std::pair<double, std::filesystem::path>> handed_back_;  // each with its time
  Ledger& ledger_;
  std::set<std::string> unfinished_;          // the logs whose last chunk so far promises another
  std::map<std::string, std::int64_t> next_;  // the chunk of each log that is to be read next
};

}  // namespace cldyno
