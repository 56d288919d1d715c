// A folder of a test's own, and checks of text.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "model/layout.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return folder_ / name; }
  // These return the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;
  std::string write_npy(const std::string& name, const Shape& shape,
                        const std::vector<float>& values) const;
  // `type` is as NumPy writes it, such as "'<i4'" or "[('x', '<f4')]".
  template <class T>
  void write_typed_npy(const std::string& name, const std::string& type, const Shape& shape,
                       const std::vector<T>& values) const {
    const std::string header = fmt::format(
        "{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}\n", type, join(shape, ", "));
    write(name,
          std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) +
              static_cast<char>(header.size() >> 8) + header +
              std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  }
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<double> read_array(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  std::filesystem::path folder_;
};

// The message of the Error that `work` throws, which must have this code.
std::string error_of(const std::function<void()>& work, Exit code = Exit::usage);
void check_has(const std::string& text, const std::vector<std::string>& parts);
// The text must hold `from`.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace cldyno
