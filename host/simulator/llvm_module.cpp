#include "simulator/llvm_module.hpp"

#include <regex>

#include "support/text.hpp"

namespace cldyno {
namespace {

// Splits the text at the commas outside all brackets, and stops at an unmatched closing bracket.
std::vector<std::string> split_operands(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(contains(std::string_view("([{<"), c)) -
             static_cast<int>(contains(std::string_view(")]}>"), c));
    if (depth < 0) break;
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else if (c != ' ' || !parts.back().empty()) {
      parts.back() += c;
    }
  }
  return parts;
}

std::size_t end_of_name(const std::string& text, std::size_t start) {
  if (start < text.size() && text[start] == '"') return text.find('"', start + 1) + 1;
  while (start < text.size() &&
         (is_word(text[start]) || contains(std::string_view(".-$"), text[start])))
    ++start;
  return start;
}

std::string symbol_in(const std::string& text) {
  const std::size_t at = text.find('@');
  return at == std::string::npos ? "" : text.substr(at + 1, end_of_name(text, at + 1) - at - 1);
}

std::string unescaped(const std::string& quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\' || quoted[++i] == '\\') {
      text += quoted[i];
    } else {
      text += static_cast<char>(std::stoi(quoted.substr(i++, 2), nullptr, 16));
    }
  }
  return text;
}

void add_line(const std::string& line, std::vector<BasicBlock>& blocks) {
  if (line[0] != ' ') return blocks.push_back({line.substr(0, end_of_name(line, 0)), {}});
  if (blocks.empty()) blocks.emplace_back();
  // A switch goes on over several lines.
  auto& instructions = blocks.back().instructions;
  if (!instructions.empty() && instructions.back().opcode == "switch") {
    instructions.back() = Instruction(instructions.back().text + line);
  } else {
    instructions.emplace_back(line);
  }
}

}  // namespace

Instruction::Instruction(std::string line) : text(std::move(line)) {
  std::string rest = trimmed(text);
  if (rest.starts_with('%')) {
    result = rest.substr(0, end_of_name(rest, 1));
    rest.erase(0, result.size() + 3);
  }
  for (const std::string_view prefix : {"tail ", "notail ", "musttail "}) {
    if (rest.starts_with(prefix)) rest.erase(0, prefix.size());
  }
  opcode = rest.substr(0, rest.find_first_of(" ,"));
  rest.erase(0, opcode.size());
  operands = split_operands(rest);
  for (auto at = rest.find('%'); at != std::string::npos; at = rest.find('%', at + 1))
    values.push_back(rest.substr(at, end_of_name(rest, at + 1) - at));
}

std::string Instruction::callee() const { return opcode == "call" ? symbol_in(text) : ""; }

std::vector<std::string> Instruction::arguments() const {
  return split_operands(text.substr(text.find('(', text.find('@')) + 1));
}

std::string Instruction::attached(const std::string& kind) const {
  for (const std::string& operand : operands) {
    if (operand.starts_with(kind + " ")) return operand.substr(kind.size() + 1);
  }
  return {};
}

LlvmType first_type_in(const std::string& text) {
  static const std::regex type(R"((<(\d+) x )?\b(i(\d+)|half|float|double|ptr)\b)");
  std::smatch match;
  if (!std::regex_search(text, match, type)) return {};
  if (match[3] == "ptr" || text.ends_with('*')) return {8};
  const std::int64_t lanes = match[2].matched ? std::stoi(match[2]) : 1;
  if (match[4].matched) return {(std::stoi(match[4]) + 7) / 8, lanes};
  const std::map<std::string, std::int64_t> sizes{{"half", 2}, {"float", 4}, {"double", 8}};
  return {sizes.at(match[3]), lanes};
}

LlvmModule::LlvmModule(const std::string& text) {
  bool inside = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with("define ")) {
      functions.push_back({line, symbol_in(line), {}});
      inside = true;
    } else if (!inside) {
      (functions.empty() ? before_ : after_) += line + "\n";
      if (line.starts_with('!'))
        nodes_[line.substr(0, line.find(' '))] = line.substr(line.find('=') + 1);
    } else if (line == "}") {
      inside = false;
    } else if (!line.empty()) {
      add_line(line, functions.back().blocks);
    }
  }
}

std::string LlvmModule::field(const std::string& node, const std::string& name) const {
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return {};
  const std::string& text = found->second;
  const std::size_t at = std::min(text.find("(" + name + ": "), text.find(" " + name + ": "));
  if (at == std::string::npos) return {};
  const std::size_t start = at + name.size() + 3;
  return text.substr(start, end_of_name(text, start + (text[start] == '!' ? 1 : 0)) - start);
}

void LlvmModule::locate(const std::string& node, Site& site) const {
  if (!nodes_.contains(node)) return;
  const std::string& text = nodes_.at(node);
  if (text.starts_with(" distinct !{")) {
    // A loop's node lists itself, then where the loop starts.
    const auto items = split_operands(text.substr(text.find('{') + 1));
    if (items.size() > 1 && !field(items[1], "line").empty()) locate(items[1], site);
    return;
  }
  const std::string line = field(node, "line");
  // The outermost function is the wrapper that calls the kernel, which is on no line of the user's.
  if (field(node, "inlinedAt").empty()) return;
  if (line.empty() || line == "0") return locate(field(node, "inlinedAt"), site);
  site.line = std::stoll(line);
  site.file = unescaped(field(field(field(node, "scope"), "file"), "filename"));
}

std::string LlvmModule::text() const {
  std::string text = before_;
  for (const LlvmFunction& function : functions) {
    text += function.heading + "\n";
    for (const BasicBlock& block : function.blocks) {
      if (!block.label.empty()) text += block.label + ":\n";
      for (const Instruction& instruction : block.instructions) text += instruction.text + "\n";
    }
    text += "}\n";
  }
  return text + after_;
}

}  // namespace cldyno
