#include "engine/options.hpp"

#include <charconv>
#include <filesystem>

#include "planner/reference_kernel.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

std::vector<Formula> formulas_of(const std::string& flag, const std::vector<std::string>& texts) {
  std::vector<Formula> formulas(texts.size());
  std::ranges::transform(texts, formulas.begin(), [&](const std::string& text) {
    return Formula{text, flag};
  });
  return formulas;
}

Save parse_save(const std::string& text, const std::string& slice) {
  const auto [buffer, path] = split_binding(text);
  if (buffer.empty() || path.empty()) {
    fail(Exit::usage, "--save {}: name a buffer and a file, as in --save NAME=out.npy", text);
  }
  Save save{buffer, path};
  if (slice.empty()) return save;
  save.slice_axis = slice.front();
  if (slice.size() > 1)
    save.slice_position = slice[1] == '=' ? whole_number(slice.substr(2), -1) : -1;
  if (!contains(std::string("xyz"), save.slice_axis) ||
      (slice.size() > 1 && save.slice_position < 0)) {
    fail(Exit::usage, "--slice {}: give x, y or z, or a plane such as z=10", slice);
  }
  return save;
}

// One value holds for every entry. Several go with the entries in order.
void place_sizes(const std::string& flag, const std::vector<std::string>& texts,
                 std::vector<Formula> LaunchStep::*member, std::vector<Formula>& common,
                 std::vector<LaunchStep>& sequence) {
  if (texts.size() > 1 && texts.size() != sequence.size()) {
    fail(Exit::usage, "{} is given {} times and --entry {}; give it once, or once for each entry",
         flag, texts.size(), sequence.size());
  }
  if (texts.size() == 1) common = formulas_of(flag, split_list(texts.front()));
  for (std::size_t i = 0; !texts.empty() && sequence.size() > 1 && i < sequence.size(); ++i)
    sequence[i].*member = formulas_of(flag, split_list(texts[texts.size() > 1 ? i : 0]));
}

void set_if_given(Formula& formula, const std::string& flag, const std::string& text) {
  if (!text.empty()) formula = {text, flag};
}

std::pair<std::string, Formula> named_value(const std::string& flag, const std::string& text,
                                            std::string_view example) {
  const auto [name, value] = split_binding(text);
  if (name.empty() || value.empty())
    fail(Exit::usage, "{0} {1}: name a buffer too, as in {0} NAME={2}", flag, text, example);
  return {name, {value, flag}};
}

void apply_verification(const Request& request, Workload& workload) {
  VerifySpec& verify = workload.verify;
  if (!request.reference.empty()) {
    verify.reference = {
        (names_kernel_file({request.reference, {}}) ? "" : "./") + request.reference,
        "--reference"};
  }
  for (const std::string& text : request.expect) {
    auto [name, file] = named_value("--expect", text, "expected.npy");
    if (file.text.starts_with('@')) file.text.erase(0, 1);
    verify.expect[name] = file;
  }
  if (!request.outputs.empty()) verify.outputs = split_list(request.outputs);
  if (!request.tolerance.empty()) verify.ulp = {};
  set_if_given(verify.tolerance, "--tolerance", request.tolerance);
  set_if_given(verify.ulp, "--ulp", request.ulp);
  if (!request.tolerance.empty() && !request.ulp.empty())
    fail(Exit::usage, "--tolerance and --ulp are two kinds of bound; give one");
  if (!workload.open && verify.reference && verify.outputs.empty())
    fail(Exit::usage, "{} names no outputs to compare; give --outputs NAME,...", workload.name);
}

}  // namespace

void apply_options(const Request& request, Workload& workload) {
  if (!request.swap.empty()) {
    workload.swap = split_list(request.swap);
    if (workload.swap.size() != 2 || workload.swap[0] == workload.swap[1])
      fail(Exit::usage, "--swap {}: name two buffers, as in --swap in,out", request.swap);
  }
  set_if_given(workload.items, "--items", request.items);
  set_if_given(workload.flops, "--flops", request.flops);
  set_if_given(workload.bytes, "--bytes", request.bytes);
  if (!workload.items && !(request.flops + request.bytes).empty())
    fail(Exit::usage, "--flops and --bytes are counts for each item; give --items too");
  apply_verification(request, workload);
}

void apply_options(const Request& request, Kernel& kernel) {
  for (const std::string& text : request.types) {
    const auto [name, type] = named_value("--type", text, "float");
    kernel.types[name] = type;
  }
  if (!kernel.precompiled || kernel.precompiled->wrapped) return;
  if (!request.source.empty()) {
    Kernel source = load_kernel(request.source);
    if (source.precompiled)
      fail(Exit::usage, "--source {}: that is compiled too; name the .cl file", request.source);
    source.name = kernel.name;
    source.precompiled = kernel.precompiled;
    source.types.insert(kernel.types.begin(), kernel.types.end());
    source.launch.include_folders.push_back(std::filesystem::absolute(source.path).parent_path());
    source.path = kernel.path;
    kernel = source;
  }
  if (!request.arguments.empty()) kernel.argument_order = split_list(request.arguments);
}

Configuration common_setup(const Request& request) {
  Configuration setup;
  setup.preset = request.preset;

  setup.command = "cldyno";
  for (const std::string& word : request.words) setup.command += " " + shell_word(word);
  auto& sequence = setup.flags.sequence;
  for (const std::string& entry : request.entries) sequence.push_back({entry});
  place_sizes("--global", request.globals, &LaunchStep::global, setup.flags.global, sequence);
  place_sizes("--local", request.locals, &LaunchStep::local, setup.flags.local, sequence);
  setup.flags.require = formulas_of("--require", request.require);
  for (const std::string& folder : request.include_folders) {
    if (!std::filesystem::is_directory(folder)) {
      fail(Exit::usage, "-I {}: there is no such folder; check the path", folder);
    }
    setup.flags.include_folders.push_back(std::filesystem::absolute(folder));
  }
  setup.flags.denormals = request.denormals;
  if (request.verify == "all") setup.verify = VerifyMode::all;
  if (request.verify == "off") setup.verify = VerifyMode::off;
  if (!request.slice.empty() && request.saves.empty())
    fail(Exit::usage, "--slice chooses the plane of a saved picture; add --save NAME=FILE.png");
  for (const std::string& save : request.saves)
    setup.saves.push_back(parse_save(save, request.slice));
  setup.cold_caches = request.cold_caches;
  setup.draws = request.draws;
  setup.each_command = request.each_command;
  setup.timeout_seconds = request.timeout_seconds;
  return setup;
}

std::pair<std::string, std::string> split_binding(const std::string& text) {
  const auto equals = text.find('=');
  if (equals == std::string::npos) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::int64_t whole_number(const std::string& text, std::int64_t otherwise) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : otherwise;
}

std::int64_t parse_count(const std::string& option, const std::string& text) {
  constexpr std::int64_t most = 4096;
  const std::int64_t count = whole_number(text, 0);
  if (count < 1 || count > most)
    fail(Exit::usage, "--{} {}: give a whole number from 1 to {}", option, text, most);
  return count;
}

}  // namespace cldyno
