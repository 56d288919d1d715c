#include "features/record/replace/history.hpp"

#include "recorder/entries.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"

namespace cldyno {

ReplacementHistory::ReplacementHistory(const std::string& key) {
  if (key.empty() || cache_folder().empty()) return;
  path_ = cache_folder() / "replacements" / hash_text(CLDYNO_VERSION + key);
  read();
}

void ReplacementHistory::read() {
  recorder::Entries file;
  try {
    file = recorder::Entries(map_file(path_).bytes);
  } catch (const Error&) {
    return;
  }
  if (file.number("hash") != hash(file.text("history"))) return;
  const recorder::Entries stored(file.text("history"));
  if (!verification && stored.has("verification"))
    verification = stored.as_struct<Verification>("verification");
  for (const auto mark : stored.as_structs<std::uint64_t>("passed")) passed.insert(mark);
  for (const recorder::Entries& output : stored.all("typical"))
    typical_values.try_emplace(output.text("name"), output.as_struct<double>("value"));
  if (!failure && stored.has("message"))
    failure = {static_cast<std::int64_t>(stored.number("launch")), stored.text("capture"),
               stored.text("message")};
  if (last_run.launches == 0) last_run = stored.as_struct<Run>("last_run");
}

void ReplacementHistory::store() const {
  constexpr std::size_t most_marks = 200000;
  constexpr std::uintmax_t most_bytes = 64 << 20;
  if (path_.empty()) return;
  ReplacementHistory all = *this;
  all.read();
  // An application whose launches never recur would add marks for ever.
  if (all.passed.size() > most_marks) all.passed.clear();
  recorder::Entries entries;
  if (all.verification) entries.add_struct("verification", *all.verification);
  entries.add_structs("passed", std::vector(all.passed.begin(), all.passed.end()));
  for (const auto& [name, value] : all.typical_values)
    entries.add("typical", recorder::Entries().add("name", name).add_struct("value", value));
  if (all.failure) {
    entries.add("launch", static_cast<std::uint64_t>(all.failure->launch));
    entries.add("capture", all.failure->capture).add("message", all.failure->message);
  }
  entries.add_struct("last_run", all.last_run);
  try {
    store_file(
        path_,
        recorder::Entries().add("hash", hash(entries.bytes())).add("history", entries).bytes());
    keep_newest_files(path_.parent_path(), most_bytes);
  } catch (const Error&) {
    // The next run verifies and checks again.
  }
}

}  // namespace cldyno
