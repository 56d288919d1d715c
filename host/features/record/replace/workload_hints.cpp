// Rewording the hints of verification for `record`, which has none of the options that they name.
#include "features/record/replace/replacement.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

// `value` is the word after the option, which is part of the hint only if this takes it.
std::optional<std::string> hint_for(const std::string& option, std::string& value) {
  if (contains(std::array{"rtol", "atol", "ulp", "match"}, option)) {
    std::string setting = option;
    if (const auto sign = value.find('='); sign != std::string::npos) {
      setting += fmt::format(".{} = \"{}\"", value.substr(0, sign), value.substr(sign + 1));
      value.clear();
    } else if (!value.empty() && std::isdigit(static_cast<unsigned char>(value.front())) != 0) {
      setting += " = " + std::exchange(value, "");
    }
    return fmt::format("`{}` under [verify] in workload.toml", setting);
  }
  if (contains(std::array{"global", "local", "entry", "build-options"}, option))
    return fmt::format("`{}` in workload.toml",
                       option == "build-options" ? "build_options" : option);
  if (contains(std::array{"type", "image", "reference", "expect", "outputs", "verify", "no-cache"},
               option))
    return "`cldyno run` with --" + option;
  return std::nullopt;
}

}  // namespace

std::string with_workload_keys(const std::string& message) {
  std::string text;
  std::size_t done = 0;
  for (auto at = message.find(" --"); at != std::string::npos; at = message.find(" --", at + 1)) {
    const auto word_from = [&](std::size_t start) {
      return message.substr(start, message.find_first_of(" ,;\n", start) - start);
    };
    const std::string option = word_from(at + 3);
    const std::size_t end = at + 3 + option.size();
    const std::string next = message.compare(end, 1, " ") == 0 ? word_from(end + 1) : "";
    std::string left = next;
    const auto hint = hint_for(option, left);
    if (!hint) continue;
    text += message.substr(done, at + 1 - done) + *hint;
    done = left == next ? end : end + 1 + next.size();
  }
  return text + message.substr(done);
}

}  // namespace cldyno
