#include "engine/stores/peaks_store.hpp"

#include <cmath>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "workload/document.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {

std::filesystem::path peaks_path(const Device& device, std::int64_t threads) {
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{} {} {}", CLDYNO_VERSION, device.name, device.platform,
                  device.driver, device.same_name_index, device.vector_width, threads);
  // A home folder may be shared by machines whose processors have one name.
  for (const Cache& cache : device.caches) key += fmt::format(" {}", cache.bytes);
  return cache_folder() / "peaks" / (hash_text(key) + ".toml");
}

std::optional<Peaks> stored_peaks(const Device& device, std::int64_t threads) {
  Peaks peaks{device, device.units_for(threads), {}, {}, {}, {}};
  const auto path = peaks_path(device, peaks.threads);
  std::error_code missing;
  if (cache_folder().empty() || !std::filesystem::exists(path, missing)) return std::nullopt;
  try {
    const Node root = parse_document(read_text(path), path);
    peaks.measured = root.required("measured").string();
    peaks.busy = root["busy"] && root["busy"].flag();
    for (const auto& [table, member] : ceiling_tables) {
      for (const auto& [name, number] : root[table].bindings()) {
        const double value = (peaks.*member)[name] = number.literal().value_or(0).real();
        if (!std::isnormal(value) || value < 0) return std::nullopt;
      }
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return peaks;
}

void store_peaks(const Peaks& peaks) {
  if (cache_folder().empty()) fail(Exit::environment, "there is no home folder");
  TomlWriter toml;
  toml.put("measured", peaks.measured);
  toml.flag("busy", peaks.busy);
  for (const auto& [table, member] : ceiling_tables) {
    toml.table("[" + table + "]");
    for (const auto& [name, value] : peaks.*member) toml.raw(name, fmt::format("{:.17e}", value));
  }
  store_file(peaks_path(peaks.device, peaks.threads), toml.text());
}

}  // namespace cldyno
