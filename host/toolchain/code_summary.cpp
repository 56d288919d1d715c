#include "toolchain/code_summary.hpp"

#include <regex>
#include <utility>

#include "support/text.hpp"

namespace cldyno {
namespace {

std::int64_t x86_arithmetic_bits(const std::string& mnemonic, const std::string& operands) {
  static const std::regex arithmetic(
      "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\d*)([ps])([sd])");
  std::smatch match;
  if (!std::regex_match(mnemonic, match, arithmetic)) return 0;
  if (match[3] == "s") return match[4] == "s" ? 32 : 64;
  if (operands.find("%zmm") != std::string::npos) return 512;
  return operands.find("%ymm") != std::string::npos ? 256 : 128;
}

// An address based on %rbp is on the stack only if the function uses %rbp as its frame pointer.
bool on_stack(const std::string& operand, bool has_frame) {
  return operand.find("(%rsp") != std::string::npos ||
         (has_frame && operand.find("(%rbp") != std::string::npos);
}

void count_x86_call(const std::vector<std::string>& words, CodeSummary& summary) {
  const std::string& last = words.back();
  if (words[1].starts_with("R_X86_64") && !last.starts_with('.'))
    ++summary.calls[last.substr(0, last.find_first_of("+-"))];
  // A call that is still to be relocated points into its own function.
  if (words[1].starts_with("call") && last.starts_with('<') && !contains(last, '+'))
    ++summary.calls[last.substr(1, last.find_first_of("@>") - 1)];
}

std::optional<std::int64_t> figure_in_log(const std::string& log, const std::string& what) {
  std::smatch match;
  if (!std::regex_search(log, match, std::regex("(\\d{1,12}) " + what))) return std::nullopt;
  return std::stoll(match[1]);
}

// Returns the width in bits of an operation such as "ld.global.nc.v4.f32".
std::int64_t ptx_bits(const std::string& operation) {
  static const std::regex width(R"((\.v(\d))?\.[a-z](\d\d?)(x2)?$)");
  std::smatch match;
  if (!std::regex_search(operation, match, width)) return 0;
  return std::stoll(match[3]) * (match[2].matched ? std::stoll(match[2]) : 1) *
         (match[4].matched ? 2 : 1);
}

}  // namespace

void count_x86(const std::string& text, CodeSummary& summary) {
  summary.language = "x86-64";
  const bool has_frame = text.find("%rsp,%rbp") != std::string::npos;
  std::int64_t spills = 0;
  std::int64_t reloads = 0;
  for (const std::string& line : lines_of(text)) {
    const auto words = words_of(line);
    if (words.size() < 2 || !words[0].ends_with(':')) continue;
    count_x86_call(words, summary);
    if (words[1].starts_with("R_X86_64")) continue;
    ++summary.instructions;
    if (words.size() < 3) continue;
    if (const std::int64_t bits = x86_arithmetic_bits(words[1], words[2]))
      ++summary.arithmetic_bits[bits];
    if (words[2].find("mm") == std::string::npos || !on_stack(words[2], has_frame)) continue;
    ++(on_stack(split_list(words[2]).back(), has_frame) ? spills : reloads);
  }
  summary.spills = spills;
  summary.reloads = reloads;
}

void count_ptx(const std::string& text, const std::string& log, CodeSummary& summary) {
  static const std::regex arithmetic(
      R"((add|sub|mul|fma|mad|div|sqrt|min|max)\..*f(16|32|64)(x2)?)");
  summary.language = "PTX";
  std::string previous;
  for (const std::string& line : lines_of(text)) {
    auto words = words_of(line);
    if (!words.empty() && words[0].starts_with('@')) words.erase(words.begin());
    if (words.empty()) continue;
    // A call has its function on the next line.
    if (std::exchange(previous, words[0]).starts_with("call"))
      ++summary.calls[words[0].substr(0, words[0].find(','))];
    if (!line.ends_with(';') || std::islower(static_cast<unsigned char>(words[0][0])) == 0)
      continue;
    ++summary.instructions;
    if (std::regex_match(words[0], arithmetic)) ++summary.arithmetic_bits[ptx_bits(words[0])];
    if (words[0].starts_with("ld.global") || words[0].starts_with("st.global"))
      ++summary.access_bits[ptx_bits(words[0])];
  }
  const auto start = log.find("entry function '" + summary.entry + "'");
  if (start == std::string::npos) return;
  const std::string own = log.substr(start, log.find("entry function '", start + 1) - start);
  summary.registers = figure_in_log(own, "registers");
  summary.spill_bytes = figure_in_log(own, "bytes spill stores");
  summary.reload_bytes = figure_in_log(own, "bytes spill loads");
  summary.local_memory_bytes = figure_in_log(own, "bytes smem").value_or(0);
}

}  // namespace cldyno
