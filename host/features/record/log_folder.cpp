#include "features/record/log_folder.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The application may have emptied the temporary folder, which must not end the recording of it.
MappedFile chunk_in(const std::filesystem::path& path) {
  try {
    return map_file(path);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

LogFolder::LogFolder(std::filesystem::path folder, Ledger& ledger)
    : folder_(std::move(folder)), ledger_(ledger) {}

void LogFolder::read_finished() { read(false); }

bool LogFolder::read_rest() {
  read(true);
  return unfinished_.empty();
}

void LogFolder::read(bool also_last) {
  std::map<std::string, std::map<std::int64_t, std::filesystem::path>> logs;
  std::error_code gone;
  for (const auto& file : std::filesystem::directory_iterator(folder_, gone)) {
    const std::string ending = file.path().extension();
    if (const auto number = whole_number(ending.empty() ? ending : ending.substr(1)))
      logs[file.path().stem()][*number] = file.path();
  }
  for (auto& [process, chunks] : logs) {
    // A listing can miss a file that is made meanwhile, so only consecutive chunks are trusted.
    for (auto chunk = chunks.begin(); chunk != chunks.end(); ++chunk) {
      if (!also_last && (!chunks.contains(chunk->first + 1) || chunk->first != next_[process]))
        break;
      const MappedFile file = chunk_in(chunk->second);
      // The recorder leaves a chunk empty if it gets no room for it.
      if (ledger_.read(process, file.bytes) != Ledger::Chunk::last || file.bytes.empty()) {
        unfinished_.insert(process);
      } else {
        unfinished_.erase(process);
      }
      next_[process] = chunk->first + 1;
      std::filesystem::remove(chunk->second, gone);
    }
  }
}

}  // namespace cldyno
