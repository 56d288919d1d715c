// Bad input gets its cause, its remedy and its exit status.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("mistakes in values") {
  const Shell shell;
  const std::string run = "run iso3dfd --device openmp ";
  shell.refuses(run + "0 8 8", 2, {"nx is 0"});
  shell.refuses(run + "8 -8 8", 2, {"ny is -8"});
  shell.refuses(run + "8 8 8.5", 2, {"nz is 8.5"});
  shell.refuses(run + "8 8 8 0", 2, {"steps is 0"});
  shell.refuses(run + "8 8 8 1 1", 2, {"too many", "nx ny nz steps"});
  shell.refuses(run + "8 nx=9", 2, {"nx is given twice"});
  shell.refuses(run + "nx=8,16", 2, {"use compare"});
  shell.refuses(run + "nx=", 2, {"empty"});
  shell.refuses(run + "stride_y=3", 2, {"cannot be set"});
  shell.refuses(run + "BY=3", 2, {"-D BY="});
  shell.refuses(run + "-D BY=0", 2, {"requires", "BY = 0"});
  shell.refuses(run + "h=0", 2, {"h and dt must be above 0"});
  shell.refuses(run + "velocity=-1", 2, {"negative"});
  shell.refuses(run + "--local 4", 2, {"--local applies to OpenCL"});
  shell.refuses(run + "--save prev=a.npy --json ./a.npy", 2, {"two outputs"});
  shell.refuses(run + "--threads 0", 2, {"--threads 0"});
  shell.refuses(run + "--timeout 0", 2, {"--timeout"});
}

TEST_CASE("an unstable dt is refused with the largest stable one, which is accepted") {
  const Shell shell;
  shell.refuses("run iso3dfd 8 8 8 dt=0.005", 2, {"unstable", "at most 0.00470778"});
  CHECK(shell.result("run iso3dfd 8 8 8 dt=0.00470778 --device openmp")["status"] == "ok");
}

TEST_CASE("sizes past the memory are refused with what is needed and what there is") {
  const Shell shell;
  shell.refuses("run iso3dfd 9000 9000 9000 --device openmp", 5, {"need 8.0", "TiB", "has "});
  shell.refuses("run iso3dfd 9000 9000 9000 --device cpu --kernel 3_linear", 5,
                {"need 8.0", "TiB", "has "});
  shell.refuses("run iso3dfd 1e9 1e9 1e9 --device openmp", 5, {"needs", "smaller sizes"});
#ifndef __SANITIZE_ADDRESS__  // which reserves terabytes of addresses
  const Ran capped =
      shell.script("ulimit -v 1000000; cldyno run iso3dfd 400 400 400 --device openmp");
  CHECK(capped.code == 5);
  check_has(capped.err, {"of host memory", "977 MiB is available"});
#endif
}

TEST_CASE("misspelt names get the nearest one") {
  const Shell shell;
  shell.refuses("rn iso3dfd", 2, {"did you mean 'run'"});
  shell.refuses("run iso3df", 2, {"did you mean 'iso3dfd'"});
  shell.refuses("run iso3dfd velocty=1", 2, {"did you mean 'velocity'"});
  shell.refuses("run iso3dfd --kernel 3_liner", 2, {"did you mean '3_linear'"});
  shell.refuses("run iso3dfd --preset sampel", 2, {"did you mean 'sample'"});
  shell.refuses("run iso3dfd --devise cpu", 2, {"did you mean '--device'"});
  shell.refuses("run iso3dfd --simulate-device h100", 2, {"it belongs to analyze"});
  shell.refuses("run iso3dfd --silent-mode", 2, {"see `cldyno run --help`"});
  shell.refuses("run iso3dfd --save prv=a.npy", 2, {"did you mean 'prev'"});
  shell.refuses("run iso3dfd 8 8 8 1 --device openmp --samples 1 -D by=4", 0,
                {"did you mean 'BY'"});
  shell.refuses("run iso3dfd --device nonesuch", 5, {"no device matches", "openmp"});
  shell.refuses("run iso3dfd --device openmp --kernel 3_linear", 5, {"OpenCL kernel"});
}

TEST_CASE("missing files and impossible outputs are refused before the run") {
  const Shell shell;
  shell.refuses("run iso3dfd --kernel gone.cl", 2, {"gone.cl", "No such file"});
  shell.refuses("run gone.toml", 2, {"gone.toml", "No such file"});
  shell.refuses("run iso3dfd velocity=@gone.npy", 2, {"gone.npy", "No such file"});
  shell.refuses("run iso3dfd --save prev=gone/a.npy", 2, {"gone/a.npy"});
  shell.refuses("run iso3dfd --json gone/a.json", 2, {"gone/a.json"});
  shell.refuses("run iso3dfd --save prev=a.txt", 2, {".npy, .raw, .png or .pgm"});
  shell.refuses("run iso3dfd --save coeff=a.png", 2, {"not a picture"});
  shell.refuses("run iso3dfd --save prev=a.png --slice z=256", 2, {"0 to 255"});
  CHECK(shell.files().empty());
}

TEST_CASE("a syntax error names the user's file and line") {
  const Shell shell;
  shell.write_stencil("my kernels/typo.cl", "coeff[0] * prev", "coeff[0] * prv");
  shell.refuses("run iso3dfd 8 8 8 --device cpu -D A=1 --kernel 'my kernels/typo.cl'", 3,
                {"my kernels/typo.cl:6:", "prv"});
  shell.write("empty.cl", "");
  shell.refuses("run iso3dfd 8 8 8 --device cpu --kernel empty.cl", 3, {"no __kernel function"});
  shell.refuses("run iso3dfd 8 8 8 --device cpu --kernel 3_linear --build-options -cl-nonesuch", 3,
                {"-cl-nonesuch"});
}

TEST_CASE("an illegal work-group names the limit") {
  const Shell shell;
  shell.write_stencil("mine.cl");
  const std::string run = "run iso3dfd 8 8 8 --device cpu --kernel ";
  shell.refuses(run + "3_linear -D WX=1024 -D WY=64", 5,
                {"131072 work-items", "CL_DEVICE_MAX_WORK_GROUP_SIZE"});
  shell.refuses(run + "mine.cl --local 3,1,1", 2, {"does not divide", "round_up"});
  shell.refuses(run + "mine.cl --local 2", 2, {"3 values"});
  shell.write_stencil("greedy.cl", "/* last */",
                      "__local volatile float t[1 << 24]; t[at] = sum; next[at] = t[x];");
  // PoCL 5 reports no local memory for any kernel, and aborts at the launch.
  const Ran ran = shell.run(run + "greedy.cl");
  const bool untold = ran.err.find("total size 0 bytes") != std::string::npos;
  CHECK(ran.code == (untold ? 4 : 5));
  check_has(ran.err, {untold ? "too much local memory" : "64.0 MiB of local memory"});
}

TEST_CASE("without an OpenCL platform the package is named, and OpenMP runs") {
  const Shell shell;
  shell.write("vendors/broken.icd", "libnonesuch.so\n");
  const std::string program = "unset OCL_ICD_FILENAMES; OCL_ICD_VENDORS=$PWD/vendors cldyno ";
  const Ran fallback = shell.script(program + "run iso3dfd 8 8 8 1 --samples 1");
  CHECK(fallback.code == 0);
  check_has(fallback.out, {"6_tuned", "OpenMP", "ok"});
  check_has(fallback.err, {"pocl-opencl-icd", "broken.icd", "libnonesuch.so"});
  for (const char* choice : {"--device cpu", "--kernel 3_linear"}) {
    const Ran refused = shell.script(program + "run iso3dfd 8 8 8 1 " + choice);
    CHECK(refused.code == 5);
    check_has(refused.err, {"pocl-opencl-icd"});
  }
}

}  // namespace
}  // namespace cldyno
