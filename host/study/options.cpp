#include "study/options.hpp"

#include <charconv>
#include <filesystem>

#include "base/text.hpp"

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

}  // namespace

Setup common_setup(const Request& request) {
  Setup setup;
  setup.preset = request.preset;

  setup.flags.entry = request.entry;
  if (!request.global.empty())
    setup.flags.global = formulas_of("--global", split_list(request.global));
  if (!request.local.empty()) setup.flags.local = formulas_of("--local", split_list(request.local));
  setup.flags.require = formulas_of("--require", request.require);
  for (const std::string& folder : request.include_folders) {
    if (!std::filesystem::is_directory(folder)) {
      fail(Exit::usage, "-I {}: there is no such folder; check the path", folder);
    }
    setup.include_folders.push_back(std::filesystem::absolute(folder));
  }
  setup.flush_denormals = request.denormals == "flush";
  if (request.verify == "all") setup.verify = VerifyMode::all;
  if (request.verify == "off") setup.verify = VerifyMode::off;
  for (const std::string& save : request.saves)
    setup.saves.push_back(parse_save(save, request.slice));
  setup.cold_caches = request.cold_caches;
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

}  // namespace cldyno
