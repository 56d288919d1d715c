// Advice on what to optimise next in a configuration.
#include "features/analyze/analyze.hpp"

#include <algorithm>

#include "features/analyze/estimate.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

constexpr double at_the_limit = 0.8;
constexpr double min_gain = 1.15;
// A build happens once in a program's run, where nobody notices a shorter time.
constexpr double least_noticed_seconds = 0.1;

Finding limit_finding(const Evidence& evidence) {
  const bool compute_bound = evidence.lower_bound_name == "compute";
  return {Advice::at_limit,
          compute_bound ? "At the hardware limit: compute-bound"
                        : "At the hardware limit: memory-bound",
          fmt::format("{} takes {:.0f}% of the kernel's time.",
                      compute_bound ? "Doing the arithmetic at peak FLOP/s"
                                    : "Moving each value once at peak " +
                                          evidence.lower_bound_name + " bandwidth",
                      100 * evidence.lower_bound_seconds / evidence.seconds),
          compute_bound ? "Stop tuning. Only fewer operations, or a lower precision, can make the "
                          "kernel much faster."
                        : "Stop tuning. Only moving fewer bytes can make the kernel much faster: "
                          "smaller types, or several passes fused into one."};
}

Finding unexplained_finding(const Evidence& evidence) {
  const Roofline& roofline = evidence.roofline;
  if (!roofline.headroom)
    return {Advice::unknown, "FLOP and byte counts are unknown",
            "The kernel could not be simulated, and its workload declares no flops or bytes.",
            "Give its source, or --items with --flops and --bytes."};
  const double fraction = 1 / *roofline.headroom;
  const double issuing = evidence.counted_issue_seconds().value_or(0) / evidence.seconds;
  if (issuing > std::max(fraction, 0.7)) {
    return {Advice::issue, "Bound by instruction issue",
            fmt::format("By the counters, the warp schedulers issue in {:.0f}% of the cycles.",
                        100 * std::min(1.0, issuing)),
            "Only fewer instructions make it faster: unroll loops, take index arithmetic out of "
            "them, and give each work-item more to do."};
  }
  double pixels = 0;
  for (const LineAccess& access : evidence.trace.accesses)
    pixels += access.site.of_image ? access.count : 0;
  if (fraction < at_the_limit && !evidence.is_gpu &&
      pixels > 0.25 * (evidence.trace.loads + evidence.trace.stores)) {
    return {Advice::images, "Image functions run in software",
            fmt::format(
                "A CPU has no texture unit, so each access to an image is a call that applies the "
                "sampler and converts the format. The kernel accesses {} pixels per second.",
                format_figure(pixels / evidence.seconds)),
            "Read fewer pixels: skip those that add nothing, and keep those that are used again in "
            "private variables. Or pass the data as a buffer."};
  }
  const Operations& work = evidence.trace.operations;
  if (fraction < at_the_limit &&
      work.integer_operations >
          4 * (evidence.trace.loads + evidence.trace.stores + work.float_instructions)) {
    return {
        Advice::integer_work, "Integer arithmetic",
        fmt::format(
            "The kernel does {} integer operations per second, for which no ceiling is measured.",
            format_figure(work.integer_operations / evidence.seconds)),
        "Shorten its chains of dependent operations, or run several at once with a vector type "
        "such as uint8."};
  }
  if (fraction < at_the_limit && !evidence.is_gpu && work.barriers > 0)
    return barrier_finding(evidence);
  if (fraction < at_the_limit && !evidence.is_gpu && evidence.is_bound_to_scalars() &&
      evidence.vector_bits().value_or(0) < 128 &&
      evidence.issue_seconds() > 0.25 * evidence.seconds) {
    return {Advice::scalar_work, "Bound by scalar instructions",
            fmt::format(
                "The kernel runs {} instructions per second. Many of its addresses depend on data "
                "or lie in private arrays, so vectors would not help.",
                format_figure(evidence.trace.total(&LineWork::instructions) / evidence.seconds)),
            "Expect little from tuning. Only fewer instructions per element make it faster."};
  }
  const std::string bottleneck =
      roofline.is_compute_bound() ? "Compute-bound" : "Memory-bound at " + roofline.bound;
  return {fraction >= at_the_limit ? Advice::bound : Advice::latency,
          fraction >= at_the_limit ? bottleneck : "No ceiling is reached",
          fmt::format("The nearest ceiling is {}, and the kernel reaches {:.{}f}% of it.",
                      roofline.bound, 100 * fraction, fraction < 0.01 ? 2 : 0),
          fraction >= at_the_limit
              ? "Move less data through that level, or try other parameters with `cldyno tune`."
              : "The kernel is latency-bound, or runs instructions that are not counted. Issue "
                "loads earlier, keep more independent work in flight, and try `cldyno tune`."};
}

void advise_on_launches(const Evidence& evidence, Findings& findings) {
  const double empty = evidence.launch_seconds();
  if (empty < 0.3 * evidence.seconds) return;
  findings.push_back(
      {Advice::launch, "Launch overhead dominates",
       fmt::format("A step takes {}, and its launches would take {} even with empty kernels.",
                   format_seconds(evidence.seconds), format_seconds(empty)),
       "Do more in each launch: a larger problem, or several kernels fused.",
       std::min(10.0, evidence.gain_from(empty))});
}

Findings overhead_findings(const Evidence& evidence) {
  const Analysis& analysis = evidence.analysis;
  const double build =
      evidence.device.is_opencl()
          ? std::max(0.0, evidence.measured.startup_seconds - evidence.measured.step_seconds)
          : 0;
  const double transfers = analysis.transfer_seconds.value_or(0);
  const double whole = build + transfers + analysis.kernel_seconds;
  const std::string kernel = fmt::format("compared with {} for all steps of the kernel",
                                         format_seconds(analysis.kernel_seconds));
  Findings findings;
  if (build > std::max(analysis.kernel_seconds, least_noticed_seconds)) {
    const bool ready =
        evidence.result.route == Route::binary || evidence.result.build_cache == CacheUse::hit;
    findings.push_back(
        {Advice::build, "Build time dominates",
         fmt::format("{} takes {}, {}.", ready ? "Loading the binary" : "Building the program",
                     format_seconds(build), kernel),
         ready ? "Build once, and launch many times."
               : "Build once and launch many times, or ship a binary from `cldyno compile --emit "
                 "binary`.",
         whole / (whole - build), true});
  }
  if (transfers > analysis.kernel_seconds) {
    findings.push_back(
        {Advice::transfers, "Transfers dominate",
         fmt::format("Moving {} to the device and back takes {}, {}.",
                     format_bytes(analysis.transfer_bytes), format_seconds(transfers), kernel),
         "Keep the data on the device between kernels, or overlap the transfers. `--buffers "
         "copied,mapped --queue in-order,out-of-order` compares the options.",
         1 + transfers / analysis.kernel_seconds, true});
  }
  return findings;
}

void rank_findings(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::gain);
}

// Several fixes often lead to the same bound. The more fundamental fault then stays first.
Findings kernel_findings(const Evidence& evidence) {
  Findings findings;
  advise_on_warps(evidence, findings);
  advise_on_accesses(evidence, findings);
  advise_on_traffic(evidence, findings);
  advise_on_execution(evidence, findings);
  advise_on_lanes(evidence, findings);
  rank_findings(findings);
  // Strided access is reported even if it is cheap on this device, because it is slow on a GPU.
  std::erase_if(findings, [](const Finding& finding) {
    return finding.gain < min_gain && finding.rule != Advice::stride;
  });
  return findings;
}

// Until here, the gain of a finding without a range is only its rank.
void withdraw_estimate(Finding& finding) {
  finding.gain = 1;
  finding.gain_low = finding.gain_high = std::nullopt;
}

Findings timed_findings(const Evidence& evidence) {
  Findings findings;
  Findings cache_findings;
  advise_on_caches(evidence, cache_findings);
  if (evidence.lower_bound_seconds >= at_the_limit * evidence.seconds) {
    findings.push_back(limit_finding(evidence));
  } else {
    findings = kernel_findings(evidence);
    advise_on_launches(evidence, findings);
    const bool cache_explains = !cache_findings.empty() && cache_findings.front().gain >= 1.3;
    rank_findings(findings);
    // Small findings must not hide that most of the time is unexplained.
    const bool only_small =
        !findings.empty() && findings.front().gain < 1.5 &&
        evidence.seconds > 4 * std::max(Demand(evidence).least_seconds(),
                                        evidence.counted_issue_seconds().value_or(0));
    if (only_small || (findings.empty() && !cache_explains)) {
      const Finding rest = unexplained_finding(evidence);
      std::erase_if(findings, [&](const Finding& finding) { return finding.rule == rest.rule; });
      findings.insert(findings.begin(), rest);
    }
  }
  // Nothing in the kernel can fix the size of its data, so that comes last.
  append(findings, cache_findings);
  for (Finding& finding : findings) {
    // With other caches than the device's, the time that the estimates start from is not a measured
    // one.
    if (finding.gain_high < min_gain || !evidence.analysis.uses_device_caches)
      withdraw_estimate(finding);
  }
  Findings overheads = overhead_findings(evidence);
  rank_findings(overheads);
  append(findings, overheads);
  return findings;
}

Findings untimed_findings(const Evidence& evidence) {
  Findings findings;
  if (evidence.lower_bound_seconds < at_the_limit * evidence.seconds)
    findings = kernel_findings(evidence);
  std::ranges::for_each(findings, withdraw_estimate);
  if (!findings.empty()) return findings;
  const Trace& trace = evidence.trace;
  if (trace.operations.private_accesses > 4 * (trace.loads + trace.stores)) {
    return {{Advice::private_arrays, "Most accesses are to private arrays",
             "A private array lies in global memory if its index is not known at compile time, and "
             "the model leaves that traffic out.",
             "Unroll the loops that index them, or move them to local memory."}};
  }
  const bool in_doubles = evidence.roofline.is_compute_bound() && evidence.roofline.in_double;
  return {{Advice::bound, "The model finds nothing to fix",
           fmt::format("The nearest ceiling is likely to be {}.",
                       in_doubles ? "double-precision arithmetic" : evidence.roofline.bound),
           std::string(in_doubles ? "Use float wherever it is accurate enough. " : "") +
               "Run the kernel on the card, since latency is not modelled."}};
}

}  // namespace

std::vector<Finding> advise(const Result& result, const Peaks& peaks) {
  if (!result.measurement || !result.roofline || !result.analysis) return {};
  const Evidence evidence(result, *result.measurement, *result.roofline, *result.analysis, peaks);
  Findings findings = evidence.timed ? timed_findings(evidence) : untimed_findings(evidence);
  for (Finding& finding : findings)
    finding.text = fmt::format("{}. {} {}", finding.summary, finding.evidence, finding.next_step);
  return findings;
}

}  // namespace cldyno
