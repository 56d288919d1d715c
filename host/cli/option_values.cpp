#include "cli/option_values.hpp"

#include <charconv>
#include <cmath>

#include "source/type_probe.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

// Without an equals sign, the name is empty.
std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const auto equals = text.find('=');
  if (equals == std::string::npos) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// Returns the number that the text starts with, or -1, and the unit after it.
std::pair<double, std::string> split_unit(const std::string& text) {
  double amount = -1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
  return {amount, trimmed(rest)};
}

// Returns the bytes of a size such as "512k" or "1.5 mib", or -1.
double bytes_in(const std::string& text) {
  const auto [amount, unit] = split_unit(text);
  double scale = 1;
  if (unit.empty() || unit == "b") return amount;
  for (const std::string prefix : {"k", "m", "g"}) {
    scale *= 1024;
    if (unit.starts_with(prefix) && contains(std::array{"", "i", "b", "ib"}, unit.substr(1)))
      return amount * scale;
  }
  return -1;
}

}  // namespace

std::vector<Value> parse_values(const std::string& name, const std::string& text) {
  if (Value whole(text, name); whole.file() != nullptr) return {whole};
  std::vector<Value> values;
  for (const std::string& item : split_list(text)) {
    if (item.empty())
      fail(Exit::usage, "'{}{}{}' has an empty value; give one", name, name.empty() ? "" : "=",
           text);
    append(values, Value(item, name).range());
  }
  return values;
}

NamedValues parse_binding(const std::string& text) {
  const auto [name, values] = split_assignment(text);
  if (!is_identifier(name)) return {"", parse_values("", text)};
  return {name, parse_values(name, values)};
}

NamedValues parse_define(const std::string& text) {
  const auto [name, values] = split_assignment(contains(text, '=') ? text : text + "=1");
  return {name, parse_values(name, values)};
}

std::pair<std::string, std::string> parse_named(const std::string& option, const std::string& text,
                                                std::string_view example) {
  auto named = split_assignment(text);
  if (named.first.empty() || named.second.empty())
    fail(Exit::usage, "{0} {1}: name a buffer too, as in {0} NAME={2}", option, text, example);
  return named;
}

std::int64_t parse_count(const std::string& option, const std::string& text) {
  constexpr std::int64_t most = 4096;
  const std::int64_t count = whole_number(text).value_or(0);
  if (count < 1 || count > most)
    fail(Exit::usage, "{} {}: give a whole number from 1 to {}", option, text, most);
  return count;
}

DeviceChoice parse_device(const std::string& text) {
  if (text == DeviceChoice().text) return {};
  const std::string word = lowercase(text);
  if (contains(all_names<DeviceType>(), word)) return {DeviceChoice::Kind::type, word};
  // Longer numbers are parts of names, as in "4090".
  const bool is_index =
      word.size() <= 2 && word.find_first_not_of("0123456789") == std::string::npos;
  return {is_index ? DeviceChoice::Kind::index : DeviceChoice::Kind::name, word};
}

Save parse_save(const std::string& text, const std::string& slice) {
  const auto [buffer, path] = parse_named("--save", text, "out.npy");
  Save save{buffer, path};
  if (slice.empty()) return save;
  save.slice_axis = slice.front();
  if (slice.size() > 1 && slice[1] == '=')
    save.slice_position = whole_number(slice.substr(2)).value_or(-1);
  if (!contains(std::string("xyz"), save.slice_axis) ||
      (slice.size() > 1 && save.slice_position < 0))
    fail(Exit::usage, "--slice {}: give x, y or z, or a plane such as z=10", slice);
  return save;
}

Parameter parse_parameter(const std::string& text) {
  const auto colon = text.find(':');
  const std::string name = trimmed(text.substr(0, colon));
  if (!is_identifier(name))
    fail(Exit::usage, "--arguments: '{}' is no name; write NAME or NAME:TYPE", text);
  if (colon == std::string::npos) return {name, {}};
  auto words = words_of(text.substr(colon + 1));
  const auto take = [&](const std::string& word) {
    return std::erase(words, word) + std::erase(words, "__" + word) != 0;
  };
  auto space = text.ends_with('*') ? Parameter::Space::global : Parameter::Space::value;
  take("global");
  if (take("constant")) space = Parameter::Space::constant;
  if (take("local")) space = Parameter::Space::local;
  const bool is_const = take("const");
  Parameter parameter = declared_parameter(name, join(words, " "), space, is_const);
  if (parameter.space != Parameter::Space::opaque)
    element_type({parameter.type, "--arguments"});  // throws for an unknown one
  return parameter;
}

Budget parse_budget(const std::string& text) {
  Budget budget;
  if (text == "all") return budget;
  const auto [amount, unit] = split_unit(text);
  const std::map<std::string, double> seconds{
      {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const bool in_range = amount > 0 && amount < 1e9;
  if (in_range && seconds.contains(unit)) {
    budget.seconds = amount * seconds.at(unit);
  } else if (in_range && amount >= 1 && std::string_view("trials").starts_with(unit)) {
    budget.trials = static_cast<std::size_t>(amount);
  } else {
    fail(Exit::usage,
         "--budget {}: give seconds such as 90 or 5min, a number of trials such as 200trials, or "
         "all",
         text);
  }
  return budget;
}

std::int64_t parse_size(const std::string& option, const std::string& text) {
  const double bytes = bytes_in(lowercase(text));
  if (std::isnan(bytes) || bytes < 0 || bytes >= 0x1p60)
    fail(Exit::usage, "{} {}: give a size in bytes, or one such as 500M or 8G", option, text);
  return std::llround(bytes);
}

CaptureRequest parse_capture(const std::string& text) {
  // A pattern can have colons of its own, as in [[:upper:]]*.
  const auto colon = text.find(':', text.rfind(']') + 1);
  const std::string pattern = text.substr(0, colon);
  const auto launch =
      colon == std::string::npos ? 0 : whole_number(text.substr(colon + 1)).value_or(0);
  if (pattern.empty() || (launch < 1 && colon != std::string::npos) || contains(pattern, ','))
    fail(Exit::usage,
         "--capture {}: give one kernel's name, a pattern or all, and optionally which launch, "
         "counted from 1, as in gemm:3; repeat the option for several",
         text);
  // Kernels of one name are numbered only after the run, so `map (2)` captures every `map`.
  return {pattern == "all" ? "*" : pattern.substr(0, pattern.find(" (")), launch};
}

CacheSizes parse_caches(const std::string& text) {
  CacheSizes sizes;
  if (text.empty()) return sizes;
  for (const std::string& item : split_list(lowercase(text))) {
    const auto [level, size] = split_assignment(item);
    const std::string name =
        level.empty() ? fmt::format("L{}", sizes.size() + 1) : "L" + level.substr(1);
    const double bytes = bytes_in(size);
    if (!(bytes >= 0) || sizes.size() == 3 || !contains(std::array{"", "l1", "l2", "l3"}, level))
      fail(Exit::usage, "--simulate-caches {}: give sizes for L1, L2 or L3, as in L2=512K,L3=4M",
           text);
    if ((bytes < 1024 && (bytes != 0 || name == "L1")) || bytes > (name == "L3" ? 0x1p31 : 0x1p28))
      fail(Exit::usage, "--simulate-caches {}: give {} from 1K to {}", text, name,
           name == "L3" ? "2G" : "256M");
    if (!sizes.emplace(name, std::llround(bytes)).second)
      fail(Exit::usage, "--simulate-caches {}: {} is given twice; keep one", text, name);
  }
  return sizes;
}

}  // namespace cldyno
