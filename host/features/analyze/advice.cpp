#include "features/analyze/advice.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "features/analyze/evidence.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

constexpr double at_the_limit = 0.8;
constexpr double least_gain = 1.05;

Finding limit_finding(const Evidence& evidence) {
  const bool computes = evidence.floor_name == "compute";
  return {"at-limit", "At the limit: stop",
          fmt::format(
              "{} takes {:.0f}% of the time at its ceiling.",
              computes ? "The arithmetic" : "Moving each value once through " + evidence.floor_name,
              100 * evidence.floor_seconds / evidence.seconds),
          computes ? "Only fewer operations, or a lower precision, can make it much faster."
                   : "Only fewer bytes can make it much faster: smaller types, or several passes "
                     "fused into one.",
          std::max(1.0, evidence.seconds / evidence.floor_seconds)};
}

Finding unexplained_finding(const Evidence& evidence) {
  const Roofline& roofline = evidence.roofline;
  if (!roofline.headroom)
    return {"unknown", "Nothing is known of its work",
            "It could not be simulated, and it declares no flops or bytes.",
            "Give its source, or --items with --flops and --bytes."};
  const double share = 1 / *roofline.headroom;
  const Operations& work = evidence.trace.operations;
  if (share < at_the_limit &&
      work.integer_operations >
          4 * (evidence.trace.loads + evidence.trace.stores + work.float_instructions)) {
    return {"integer-work", "Integer arithmetic",
            fmt::format("It does {} integer operations a second, for which no ceiling is measured.",
                        format_figure(work.integer_operations / evidence.seconds)),
            "Shorten its chains of dependent operations, or run several at once with a vector type "
            "such as uint8."};
  }
  if (share < at_the_limit && !evidence.is_gpu && evidence.trace.operations.barriers > 0) {
    return {"barriers", "Barriers on a CPU",
            fmt::format("No ceiling is near, and each item passes {} barriers, at which the driver "
                        "must put its private values aside.",
                        format_figure(evidence.trace.operations.barriers /
                                      static_cast<double>(count_of(evidence.result.global)))),
            "Drop local memory, which is only more cache here, and let each item loop over a block "
            "of its own.",
            *roofline.headroom};
  }
  return {share >= at_the_limit ? "bound" : "latency",
          share >= at_the_limit ? "Bound by " + roofline.bound : "No ceiling is reached",
          fmt::format("The nearest ceiling is {}, at {:.0f}% of the time.", roofline.bound,
                      100 * share),
          share >= at_the_limit
              ? "Move less data through it, or try other parameters with `cldyno tune`."
              : "It waits for latency, or runs instructions that are not counted. Start loads "
                "earlier, keep more independent work in flight, and try `cldyno tune`.",
          std::max(1.0, *roofline.headroom)};
}

void advise_on_launches(const Evidence& evidence, Findings& findings) {
  const auto launches =
      std::ranges::count(evidence.result.launches, When::each_step, &Launch::when);
  const double empty = ceiling(evidence.peaks.launch_seconds, "interval").value_or(0) *
                       static_cast<double>(launches);
  if (empty < 0.3 * evidence.seconds) return;
  findings.push_back({"launch", "Launches dominate",
                      fmt::format("A step takes {}, and launching empty kernels for it costs {}.",
                                  format_seconds(evidence.seconds), format_seconds(empty)),
                      "Do more in each launch: a larger problem, or several kernels fused.",
                      std::min(10.0, evidence.gain_from(empty))});
}

Findings costs_around(const Evidence& evidence) {
  const Analysis& analysis = evidence.analysis;
  const double build =
      evidence.device.is_opencl()
          ? std::max(0.0, evidence.measured.startup_seconds - evidence.measured.step_seconds)
          : 0;
  const double transfers = analysis.transfer_seconds.value_or(0);
  const double whole = build + transfers + analysis.kernel_seconds;
  const std::string kernel = fmt::format("against {} for all steps of the kernel",
                                         format_seconds(analysis.kernel_seconds));
  Findings findings;
  if (build > analysis.kernel_seconds) {
    const bool ready =
        evidence.result.route == Route::binary || evidence.result.build_cache == "hit";
    findings.push_back(
        {"build", "The build dominates",
         fmt::format("{} takes {}, {}.", ready ? "Loading its binary" : "Building it",
                     format_seconds(build), kernel),
         ready ? "Build once, and launch many times."
               : "Build once and launch many times, or ship a binary from `cldyno compile --emit "
                 "binary`.",
         whole / (whole - build), true});
  }
  if (transfers > analysis.kernel_seconds) {
    findings.push_back(
        {"transfers", "Transfers dominate",
         fmt::format("Moving {} to the device and back takes {}, {}.",
                     format_bytes(analysis.transfer_bytes), format_seconds(transfers), kernel),
         "Keep the data on the device between kernels, or overlap the transfers. `--buffers "
         "copied,mapped --queue in-order,out-of-order` compares the ways.",
         1 + transfers / analysis.kernel_seconds, true});
  }
  return findings;
}

// Only what cuts traffic can take a kernel beyond its nearest ceiling.
void cap_gains(const Evidence& evidence, Findings& findings) {
  for (Finding& finding : findings) {
    finding.gain = std::min(finding.gain, evidence.seconds / evidence.floor_seconds);
    if (evidence.analysis.own_caches &&
        contains(words_of("narrow-access split-access index-arithmetic spills vectorise"),
                 finding.rule))
      finding.gain = std::min(finding.gain, evidence.roofline.headroom.value_or(HUGE_VAL));
  }
}

void rank_findings(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::gain);
}

}  // namespace

std::vector<Finding> advise(const Result& result, const Peaks& peaks) {
  if (!result.measurement || !result.roofline || !result.analysis) return {};
  const Evidence evidence(result, *result.measurement, *result.roofline, *result.analysis, peaks);
  Findings findings;
  Findings of_caches;
  advise_on_caches(evidence, of_caches);
  if (evidence.floor_seconds >= at_the_limit * evidence.seconds) {
    findings.push_back(limit_finding(evidence));
  } else {
    advise_on_accesses(evidence, findings);
    advise_on_traffic(evidence, findings);
    advise_on_execution(evidence, findings);
    // Ranked before they are capped, so that of several that reach the floor the largest leads.
    rank_findings(findings);
    cap_gains(evidence, findings);
    // A stride costs on a GPU, even where it does not here.
    std::erase_if(findings, [](const Finding& finding) {
      return finding.gain < least_gain && finding.rule != "stride";
    });
    advise_on_launches(evidence, findings);
    const bool cache_explains = !of_caches.empty() && of_caches.front().gain >= 1.3;
    if (findings.empty() && !cache_explains) findings.push_back(unexplained_finding(evidence));
  }
  append(findings, of_caches);
  rank_findings(findings);
  Findings around = costs_around(evidence);
  rank_findings(around);
  append(findings, around);
  for (Finding& finding : findings)
    finding.text = fmt::format("{}. {} {}", finding.summary, finding.evidence, finding.next_step);
  return findings;
}

}  // namespace cldyno
