// The examples that end each help text, and the meanings of the exit statuses.
#pragma once

#include <array>
#include <utility>

#include "support/error.hpp"

namespace cldyno {

constexpr const char* main_examples = R"(Examples:
  cldyno run iso3dfd 256 256 256 100         the wave stencil, on the best device
  cldyno run mine.cl n=1024 --global n       your own kernel, with no host code
  cldyno compare iso3dfd                     every variant, OpenMP beside OpenCL
  cldyno analyze iso3dfd --kernel 3_linear   what limits it, and what to try next
  cldyno record -- ./app                     an application's hot kernels
  cldyno COMMAND --help                      a command's options and examples)";

constexpr std::array<std::pair<Exit, const char*>, 10> exit_meanings{
    {{Exit::success, "success"},
     {Exit::wrong, "a wrong result, or a fault that check found"},
     {Exit::usage, "a mistake in the command or a file"},
     {Exit::build, "the kernel did not build"},
     {Exit::crashed, "it crashed or timed out"},
     {Exit::device, "no such device, or it cannot run the kernel"},
     {Exit::environment, "the environment: a missing tool, a full disk"},
     {Exit::slowdown, "a slowdown, with --fail-on-slowdown"},
     {Exit::unproven, "something unverified or inconclusive, with --strict"},
     {Exit::interrupted, "interrupted"}}};

constexpr const char* run_examples = R"(Examples:
  cldyno run iso3dfd 256 256 256 100
  cldyno run iso3dfd 512 512 512 100 --device gpu --limit
  cldyno run iso3dfd --kernel my_stencil.cl -D WX=64 --verify all
  cldyno run iso3dfd --device openmp --threads 2 --json result.json
  cldyno run iso3dfd velocity=@model.npy h=20 dt=0.001 steps=500 --preset pulse --save prev=wave.png
  cldyno run blur.cl w=2048 h=2048 --global w,h src=@photo.npy --reference naive.cl --save dst=out.npy
  cldyno run heat.cl n=4096 t=step --global n --steps 100 --swap in,out --write-workload heat.toml)";

constexpr const char* compare_examples = R"(Examples:
  cldyno compare iso3dfd
  cldyno compare iso3dfd --kernel 3_linear --kernel my_stencil.cl --device gpu
  cldyno compare iso3dfd nx=128,256 ny=nx nz=nx --kernel fastest --limit
  cldyno compare iso3dfd --kernel 3_linear -D WX=32,64 -D WY=2,8
  cldyno compare iso3dfd --kernel 3_linear --route source,binary,spirv,spir
  cldyno compare modulate width=256,1024,4096 height=width --kernel fastest --csv sizes.csv
  cldyno compare vecadd --kernel fastest --buffers copied,mapped --queue in-order,out-of-order
  cldyno compare acosh --build-options "" --build-options -cl-fast-relaxed-math
  cldyno compare iso3dfd --kernel fastest --threads 1,2
  cldyno compare old.cl --kernel new.cl --global 65536 --reference old.cl --fail-on-slowdown)";

constexpr const char* compile_examples = R"(Examples:
  cldyno compile mine.cl                                   only checks that it builds
  cldyno compile mine.cl --local 64 --emit binary -o mine.clb
  cldyno compile mine.cl -D TILE=16 --emit spirv --raw -o mine.spv
  cldyno compile my_stencil.cl nx=512 --emit asm -o my_stencil.s)";

constexpr const char* tune_examples = R"(Examples:
  cldyno tune iso3dfd 512 512 512
  cldyno tune iso3dfd --device openmp --budget 5min
  cldyno tune blur.cl w=2048 h=2048 src=random:w*h dst=zeros:w*h --reference naive.cl \
      --global w,h/ROWS --local LX,LY -D LX=8,16,32 -D LY=1,4,8 -D ROWS=1,2,4
  mpirun -n 4 cldyno tune iso3dfd --device gpu --budget all --t4 results.json)";

constexpr const char* check_examples = R"(Examples:
  cldyno check blur.cl w=64 h=64 --global w,h --local 8,8
  cldyno check iso3dfd --kernel my_stencil.cl
  cldyno check modulate)";

constexpr const char* peaks_examples = R"(Examples:
  cldyno peaks
  cldyno peaks --device cpu --threads 1 --html peaks.html)";

constexpr const char* analyze_examples = R"(Examples:
  cldyno analyze mine.cl n=1024 --global n,n --local 16,16
  cldyno analyze iso3dfd --kernel all --device openmp --html variants.html
  cldyno analyze iso3dfd --kernel 4_threaded --simulate-caches L2=256K,L3=2M
  cldyno analyze modulate width=1024,2048,4096 height=width)";

constexpr const char* record_examples = R"(Examples:
  cldyno record --html app.html -- ./app ARGS
  cldyno record --capture blur --capture 'gemm*:3' -o caps -- ./app ARGS
  cldyno tune caps/blur --local LX,LY -D LX=8..64:x2 -D LY=1..8:x2
  cldyno record --replace caps/blur -- ./app ARGS

record exits with the application's status. Captures hold the application's data.)";

constexpr const char* report_examples = R"(Examples:
  cldyno report result.json --html result.html
  cldyno report old.json new.json --fail-on-slowdown --threshold 10)";

}  // namespace cldyno
