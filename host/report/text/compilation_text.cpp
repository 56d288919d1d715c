// The report of `compile`.
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "report/text/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string declaration_of(const Entry& entry) {
  using Space = Parameter::Space;
  std::vector<std::string> parts;
  for (const Parameter& parameter : entry.parameters) {
    const bool pointer = parameter.space != Space::value && parameter.space != Space::opaque;
    parts.push_back(fmt::format("{}{}{}{} {}", parameter.space == Space::local ? "local " : "",
                                pointer && parameter.read_only ? "const " : "", parameter.type,
                                pointer ? "*" : "", parameter.name));
  }
  return fmt::format("{}({})", entry.name, join(parts));
}

// The most frequent width is listed first.
std::string widths_text(const std::map<std::int64_t, std::int64_t>& counts) {
  std::multimap<std::int64_t, std::int64_t, std::greater<>> by_count;
  for (const auto& [bits, count] : counts) by_count.emplace(count, bits);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [count, bits] : by_count)
    parts.push_back(fmt::format("{} of {} bits", count, bits));
  return parts.empty() ? "none" : join(parts);
}

void add_summary(const CodeSummary& summary, Table& table) {
  table.push_back({""});
  if (summary.language == CodeLanguage::none)
    return table.push_back(
        {"function", summary.entry + ", in an instruction set that cldyno cannot analyse"});
  table.push_back({"function", fmt::format("{}, {} {} instructions", summary.entry,
                                           summary.instructions, name_of(summary.language))});
  const auto& widths = summary.arithmetic_bits;
  const bool is_scalar =
      summary.language != CodeLanguage::ptx && !widths.empty() && widths.rbegin()->first < 128;
  table.push_back({"vector width", "floating-point instructions: " + widths_text(widths) +
                                       (is_scalar ? "; not vectorised" : "")});
  if (!summary.access_bits.empty())
    table.push_back({"", "global loads and stores: " + widths_text(summary.access_bits)});
  std::vector<std::string> calls;
  calls.reserve(summary.calls.size());
  for (const auto& [name, count] : summary.calls)
    calls.push_back(count > 1 ? fmt::format("{} x {}", count, name) : name);
  table.push_back({"library calls", calls.empty() ? "none" : join(calls)});
  if (summary.spills && summary.reloads)
    table.push_back({"spills", fmt::format("{} vector stores to the stack, {} reloads",
                                           *summary.spills, *summary.reloads)});
  if (summary.spill_bytes && summary.reload_bytes)
    table.push_back({"spills", fmt::format("{} bytes stored, {} reloaded", *summary.spill_bytes,
                                           *summary.reload_bytes)});
  if (summary.registers) table.push_back({"registers", std::to_string(*summary.registers)});
  if (summary.local_memory_bytes)
    table.push_back({"local memory", format_bytes(*summary.local_memory_bytes)});
}

}  // namespace

std::string render_compilation(const Compilation& compilation, const std::string& destination) {
  Table table{{"source", compilation.source + (compilation.kind.empty() ? " builds" : "")}};
  if (compilation.device)
    table.push_back(
        {"device", device_text(*compilation.device) + ", driver " + compilation.device->driver});
  if (!compilation.defines.empty()) table.push_back({"defines", values_text(compilation.defines)});
  for (const Entry& entry : compilation.entries) table.push_back({"kernel", declaration_of(entry)});
  if (!destination.empty()) {
    table.push_back({"output", fmt::format("{}: {}, {}", destination, compilation.kind,
                                           format_bytes(std::ssize(compilation.output)))});
  }
  for (const CodeSummary& summary : compilation.summaries) add_summary(summary, table);
  return render_table(table, "ll");
}

}  // namespace cldyno
