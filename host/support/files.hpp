// Reading files, and writing them so that they appear whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "support/overwrite.hpp"

namespace cldyno {

// A Descriptor owns a file descriptor, and closes it on destruction.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();
  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// Writes all the bytes. If it cannot, it returns false with errno set.
bool write_all(int fd, std::string_view bytes);

// A MappedFile holds a file's bytes, which are mapped into memory and read on demand.
struct MappedFile {
  std::shared_ptr<const char> owner;
  std::string_view bytes;
};
MappedFile map_file(const std::filesystem::path& path, FileRole role = FileRole::other);

// An OutputFile has no name until commit(), so neither an error nor a signal leaves a partial file.
// It takes over the permissions of the file that it replaces.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void refuse() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // path_ with its links followed
  std::filesystem::path part_;    // the name just before the rename; empty for a pipe or a device
  bool named_ = false;
  Descriptor file_;
};

// Returns whether the path is a pipe or a device, which can be written once but not replaced.
bool is_stream(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);
// Creates the file's folder if it is missing, and then calls write_file().
void store_file(const std::filesystem::path& path, std::string_view bytes);
// Throws now the Error that writing the file would otherwise throw after a long run.
void check_writable(const std::filesystem::path& path);

}  // namespace cldyno
