// The Executor for OpenMP kernels.
#include <omp.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "backend/openmp/openmp.hpp"
#include "builtin/function.hpp"
#include "model/folding.hpp"
#include "support/pages.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Sets the denormal mode on all of OpenMP's threads, which persist from one parallel region to the
// next.
void set_denormals_flushed([[maybe_unused]] bool flushed) {
#pragma omp parallel
  {
#if defined(__x86_64__)
    constexpr unsigned flush_bits = 0x8040;  // results (FTZ) and operands (DAZ)
    _mm_setcsr((_mm_getcsr() & ~flush_bits) | (flushed ? flush_bits : 0));
#elif defined(__aarch64__)
    constexpr unsigned flush_bit = 1U << 24;
    __builtin_aarch64_set_fpcr((__builtin_aarch64_get_fpcr() & ~flush_bit) |
                               (flushed ? flush_bit : 0));
#endif
  }
}

class OpenmpExecutor final : public Executor {
 public:
  explicit OpenmpExecutor(int threads) : threads_(threads) {}

  Signature build(const Program& program) override {
    const Function& function = find_openmp_kernel(program.function);
    return {{function.name, function.parameters, 0, {}}};
  }

  Binary binary(const Program& /*program*/, const std::vector<Launch>& /*launches*/) override {
    fail(Exit::device,
         "OpenMP kernels are part of cldyno, and have no binary; choose an OpenCL device");
  }

  [[nodiscard]] std::int64_t compute_units() const override { return threads_; }
  void evict_caches(std::int64_t bytes) override { evict_host_caches(bytes); }

  void allocate(const Plan& plan) override {
    memory_.clear();
    rows_ = {};
    memory_ = host_buffers(plan);
  }

  void write(const std::string& buffer, const Visitor& produce) override {
    produce(0, memory_.at(buffer).bytes());
  }

  void read(const std::string& buffer, const Visitor& consume) override {
    consume(0, memory_.at(buffer).bytes());
  }

  std::optional<Overrun> overrun(const std::string& buffer) override {
    return memory_.at(buffer).overrun();
  }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    const Function& function = find_openmp_kernel(plan.programs.front().function);
    omp_set_num_threads(threads_);
    set_denormals_flushed(plan.programs.front().flush_denormals);
    Call call(plan);
    Timing timing;
    const HostRows::Bricks bricks = [&](const std::string& name) {
      return memory_.at(name).bytes();
    };
    if (plan.placement.end_to_end) {
      timing.staging = rows_.stage(plan, bricks);
      timing.conversion = rows_.fold_inputs(plan, bricks);
    }
    std::vector<Span> commands;
    double first_start = 0;
    run_steps(stage, plan.swap, memory_, [&](std::int64_t step) {
      for (const auto& [name, pages] : memory_) call.bind(name, pages.bytes().data());
      const double start = now_seconds();
      function.step(call);
      const double end = now_seconds();
      if (step == stage.first) first_start = start;
      add_command(commands, {"threads", plan.launches.front().entry, start, end},
                  plan.each_command);
      timing.busy += end - start;
      timing.kernel = end - first_start;
      step_done(step - stage.first + 1);
    });
    if (plan.placement.end_to_end) {
      timing.conversion += rows_.unfold_outputs(plan, bricks);
      timing.end_to_end = timing.kernel + timing.conversion;
    }
    append(commands_, commands);
    set_denormals_flushed(false);  // fills and references run on this thread too
    return timing;
  }

  std::vector<Span> take_commands() override { return std::exchange(commands_, {}); }

 private:
  int threads_;
  std::vector<Span> commands_;
  std::map<std::string, Pages> memory_;
  HostRows rows_;
};

}  // namespace

std::unique_ptr<Executor> make_openmp_executor(std::int64_t threads) {
  static const int all = std::min(omp_get_max_threads(), omp_get_thread_limit());
  return std::make_unique<OpenmpExecutor>(
      threads != 0 ? std::min(static_cast<int>(threads), omp_get_thread_limit()) : all);
}

std::map<std::string, Pages> host_buffers(const Plan& plan) {
  std::map<std::string, Pages> all;
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.on_device)
      all.emplace(buffer.name,
                  Pages::guarded(static_cast<std::size_t>(buffer.bytes()), all.size() + 1));
  }
  return all;
}

}  // namespace cldyno
