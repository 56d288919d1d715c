// The one exception type, and the exit status that it leads to.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "support/format.hpp"

namespace cldyno {

enum class Exit {
  success = 0,
  wrong = 1,
  usage = 2,
  build = 3,
  crashed = 4,
  device = 5,
  environment = 6,
  slowdown = 7,
  unproven = 8,
  interrupted = 130,
};

// The message says where the problem is, what it is, and what to do about it.
class Error : public std::runtime_error {
 public:
  Error(Exit code, const std::string& message, std::string missing_arguments = {})
      : std::runtime_error(message),
        code_(code),
        missing_arguments_(std::move(missing_arguments)) {}

  [[nodiscard]] Exit code() const { return code_; }

  // If the remedy is to add arguments to the command, these are examples of them. The command line
  // prints them after the user's own, as a command that is ready to paste.
  [[nodiscard]] const std::string& missing_arguments() const { return missing_arguments_; }
  // Returns the same error with `context` before its message.
  [[nodiscard]] Error prefixed(const std::string& context) const {
    return {code_, context + what(), missing_arguments_};
  }

 private:
  Exit code_;
  std::string missing_arguments_;
};

// An Error whose message already starts with the place of the mistake.
class LocatedError : public Error {
  using Error::Error;
};

template <class... Args>
[[noreturn]] void fail(Exit code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_at(const std::string& where, fmt::format_string<Args...> format,
                          Args&&... args) {
  throw LocatedError(Exit::usage, where + ": " + fmt::format(format, std::forward<Args>(args)...));
}

// Runs `work`, and puts `where` before the message of a mistake that has no place yet.
template <class Work>
auto located(const std::string& where, const Work& work) {
  try {
    return work();
  } catch (const LocatedError&) {
    throw;
  } catch (const Error& error) {
    if (error.code() != Exit::usage) throw;
    fail_at(where, "{}", error.what());
  }
}

}  // namespace cldyno
