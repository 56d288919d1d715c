#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/caller.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace cldyno {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

MappedFile map_file(const fs::path& path, FileRole role) {
  const Descriptor file(::open(real_path(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) {
    fail(Exit::usage, "cannot read {}: {}; check the path", path.string(), std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    fail(Exit::usage, "cannot read {}: it is a folder or a pipe; name a file", path.string());
  }
  check_not_claimed(path, role);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return {};
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) {
    fail(Exit::environment, "cannot map {}: {}", path.string(), std::strerror(errno));
  }
  const auto* bytes = static_cast<const char*>(address);
  return {{bytes, [address, size](const char*) { ::munmap(address, size); }}, {bytes, size}};
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  // /dev/stdout may lead to a file that the shell has opened.
  return fs::is_other(path, ignored) || path.native().starts_with("/dev/std") ||
         path.native().starts_with("/dev/fd/");
}

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (is_stream(path)) {
    file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file_) refuse();
    return;
  }
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error || fs::is_directory(target_, error)) {
    errno = error ? error.value() : EISDIR;
    refuse();
  }
  part_ = target_.parent_path() / fmt::format(".cldyno-{}.part", ::getpid());
  file_ = Descriptor(::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  remove_on_interrupt(part_.string());
  if (!file_) {  // not every file system has nameless files
    file_ = Descriptor(::open(part_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
    named_ = true;
  }
  if (!file_) refuse();
  struct stat replaced {};
  if (::stat(target_.c_str(), &replaced) != 0) return;
  // Only root may give a file away, but others may keep a group that they belong to.
  for (const uid_t owner : {replaced.st_uid, ::geteuid()}) {
    if (::fchown(file_.get(), owner, replaced.st_gid) == 0) break;
  }
  ::fchmod(file_.get(), replaced.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (named_) ::unlink(part_.c_str());
  remove_on_interrupt({});
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) refuse();
}

void OutputFile::commit() {
  if (part_.empty()) return;
  // A network file system reports a full disk only now.
  if (named_ && ::fsync(file_.get()) != 0) refuse();
  if (!named_) {
    const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
    ::unlink(part_.c_str());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, part_.c_str(), AT_SYMLINK_FOLLOW) != 0) refuse();
    named_ = true;
  }
  if (::rename(part_.c_str(), target_.c_str()) != 0) refuse();
  named_ = false;
}

void OutputFile::refuse() const {
  const int cause = errno;
  const bool mistyped = cause == ENOENT || cause == ENOTDIR || cause == EISDIR;
  fail(mistyped ? Exit::usage : Exit::environment, "cannot write {}: {}; {}", path_.string(),
       std::strerror(cause),
       mistyped ? "name a file in a folder that exists" : "choose a writable place that has room");
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void store_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;  // writing then fails, with the cause
  fs::create_directories(path.parent_path(), ignored);
  write_file(path, bytes);
}

void check_writable(const fs::path& path) {
  // Opening a pipe and closing it again would end its reader.
  if (!is_stream(path)) const OutputFile trial(path);
}

}  // namespace cldyno
