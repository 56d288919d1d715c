// `record` on real applications, from their Debian packages.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// The application must print the same alone, recorded, and with a kernel replaced by its capture.
void check_whole_loop(const Shell& shell, const std::string& command, const std::string& kernel) {
  // This comes first, since it must see the application's cache of binaries being filled.
  const Ran captured = shell.run(fmt::format("record --capture {} -- {}", kernel, command));
  const Ran alone = shell.script(command);
  REQUIRE_MESSAGE((alone.code == 0 && !alone.out.empty()), alone.err);
  CHECK_MESSAGE((captured.code == 0 && captured.out == alone.out), captured.err);
  CHECK(shell.result("run --device cpu captures/" + kernel)["status"] == "ok");
  const Ran swapped =
      shell.run(fmt::format("record --replace captures/{} --json r.json -- {}", kernel, command));
  REQUIRE_MESSAGE((swapped.code == 0 && swapped.out == alone.out), swapped.err);
  CHECK(Json::parse(shell.read("r.json"))["application"]["replacements"][0]["replaced"] > 0);
}

TEST_CASE("ffmpeg is recorded, captured and replaced") {
  const Shell shell;
  if (!shell.has_program("ffmpeg")) return;
  check_whole_loop(
      shell,
      "ffmpeg -v error -init_hw_device opencl=o:,device_type=cpu -filter_hw_device o -f lavfi -i "
      "testsrc2=s=160x120 -vf format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p "
      "-frames:v 3 -f md5 -",
      "unsharp_local");
}

TEST_CASE("PyOpenCL is recorded, captured and replaced") {
  const Shell shell;
  if (!shell.has_program("/usr/lib/python3/dist-packages/pyopencl")) return;
  shell.write("app.py", R"(
import numpy, pyopencl, pyopencl.array
devices = [d for p in pyopencl.get_platforms() for d in p.get_devices() if d.type & pyopencl.device_type.CPU]
queue = pyopencl.CommandQueue(pyopencl.Context(devices[:1]))
a = pyopencl.array.to_device(queue, numpy.arange(1000, dtype=numpy.float32))
a += a
print(a.get().sum()))");
  check_whole_loop(shell, "/usr/bin/python3 app.py", "axpbyz");
}

}  // namespace
}  // namespace cldyno
