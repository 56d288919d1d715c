#include "model/build_options.hpp"
#include "model/program.hpp"
#include "support/text.hpp"

#include <cctype>
#include <filesystem>

namespace cldyno {
namespace {

struct OptionWord {
  std::string written, unquoted;
};

std::vector<OptionWord> option_words(const std::string& options) {
  std::vector<OptionWord> words(1);
  for (std::size_t at = 0; at < options.size(); ++at) {
    const char c = options[at];
    const std::size_t close = c == '"' || c == '\'' ? options.find(c, at + 1) : std::string::npos;
    if (close != std::string::npos) {
      words.back().written += options.substr(at, close - at + 1);
      words.back().unquoted += options.substr(at + 1, close - at - 1);
      at = close;
    } else if (std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back().written += c;
      words.back().unquoted += c;
    } else if (!words.back().written.empty()) {
      words.emplace_back();
    }
  }
  if (words.back().written.empty()) words.pop_back();
  return words;
}

BuildOptions::Macro macro_in(const OptionWord& operand) {
  const auto equals = operand.unquoted.find('=');
  return {operand.unquoted.substr(0, equals),
          equals == std::string::npos ? "1" : operand.unquoted.substr(equals + 1),
          operand.written.find_first_of(" \t(") == std::string::npos &&
              operand.written.find('=') == equals};
}

}  // namespace

BuildOptions split_build_options(const std::string& options, const std::string& home) {
  BuildOptions split;
  const auto words = option_words(options);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].unquoted.substr(0, 2);
    if (flag != "-I" && flag != "-D") {
      split.others.push_back(words[i].written);
      split.without_folders.push_back(words[i].written);
      continue;
    }
    const bool is_apart = words[i].unquoted == flag && i + 1 < words.size();
    const OptionWord operand =
        is_apart ? words[++i] : OptionWord{words[i].written.substr(2), words[i].unquoted.substr(2)};
    if (flag == "-I") {
      split.include_folders.push_back(std::filesystem::current_path() / home / operand.unquoted);
      continue;
    }
    split.without_folders.push_back(flag + (is_apart ? " " : "") + operand.written);
    if (split.macros.emplace_back(macro_in(operand)).plain)
      split.others.push_back(flag + operand.written);
  }
  return split;
}

std::string options_of_every_build(const Program& program) {
  return std::string("-cl-kernel-arg-info") +
         (program.flush_denormals ? " -cl-denorms-are-zero" : "");
}

std::string language_of(const std::string& options) {
  constexpr std::string_view prefix = "-cl-std=";
  std::string language;
  for (const std::string& word : split_build_options(options).others) {
    if (word.starts_with(prefix)) language = word.substr(prefix.size());
  }
  return language;
}

bool allows_non_uniform(const std::string& options) {
  const std::string language = lowercase(language_of(options));
  return !language.empty() && !language.starts_with("cl1") &&
         !contains(words_of(options), "-cl-uniform-work-group-size");
}

// Preprocessor and language options were applied when the code was compiled, so they are left out.
std::string options_for_binary(const Program& program) {
  std::string options = options_of_every_build(program);
  if (program.route == Route::spir) options += " -x spir -spir-std=1.2";
  for (const std::string& option : words_of(program.options)) {
    if (option.starts_with("-cl-") && !option.starts_with("-cl-std")) options += " " + option;
  }
  return options;
}

}  // namespace cldyno
