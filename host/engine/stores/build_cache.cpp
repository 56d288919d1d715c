#include "engine/stores/build_cache.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/precompiled.hpp"

namespace cldyno {
namespace {

std::uintmax_t cache_limit_bytes() {
  const char* chosen = std::getenv("CLDYNO_CACHE_KIB");
  const std::int64_t kib = chosen != nullptr ? whole_number(chosen).value_or(-1) : 256 << 10;
  if (kib < 0 || kib > std::int64_t{1} << 50)
    fail(Exit::usage, "CLDYNO_CACHE_KIB={}: give a whole number of KiB", chosen);
  return static_cast<std::uintmax_t>(kib) << 10;
}

// Another program may be removing files at the same time, so every failure is ignored.
void trim_cache(const std::filesystem::path& folder, std::uintmax_t limit) {
  std::multimap<std::filesystem::file_time_type, std::filesystem::directory_entry, std::greater<>>
      newest_first;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone))
    newest_first.emplace(entry.last_write_time(gone), entry);
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);

  std::uintmax_t total = 0;
  for (const auto& [time, entry] : newest_first) {
    const std::uintmax_t bytes = entry.file_size(gone);
    const bool is_entry =
        entry.path().extension() == ".clb" || entry.path().extension() == ".notes";
    if (!gone && is_entry) total += bytes;
    if (is_entry ? total > limit : time < long_ago) std::filesystem::remove(entry.path(), gone);
  }
}

std::filesystem::path notes_beside(std::filesystem::path entry, const std::string& kind) {
  return entry.replace_extension(kind + ".notes");
}

}  // namespace

BuildCache::BuildCache(const Program& program, const Device& device)
    : program_(program), limit_bytes_(cache_limit_bytes()) {
  if (limit_bytes_ == 0 || !device.is_opencl() || device.simulator || !program.hash_complete ||
      cache_folder().empty())
    return;
  const std::string key =
      join({CLDYNO_VERSION, translation_unit(program), program.options,
            program.flush_denormals ? "flush" : "keep", device.name, device.vendor, device.platform,
            device.driver, device.language, device.driver_traits.settings},
           "\n\n");
  path_ = cache_folder() / "builds" / (hash_text(key) + ".clb");
}

bool BuildCache::has_entry() const {
  std::error_code ignored;
  return std::filesystem::exists(path_, ignored);
}

std::optional<Program> BuildCache::find() const {
  if (!has_entry()) return std::nullopt;
  const auto code = parse_precompiled(map_file(path_).bytes, path_).precompiled;
  if (code->source_hash != program_.source_hash || code->defines != program_.defines)
    fail(Exit::usage, "{} holds another kernel", path_.string());
  std::error_code read_only;
  std::filesystem::last_write_time(path_, std::filesystem::file_time_type::clock::now(), read_only);
  return precompiled(program_, Route::binary, code->payload, code->signature);
}

void BuildCache::store(const std::string& binary, const Signature& signature) const {
  Precompiled code;
  code.payload = binary;
  code.signature = signature;
  code.source_name = program_.path;
  code.source_hash = program_.source_hash;
  code.defines = program_.defines;
  Kernel kernel;
  kernel.precompiled = std::make_shared<Precompiled>(code);
  store_file(path_, wrap_precompiled(kernel, path_));
  trim_cache(path_.parent_path(), limit_bytes_);
}

std::optional<std::string> BuildCache::find_notes(const std::string& kind) const {
  try {
    return std::string(map_file(notes_beside(path_, kind)).bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void BuildCache::store_notes(const std::string& kind, const std::string& text) const {
  try {
    store_file(notes_beside(path_, kind), text);
  } catch (const Error&) {
    // The tool is run again next time.
  }
}

void BuildCache::discard() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cldyno
