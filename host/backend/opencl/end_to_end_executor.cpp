// An OpenCL executor that times what a program with its data on the host would wait for: getting
// the inputs to the device, the launches, and getting the results back.
//
// Each chunk of the problem has buffers of its own and its own chain of events. On an out-of-order
// queue the chains are independent, so that one chunk's transfers overlap another's kernel.
#include "backend/opencl/device_context.hpp"
#include "backend/opencl/device_memory.hpp"
#include "model/folding.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

// A Piece is one chunk's part of one buffer. Between two runs, `host` is mapped.
struct Piece {
  Extent extent;
  std::unique_ptr<DeviceMemory> host;
  std::unique_ptr<DeviceMemory> device;  // null with mapped buffers, where kernels use the host's
  bool write_only = false;

  [[nodiscard]] DeviceMemory& for_kernels() const { return device ? *device : *host; }
};

double busy_seconds(const Events& events) {
  double seconds = 0;
  for (const cl::Event& event : events) {
    seconds += seconds_between(event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                               event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  }
  return seconds;
}

class EndToEndExecutor final : public DeviceContext {
 public:
  explicit EndToEndExecutor(const Placement& placement)
      : DeviceContext(placement),
        mapped_(placement.mapped),
        up_(placement.out_of_order ? another_queue() : queue()),
        down_(placement.out_of_order ? another_queue() : queue()) {}

  void allocate(const Plan& plan) override {
    using Use = DeviceMemory::Use;
    chunks_.clear();
    rows_ = {};
    with_cl_errors("allocating", [&] {
      std::size_t number = 0;
      for (const Chunk& chunk : plan.chunks) {
        auto& pieces = chunks_.emplace_back();
        for (const auto& [name, extent] : chunk.extents) {
          const Buffer& buffer = buffer_named(plan.buffers, name);
          const auto make = [&, bytes = extent.bytes](Use use) {
            return allocate_memory(queue(), plan, buffer, bytes, ++number, use);
          };
          Piece& piece = pieces[name];
          piece.extent = extent;
          piece.write_only = buffer.write_only;
          piece.host = make(mapped_ ? Use::mapped : Use::staging);
          if (!mapped_) piece.device = make(Use::resident);
          piece.host->map(down_, {}).wait();
        }
      }
      queue().finish();
    });
  }

  void write(const std::string& buffer, const Visitor& produce) override {
    visit(buffer, produce);
    if (mapped_) return;
    // No run uploads a write-only buffer, but verification needs its fill on the device.
    with_cl_errors("uploading " + buffer, [&] {
      for (const Pieces& pieces : chunks_) {
        const Piece& piece = pieces.at(buffer);
        if (piece.write_only) piece.device->upload(queue(), 0, piece.host->mapping()).wait();
      }
      queue().finish();
    });
  }

  void read(const std::string& buffer, const Visitor& consume) override { visit(buffer, consume); }

  std::optional<Overrun> overrun(const std::string& buffer) override {
    return with_cl_errors("reading the guard zones", [&]() -> std::optional<Overrun> {
      for (const Pieces& pieces : chunks_) {
        const Piece& piece = pieces.at(buffer);
        if (const auto found = piece.for_kernels().overrun())
          return Overrun{found->first + piece.extent.offset, found->last + piece.extent.offset};
      }
      return std::nullopt;
    });
  }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    return with_cl_errors("transferring and launching", [&] {
      const auto per_chunk = std::ranges::count(plan.launches, stage.when, &Launch::when);
      begin_batch(plan);
      Launches launches(queue(), per_chunk * std::ssize(chunks_), step_done, log());
      Events uploads;
      Events downloads;
      // Folded buffers are never split into chunks.
      const HostRows::Bricks bricks = [&](const std::string& name) {
        return chunks_.front().at(name).host->mapping();
      };
      const double staging = rows_.stage(plan, bricks);
      const double folding = rows_.fold_inputs(plan, bricks);
      // A real program would neither upload its outputs nor download its inputs. Mapping may do
      // both, so unmapping the outputs and mapping the inputs again are not timed.
      untimed([&](Piece& piece) {
        if (piece.write_only) piece.host->unmap(up_);
      });
      const double start = now_seconds();
      for (std::size_t i = 0; i < chunks_.size(); ++i) {
        auto& pieces = chunks_[i];
        const Events arrived = send_inputs(pieces);
        uploads.insert(uploads.end(), arrived.begin(), arrived.end());
        fetch_outputs(plan, pieces, launch_chunk(plan, i, stage, launches, arrived), downloads);
        for (const cl::CommandQueue* each :
             std::array<const cl::CommandQueue*, 3>{&up_, &queue(), &down_})
          each->flush();
      }
      Timing timing = launches.finish();
      // On Mesa 22, clFinish does not wait for commands that were flushed earlier.
      for (const Events* transfers : {&uploads, &downloads}) {
        for (const cl::Event& event : *transfers) event.wait();
      }
      timing.end_to_end = now_seconds() - start;
      timing.staging = staging;
      timing.conversion = folding + rows_.unfold_outputs(plan, bricks);
      timing.end_to_end += timing.conversion;
      untimed([&](Piece& piece) {
        if (piece.host->mapping().empty()) piece.host->map(down_, {});
      });
      log_transfers(plan, uploads, "upload", start);
      log_transfers(plan, downloads, "download", start);
      if (timing.host_clock) return timing;
      timing.upload = busy_seconds(uploads);
      timing.download = busy_seconds(downloads);
      return timing;
    });
  }

 private:
  using Pieces = std::map<std::string, Piece>;

  void log_transfers(const Plan& plan, const Events& events, const std::string& name,
                     double start) {
    for (const cl::Event& event : events)
      log().note(event, plan.placement.out_of_order ? name + " queue" : main_queue, name, start);
  }

  Events launch_chunk(const Plan& plan, std::size_t chunk, const Stage& stage, Launches& launches,
                      Events after) {
    Pieces& pieces = chunks_[chunk];
    const Handles handles = [&](const Argument::BufferName& passed) {
      return pieces.at(passed.name).for_kernels().argument(passed);
    };
    auto sequence = ready(plan, plan.chunks[chunk].launches, stage.when);
    run_steps(stage, plan.swap, pieces, [&](std::int64_t step) {
      for (ReadyLaunch& launch : sequence) after = {launches.enqueue(launch, step, handles, after)};
    });
    return after;
  }

  void visit(const std::string& buffer, const Visitor& visitor) const {
    for (const Pieces& pieces : chunks_) {
      const Piece& piece = pieces.at(buffer);
      piece.host->visit_mapping([&](std::span<std::byte> bytes) {
        visitor(piece.extent.offset, bytes.first(static_cast<std::size_t>(piece.extent.own_bytes)));
      });
    }
  }

  void untimed(const std::function<void(Piece&)>& action) {
    if (!mapped_) return;
    for (Pieces& pieces : chunks_) {
      for (auto& [name, piece] : pieces) action(piece);
    }
    up_.finish();
    down_.finish();
  }

  Events send_inputs(Pieces& pieces) const {
    Events events;
    for (auto& [name, piece] : pieces) {
      if (piece.write_only) continue;
      events.push_back(mapped_ ? piece.host->unmap(up_)
                               : piece.device->upload(up_, 0, piece.host->mapping()));
    }
    return events;
  }

  void fetch_outputs(const Plan& plan, Pieces& pieces, const Events& after, Events& events) const {
    for (auto& [name, piece] : pieces) {
      if (!buffer_named(plan.buffers, name).written) continue;
      events.push_back(mapped_ ? piece.host->map(down_, after)
                               : piece.device->download(down_, 0, piece.host->mapping(), after));
    }
  }

  bool mapped_;
  // NVIDIA overlaps transfers with each other only if they are on different queues.
  cl::CommandQueue up_, down_;
  std::vector<Pieces> chunks_;
  HostRows rows_;
};

}  // namespace

std::unique_ptr<Executor> make_end_to_end_executor(const Placement& placement) {
  return std::make_unique<EndToEndExecutor>(placement);
}

}  // namespace cldyno
