// Following the logs while the application writes them. Each chunk is deleted once it is read, so a
// long run needs no more disk than a short one.
#pragma once

#include <filesystem>

#include "features/record/ledger.hpp"

namespace cldyno {

class LogFolder {
 public:
  LogFolder(std::filesystem::path folder, Ledger& ledger);

  // Reads the chunks that are full.
  void read_finished();
  // Reads all that is left, and returns whether every log was whole.
  bool read_rest();

 private:
  void read(bool also_last);

  std::filesystem::path folder_;
  Ledger& ledger_;
  std::set<std::string> unfinished_;          // the logs whose last chunk so far promises another
  std::map<std::string, std::int64_t> next_;  // the chunk of each log that is to be read next
};

}  // namespace cldyno
