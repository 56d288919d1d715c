// Reading files, and writing them so that they appear whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace cldyno {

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

// False, with errno set, if not everything could be written.
bool write_all(int fd, std::string_view bytes);

// A file's bytes, mapped and read on demand.
struct MappedFile {
  std::shared_ptr<const char> owner;
  std::string_view bytes;
};
MappedFile map_file(const std::filesystem::path& path);

// The file has no name until commit(), so neither an error nor a signal leaves half of one.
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

// A pipe or a device, which can be written once but not replaced.
bool is_stream(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);
// The same, after making its folder.
void store_file(const std::filesystem::path& path, std::string_view bytes);
// Throws now what writing the file would throw after a long run.
void check_writable(const std::filesystem::path& path);

}  // namespace cldyno
