#include "toolchain/llvm_text.hpp"

#include <regex>

#include <array>

#include "source/type_probe.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the text between `open` and the next `close`, or an empty string if `open` is absent.
std::string between(const std::string& text, const std::string& open, char close) {
  const auto at = text.find(open);
  if (at == std::string::npos) return {};
  const auto start = at + open.size();
  return text.substr(start, text.find(close, start) - start);
}

// Returns the items of a function's metadata node `kind`, without their types and quotes.
std::vector<std::string> metadata(const std::string& text, const std::string& definition,
                                  const std::string& kind) {
  const std::string node = between(definition, "!" + kind + " ", ' ');
  const std::string list = node.empty() ? "" : between(text, "\n" + node + " = !{", '}');
  if (list.empty()) return {};
  auto items = split_list(list);
  for (std::string& item : items)
    item = item.starts_with("!\"") ? between(item, "\"", '"') : words_of(item).back();
  return items;
}

}  // namespace

Signature signature_in_llvm(const std::string& text) {
  using Space = Parameter::Space;
  constexpr std::array spaces{Space::value, Space::global, Space::constant, Space::local};
  Signature signature;
  for (const std::string& line : lines_of(text)) {
    if (!line.starts_with("define ") || !mentions(line, "spir_kernel")) continue;
    Entry& entry = signature.emplace_back();
    entry.name = between(line, "@", '(');
    const auto names = metadata(text, line, "kernel_arg_name");
    const auto types = metadata(text, line, "kernel_arg_type");
    const auto numbers = metadata(text, line, "kernel_arg_addr_space");
    const auto qualifiers = metadata(text, line, "kernel_arg_type_qual");
    const auto accesses = metadata(text, line, "kernel_arg_access_qual");
    for (std::size_t i = 0; i < names.size(); ++i) {
      entry.parameters.push_back(declared_parameter(
          names[i], (mentions(qualifiers.at(i), "pipe") ? "pipe " : "") + types.at(i),
          spaces.at(std::stoul(numbers.at(i))), mentions(qualifiers.at(i), "const")));
      Parameter& parameter = entry.parameters.back();
      if (!parameter.is_image()) continue;
      parameter.read_only = accesses.at(i) == "read_only";
      parameter.write_only = accesses.at(i) == "write_only";
    }
    for (const std::string& size : metadata(text, line, "reqd_work_group_size"))
      entry.required_local.push_back(std::stoll(size));
  }
  return signature;
}

bool shuffles_lane(const std::string& text, int lane) {
  return std::ranges::any_of(lines_of(text), [&](const std::string& line) {
    // The mask is the last operand.
    const auto mask = line.rfind("> <");
    return line.find("= shufflevector ") != std::string::npos && mask != std::string::npos &&
           mentions(line.substr(mask), std::to_string(lane));
  });
}

std::vector<std::uint64_t> array_in_llvm(const std::string& text, const std::string& name) {
  std::vector<std::uint64_t> values;
  const std::string list = between(between(text, "\n@" + name + " = ", '\n'), "] [", ']');
  if (list.empty()) return values;
  for (const std::string& item : split_list(list))
    values.push_back(std::stoull(words_of(item).back()));
  return values;
}

std::int64_t local_bytes_in_llvm(const std::string& llvm, const std::string& entry) {
  static const std::regex variable(
      R"(addrspace\(3\) global ((?:[\[<]\d+ x )*)(?:i(\d+)|(half|float|double)))");
  const std::map<std::string, std::int64_t> real_bytes{{"half", 2}, {"float", 4}, {"double", 8}};
  std::int64_t total = 0;
  for (const std::string& line : lines_of(llvm)) {
    std::smatch match;
    if (!line.starts_with("@" + entry + ".") || !std::regex_search(line, match, variable)) continue;
    std::int64_t bytes = match[2].matched ? std::stoll(match[2]) / 8 : real_bytes.at(match[3]);
    for (const std::string& length : words_of(match.str(1))) {
      if (length != "x") bytes *= length == "<3" ? 4 : std::stoll(length.substr(1));
    }
    total += bytes;
  }
  return total;
}

}  // namespace cldyno
