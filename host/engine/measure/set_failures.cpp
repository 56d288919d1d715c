#include "engine/measure/set_failures.hpp"

#include "support/caller.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the bindings as words for a shell, or as the `args` of a call from Python.
std::string bindings_text(const Bindings& bindings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : bindings)
    words.push_back(has_caller() ? fmt::format(R"("{}": "{}")", name, value.spelling())
                                 : shell_word(name + "=" + value.spelling()));
  return has_caller() ? "args={" + join(words) + "}" : join(words, " ");
}

}  // namespace

std::string set_failure_text(const InputSet& set, const OutcomeOf<FurtherResult>& outcome,
                             const SessionOptions& options) {
  std::string text = outcome.message;
  if (!outcome.errors.first_mismatch)
    text = fmt::format("with the input set `{}`, {}", set.name, text);
  if (set.only_doubts) text += "; a formula that cancels large terms loses its digits there";
  const auto& rerun = options.command_with;
  text += "\nTo reproduce it: " +
          (rerun && !has_caller() ? rerun(set.fills) : "run it with " + bindings_text(set.fills));
  if (set.domain.empty()) return text;
  return text +
         "\nIf the kernel need not handle such values, state its domain in place of `random`, as "
         "in " +
         bindings_text(set.domain);
}

}  // namespace cldyno
