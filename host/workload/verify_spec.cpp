#include "workload/verify_spec.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/file_names.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

bool is_file(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing);
}

void check_tolerance_names(const Node& node, std::vector<std::string> buffers) {
  if (node.kind != Node::Kind::table) return;
  buffers.emplace_back("*");
  for (const Node& member : node.members()) {
    if (contains(buffers, owner_of(member.name))) buffers.push_back(member.name);
  }
  node.allow_only(buffers);
}

// A tolerance is one value for all outputs, or a table of them. There, "*" stands for the others.
Bindings read_tolerances(const Node& node) {
  if (!node) return {};
  if (node.kind != Node::Kind::table) return {{"", node.value()}};
  Bindings values;
  for (const auto& [name, value] : node.bindings()) values[name == "*" ? "" : name] = value;
  return values;
}

void write_tolerances(const std::string& key, const Bindings& values, TomlWriter& toml) {
  if (values.size() == 1 && values.contains("")) return toml.put(key, values.at(""));
  for (const auto& [name, value] : values)
    toml.put(key, Bindings{{name.empty() ? "*" : name, value}});
}

}  // namespace

Reference kernel_reference(const std::string& text) {
  const auto colon = text.rfind(':');
  const bool has_entry =
      colon != std::string::npos && is_identifier(text.substr(colon + 1)) && !is_file(text);
  if (!has_entry) return {Reference::Kind::kernel_file, text};
  return {Reference::Kind::kernel_file, text.substr(0, colon), false, text.substr(colon + 1)};
}

std::vector<std::string> checker_command(const std::string& text,
                                         const std::filesystem::path& folder) {
  auto words = is_file(folder / text) ? std::vector{text} : words_of(text);
  for (std::string& word : words) {
    if (is_file(folder / word)) word = folder / word;
  }
  if (!words.empty() && !contains(words.front(), '/') && is_file(folder / words.front()))
    words.front().insert(0, "./");
  return words;
}

void read_bounds(const Node& table, VerifySpec& verify) {
  verify.ulp = table["ulp"].value();
  verify.tolerance = table["tolerance"].value();
  verify.rtol = read_tolerances(table["rtol"]);
  verify.atol = read_tolerances(table["atol"]);
  for (const Node& match : table["match"].members())
    verify.match[match.name] =
        located(match.where, [&] { return parse_enum<Match>(match.string(), "match"); });
}

void write_bounds(const VerifySpec& verify, TomlWriter& toml) {
  toml.put("tolerance", verify.tolerance);
  toml.put("ulp", verify.ulp);
  write_tolerances("rtol", verify.rtol, toml);
  write_tolerances("atol", verify.atol, toml);
  for (const auto& [name, match] : verify.match) toml.put("match." + name, name_of(match));
}

VerifySpec read_verify(const Node& table, const std::vector<std::string>& buffers,
                       const std::filesystem::path& folder) {
  table.allow_only({"reference", "outputs", "steps", "tolerance", "ulp", "probe", "expect", "rtol",
                    "atol", "match", "checker", "strict"});
  VerifySpec verify;
  const std::string reference = table["reference"].value().spelling();
  if (is_path(reference)) {
    verify.reference = kernel_reference(folder / reference);
  } else if (!reference.empty()) {
    verify.reference = {Reference::Kind::builtin, reference};
  }
  for (const char* key : {"expect", "probe", "match"}) table[key].allow_only(buffers);
  for (const auto& [name, file] : table["expect"].bindings())
    verify.expect[name] = anchored(file.as_file(), folder);
  for (const auto& [name, fill] : table["probe"].bindings())
    verify.probe[name] = anchored(fill, folder);
  verify.outputs = table.required("outputs").names(buffers, "buffer");
  if (verify.outputs.empty()) fail_at(table["outputs"].where, "'outputs' must name a buffer");
  verify.steps = table["steps"].value();
  for (const char* key : {"rtol", "atol"}) check_tolerance_names(table[key], buffers);
  read_bounds(table, verify);
  const Node& checker = table["checker"];
  if (checker.kind != Node::Kind::array) verify.checker = checker_command(checker.string(), folder);
  for (const Node& word :
       checker.kind == Node::Kind::array ? checker.children : std::vector<Node>())
    verify.checker.push_back(is_file(folder / word.string()) ? (folder / word.text).string()
                                                             : word.text);
  verify.strict = table["strict"].flag();
  return verify;
}

void write_verify(const VerifySpec& verify, const std::filesystem::path& folder, TomlWriter& toml) {
  const auto outputs = verify.outputs.empty() ? keys_of(verify.expect) : verify.outputs;
  if (outputs.empty()) return;
  toml.table("[verify]");
  toml.put("outputs", outputs);
  Reference reference = verify.reference;
  if (reference.kind == Reference::Kind::kernel_file)
    reference.name = "./" + name_in_workload(folder, reference.name);
  toml.put("reference", reference.text());
  for (const auto& [name, file] : verify.expect)
    toml.put("expect." + name, name_in_workload(folder, *file.file()));
  toml.put("steps", verify.steps);
  write_bounds(verify, toml);
  for (const auto& [name, fill] : verify.probe)
    toml.put("probe." + name, relative_to(folder, fill));
  auto checker = verify.checker;
  for (std::string& word : checker) {
    if (is_file(word) && !word.starts_with('/')) word = "./" + name_in_workload(folder, word);
  }
  toml.put("checker", checker);
  toml.flag("strict", verify.strict);
}

}  // namespace cldyno
