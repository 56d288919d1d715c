#include "toolchain/oclgrind.hpp"

#include <charconv>
#include <map>
#include <tuple>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_questions.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

std::int64_t number_after(const std::string& line, std::string_view prefix, int base = 10) {
  const auto at = line.find(prefix);
  std::int64_t value = 0;
  if (at != std::string::npos)
    std::from_chars(line.data() + at + prefix.size(), line.data() + line.size(), value, base);
  return value;
}

// Describes the address in a report. Oclgrind's addresses are a buffer's number followed by 48 bits
// of offset, or 32 bits in private memory.
std::string memory_in(const std::string& heading) {
  const auto words = words_of(heading);
  const auto memory = std::ranges::find(words, "memory");
  if (memory == words.begin() || memory == words.end()) return {};
  const int shift = *(memory - 1) == "private" ? 32 : 16;
  const auto offset = static_cast<std::int64_t>(
                          static_cast<std::uint64_t>(number_after(heading, "0x", 16)) << shift) >>
                      shift;
  return fmt::format(" at byte {} of a {} {}", offset, *(memory - 1),
                     *(memory - 1) == "global" ? "buffer" : "array");
}

Fault fault_of(const std::string& heading) {
  const auto words = words_of(heading);
  if (heading.starts_with("Invalid read of") || heading.starts_with("Invalid write of")) {
    return {FaultKind::out_of_bounds,
            fmt::format("a {} of {} bytes out of bounds,{}", words[1],
                        number_after(heading, "size "), memory_in(heading)),
            {}};
  }
  if (heading.starts_with("Index ("))
    return {FaultKind::out_of_bounds, "an " + lowercase(heading), {}};
  if (heading.find("data race") != std::string::npos)
    return {
        FaultKind::data_race, "a " + lowercase(words[0]) + " data race" + memory_in(heading), {}};
  if (heading.starts_with("Work-group divergence"))
    return {FaultKind::barrier_divergence, "barrier divergence", {}};
  if (heading.starts_with("Controlflow"))
    return {FaultKind::uninitialised, "a branch depends on an uninitialised value", {}};
  if (heading.starts_with("Uninitialized value written"))
    return {FaultKind::uninitialised, "an uninitialised value is stored" + memory_in(heading), {}};
  if (heading.starts_with("Uninitialized"))
    return {
        FaultKind::uninitialised, "an uninitialised value is used as an address or an index", {}};
  return {FaultKind::other, heading, {}};
}

void add_detail(const std::string& line, Fault& fault) {
  if (const auto at = line.find("Global("); at != std::string::npos) {
    Shape& item = fault.item.empty() ? fault.item : fault.other_item;
    for (const std::string& id : split_list(line.substr(at + 7, line.find(')', at) - at - 7)))
      item.push_back(number_after(id, ""));
  }
  if (line.starts_with("\tKernel:")) fault.entry = words_of(line).back();
  if (line.starts_with("\tOnly ") || line.starts_with("\tWork-items "))
    fault.message += ": " + lowercase(trimmed(line));
  if (!line.starts_with("\tAt line ")) return;
  const auto of = line.find(" of ") + 4;
  const SourceLine place{line.substr(of, line.size() - of - 1), number_after(line, "At line ")};
  if (fault.place.line == 0) {
    fault.place = place;
  } else {
    fault.other = place;
  }
}

}  // namespace

std::vector<std::string> oclgrind_launcher(const std::string& log_path, const Inspection& wanted) {
  std::vector<std::string> words{need_program("oclgrind", "check", oclgrind_remedy), "--log",
                                 log_path, "--max-errors", std::to_string(max_oclgrind_reports),
                                 // The real device's limits have been checked already.
                                 "--max-wgsize", "65536", "--local-mem-size", "16777216",
                                 "--constant-mem-size", "1073741824", "--global-mem-size",
                                 "68719476736"};
  if (wanted.races_checked) words.emplace_back("--data-races");
  if (wanted.uninitialised_checked) words.emplace_back("--uninitialized");
  return words;
}

bool misleads_oclgrind(const Program& program, double timeout_seconds) {
  try {
    return shuffles_lane(LlvmModule(compile_to_llvm(program, timeout_seconds)), 11);
  } catch (const Error&) {
    return false;
  }
}

std::vector<Fault> faults_in_log(const std::string& log) {
  std::vector<std::pair<Fault, std::string>> reports;  // each with the lines below its heading
  for (const std::string& line : lines_of(log)) {
    if (trimmed(line).empty() || line.starts_with("Oclgrind: ")) continue;
    if (!line.starts_with('\t')) {
      reports.emplace_back(fault_of(line), "").first.in_local_memory =
          line.find(" local memory") != std::string::npos;
    } else if (!reports.empty()) {
      add_detail(line, reports.back().first);
      reports.back().second += line + "\n";
    }
  }
  std::map<std::tuple<std::string, std::int64_t, std::string>, Fault> distinct;
  for (const auto& [fault, details] : reports) {
    // Copying a struct with padding causes this report. Any real use of the copy is reported
    // separately.
    if (fault.kind == FaultKind::uninitialised && fault.message.ends_with("private array"))
      continue;
    const auto [known, is_new] =
        distinct.try_emplace({fault.place.file, fault.place.line, name_of(fault.kind)}, fault);
    if (!is_new) ++known->second.reports;
    // A race's report quotes the LLVM instructions of its two accesses.
    if (is_new || known->second.reads_atomic)
      known->second.reads_atomic =
          fault.kind == FaultKind::data_race && quotes_load_and_atomic(details);
  }
  std::vector<Fault> faults;
  faults.reserve(distinct.size());
  for (const auto& [key, fault] : distinct) faults.push_back(fault);
  return faults;
}

}  // namespace cldyno
