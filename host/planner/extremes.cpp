#include "planner/extremes.hpp"

#include "data/fill.hpp"
#include "planner/buffers.hpp"
#include "support/free_memory.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

struct Sources {
  std::vector<BufferSpec> specs;
  Bindings fills;
  std::int64_t device_bytes;
};

// Adds the buffer, and those that its fill names.
void gather(const Sources& sources, const std::string& name, std::vector<BufferSpec>& needed) {
  const BufferSpec* spec = find_named(sources.specs, name);
  if (spec == nullptr || find_named(needed, name) != nullptr) return;
  needed.push_back(*spec);
  for (const std::string& other : sources.fills.at(name).without_count().names())
    gather(sources, other, needed);
}

Extremes extremes_of(const Sources& sources, const std::string& name, Scope& scope) {
  std::vector<BufferSpec> needed;
  gather(sources, name, needed);
  std::vector<std::string> repeated;
  const std::vector<Buffer> buffers = resolve_buffers(needed, sources.fills, scope, repeated);
  const auto bytes = static_cast<double>(buffers.front().bytes());
  if (bytes > static_cast<double>(sources.device_bytes) && bytes > available_memory_bytes())
    fail(Exit::device,
         "{} needs {}, more memory than the device or the host has; use smaller sizes", name,
         format_bytes(bytes));
  // Every configuration of a sweep or a search asks again.
  static std::map<std::string, Extremes> known;
  const std::string key = content_key(buffers, name);
  if (!known.contains(key)) known.emplace(key, extremes(buffers, name));
  return known.at(key);
}

}  // namespace

void define_extremes(std::vector<BufferSpec> specs, const Bindings& fills,
                     std::int64_t device_bytes, Scope& scope) {
  for (BufferSpec& spec : specs) spec.margin.clear();
  const auto sources =
      std::make_shared<const Sources>(Sources{std::move(specs), fills, device_bytes});
  for (const std::string& name : names_of(sources->specs)) {
    scope.define(name + ".min",
                 [=](Scope& names) -> Number { return extremes_of(*sources, name, names).min; });
    scope.define(name + ".max",
                 [=](Scope& names) -> Number { return extremes_of(*sources, name, names).max; });
  }
}

}  // namespace cldyno
