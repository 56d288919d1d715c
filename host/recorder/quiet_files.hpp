// Files that are safe to write inside another program. A full disk or a file-size limit is a return
// value and never a signal, and no descriptor stays open.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace cldyno::recorder {

// A Mapping is a file whose space is reserved. What is stored in it survives a crash.
class Mapping {
 public:
  Mapping() = default;
  // On failure it is empty, and so is the file.
  Mapping(const std::string& path, std::size_t bytes);
  // Maps the whole of a file that another process has made.
  explicit Mapping(const std::string& path);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  bool map(int file, std::size_t bytes);

  char* data_ = nullptr;
  std::size_t size_ = 0;
};

// The file appears whole or not at all.
bool put_file(const std::string& path, std::string_view bytes);
// Returns nothing if the file cannot be read.
std::string get_file(const std::string& path);

}  // namespace cldyno::recorder
