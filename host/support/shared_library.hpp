// A library that is loaded at run time, because many machines lack it.
#pragma once

#include <dlfcn.h>

#include <string>

namespace cldyno {

// The library stays loaded until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name)
      : handle_(::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)),
        error_(handle_ == nullptr ? ::dlerror() : "") {}

  // This says why the library did not load, and is empty if it did.
  [[nodiscard]] const std::string& error() const { return error_; }

  // Returns null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return handle_ == nullptr ? nullptr : reinterpret_cast<Function*>(::dlsym(handle_, name));
  }

  // Calls a function that returns 0 on success. The arguments must have exactly its parameters'
  // types.
  template <class... Arguments>
  bool succeeds(const char* name, Arguments... arguments) const {
    auto* address = function<int(Arguments...)>(name);
    return address != nullptr && address(arguments...) == 0;
  }

 private:
  void* handle_;
  std::string error_;
};

}  // namespace cldyno
