#include "support/caller.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.hpp"

namespace cldyno {
namespace {

std::filesystem::path caller_folder() {
  const char* folder = std::getenv("CLDYNO_CALLER");
  return folder != nullptr ? folder : "";
}

}  // namespace

bool has_caller() { return !caller_folder().empty(); }

void end_with_caller() {
  if (has_caller()) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool is_callers(const std::filesystem::path& path) {
  return path.parent_path().filename() == "<python>" && has_caller();
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  return is_callers(path) ? caller_folder() / path.filename() : path;
}

void CallerRequest::add_line(const std::string& role, const std::string& name,
                             const std::string& rest) {
  text_ += fmt::format("{} {} {}\n", role, name, rest.substr(0, rest.find('\n')));
}

const Descriptor& CallerRequest::add_file(const std::string& role, const std::string& name) {
  const Descriptor& file = files_.emplace_back(::memfd_create("cldyno", MFD_CLOEXEC));
  if (!file)
    fail(Exit::environment, "cannot pass {} to Python: {}; raise `ulimit -n`", name,
         std::strerror(errno));
  add_line(role, name,
           fmt::format("/proc/{}/fd/{}", std::filesystem::read_symlink("/proc/self").string(),
                       file.get()));
  return file;
}

CallerRequest::Answer CallerRequest::send() const {
  sockaddr_un address{AF_UNIX, {}};
  (caller_folder() / "socket").native().copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor link(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  std::string answer;
  if (::connect(link.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      write_all(link.get(), text_) && ::shutdown(link.get(), SHUT_WR) == 0) {
    std::array<char, 4096> piece{};
    for (ssize_t size = 0;
         (size = TEMP_FAILURE_RETRY(::read(link.get(), piece.data(), piece.size()))) > 0;)
      answer.append(piece.data(), static_cast<std::size_t>(size));
  }
  const auto end = answer.find('\n');
  if (end == std::string::npos)
    fail(Exit::environment, "the Python process that started this command no longer answers");
  return {answer.starts_with("ok\n"), answer.substr(end + 1)};
}

}  // namespace cldyno
