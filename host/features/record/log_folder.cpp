#include "features/record/log_folder.hpp"

#include <fcntl.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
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
    for (auto chunk = chunks.lower_bound(next_[process]); chunk != chunks.end(); ++chunk) {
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
      hand_back(chunk->second);
    }
  }
  for (; !handed_back_.empty() && handed_back_.front().first < now_seconds() - 1;
       handed_back_.pop_front())
    std::filesystem::remove(handed_back_.front().second, gone);
}

// A process that uses the chunk again renames it. One that has not within a second has no need of
// it.
void LogFolder::hand_back(const std::filesystem::path& chunk) {
  const recorder::Header mark{recorder::Record::consumed, sizeof mark};
  write_all(Descriptor(::open(chunk.c_str(), O_WRONLY | O_CLOEXEC)).get(),
            {reinterpret_cast<const char*>(&mark), sizeof mark});
  handed_back_.emplace_back(now_seconds(), chunk);
}

}  // namespace cldyno
