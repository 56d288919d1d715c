#include "recorder/quiet_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

namespace cldyno::recorder {

Mapping::Mapping(const std::string& path, std::size_t bytes) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return;
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  int error = bytes <= limit.rlim_cur ? EINTR : EFBIG;
  while (error == EINTR) error = ::posix_fallocate(file, 0, static_cast<off_t>(bytes));
  if (error != 0 || !map(file, bytes)) {
    [[maybe_unused]] const int ignored = ::ftruncate(file, 0);
  }
  ::close(file);
}

Mapping::Mapping(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  map(file, static_cast<std::size_t>(::lseek(file, 0, SEEK_END)));
  ::close(file);
}

bool Mapping::map(int file, std::size_t bytes) {
  void* mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) return false;
  data_ = static_cast<char*>(mapped);
  size_ = bytes;
  return true;
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

bool put_file(const std::string& path, std::string_view bytes) {
  const std::string part = path + ".part" + std::to_string(::gettid());
  const Mapping file(part, bytes.size());
  if (file.size() == bytes.size()) {
    bytes.copy(file.data(), bytes.size());
    if (std::rename(part.c_str(), path.c_str()) == 0) return true;
  }
  ::unlink(part.c_str());
  return false;
}

std::string get_file(const std::string& path) {
  std::string bytes;
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return bytes;
  std::array<char, 4096> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file))
    bytes.append(block.data(), count);
  std::fclose(file);
  return bytes;
}

}  // namespace cldyno::recorder
