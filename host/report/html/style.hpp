// The pages' style sheet. A class sets the colour --c, which marks, bars and keys then use.
#pragma once

namespace cldyno {

constexpr const char* page_style = R"(
:root { color-scheme: light dark; --back: #fff; --ink: #1c2128; --faint: #59636e; --rule: #d8dee4;
  --panel: #f5f7f9; --c0: #0b69c7; --c1: #b85400; --c2: #14803c; --c3: #8a4fd3; --c4: #c82a54;
  --c5: #08808c; --c6: #8a6d00; --c7: #7d8590; --c: var(--ink) }
@media (prefers-color-scheme: dark) { :root { --back: #101419; --ink: #e4e9ee; --faint: #9aa5b1;
  --rule: #2e3640; --panel: #181e25; --c0: #58a6ff; --c1: #f5a04a; --c2: #56cf7b; --c3: #bc8cff;
  --c4: #ff7b98; --c5: #45c8d4; --c6: #dcc04a } }
.c0, .L1, .launch { --c: var(--c0) } .c1, .L3, .transfer { --c: var(--c1) } .c2, .L2 { --c: var(--c2) }
.c3, .local { --c: var(--c3) } .c4, .DRAM, .bad { --c: var(--c4) } .c5 { --c: var(--c5) }
.c6 { --c: var(--c6) } .c7 { --c: var(--c7) } .faint, .arrows { --c: var(--faint); color: var(--faint) }
body { margin: 0; background: var(--back); color: var(--ink); font: 15px/1.45 system-ui, sans-serif }
main { max-width: 860px; margin: auto; padding: 12px 16px 40px; overflow-wrap: anywhere }
h1 { font-size: 22px; margin: 12px 0 4px } h3 { font-size: 15px; margin: 14px 0 6px }
h2 { font-size: 18px; margin: 26px 0 10px; border-bottom: 1px solid var(--rule) }
p { margin: 4px 0 } figure { margin: 0 } code, pre { font: 13px/1.5 ui-monospace, monospace }
pre, .scrolls { overflow-x: auto; margin: 8px 0 }
.card { background: var(--panel); border-radius: 6px; padding: 7px 12px; margin: 6px 0 }
summary { cursor: pointer } .speed { white-space: pre-wrap; margin-left: 8px }
.lead { display: block; color: var(--faint); margin-left: 16px } [open] .lead { display: none }
.card > ol { padding-left: 22px } .card > ol > li { margin: 8px 0 }
.badge { border: 1px solid var(--faint); border-radius: 10px; padding: 0 7px; font-size: 13px;
  display: inline-block } .badge.bad, .note.bad { color: var(--c); border-color: var(--c) }
.next::before { content: "Next: "; font-weight: 600; color: var(--c2) }
table { border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
th, td { padding: 2px 14px 2px 0; vertical-align: top } th { color: var(--faint); font-weight: 500 }
.figures { white-space: nowrap } .figures tr + tr { border-top: 1px solid var(--rule) }
.l { text-align: left } .r { text-align: right; font-variant-numeric: tabular-nums }
.bar, .track { display: grid; grid-template-columns: 26% 1fr 9.5em; gap: 8px; align-items: center;
  font-size: 14px; margin: 2px 0 } .track { grid-template-columns: 9em 1fr }
.lane { position: relative; height: 16px; background: var(--panel); overflow: hidden }
.lane i { position: absolute; height: 100%; min-width: 1px; background: var(--c) }
.builds { --c: #8d6e63 } .own { --c: #e060c8 } .waits { --c: #8fa3b8 } .calls { --c: var(--ink) }
.moves { --c: #86a816 } .untimed { --c: color-mix(in srgb, var(--c7) 35%, var(--back)) }
.shares { display: flex; gap: 1px; height: 18px; background: var(--panel) } .shares i { background: var(--c) }
.hotspots td:first-child::before { content: ""; display: inline-block; width: 10px; height: 10px;
  margin-right: 6px; background: var(--c) } .hotspots tr { --c: var(--c7) }
.hotspots tr:nth-child(2) { --c: var(--c0) } .hotspots tr:nth-child(3) { --c: var(--c1) }
.hotspots tr:nth-child(4) { --c: var(--c2) } .hotspots tr:nth-child(5) { --c: var(--c3) }
.hotspots tr:nth-child(6) { --c: var(--c4) } .hotspots tr:nth-child(7) { --c: var(--c5) }
.hotspots tr:nth-child(8) { --c: var(--c6) }
.hotspots td:first-child { max-width: 17em; overflow: hidden; text-overflow: ellipsis }
.timeline { position: relative } button { margin: 0 6px 4px 0; font: inherit; font-size: 13px }
.tracks { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 4.5fr); gap: 8px }
.names { padding-top: 22px; font-size: 12px; line-height: 24px }
.names span { display: block; white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
canvas { width: 100%; cursor: grab; touch-action: pan-y }
.tip { position: absolute; z-index: 2; max-width: 90%; width: max-content; padding: 3px 8px; font-size: 13px;
  white-space: pre-wrap; pointer-events: none; background: var(--back); border: 1px solid var(--faint) }
.ends { display: flex; justify-content: space-between }
.key { display: inline-block; margin-right: 10px }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px;
  background: var(--c) }
svg { display: block; width: 100%; font-size: 12px; overflow: visible } text { fill: var(--c) }
.label { paint-order: stroke; stroke: var(--back); stroke-width: 3px }
polyline, path { fill: none; stroke: var(--c) } circle, rect { fill: var(--c) } .bin { stroke: var(--back) }
.grid { stroke: var(--rule); stroke-width: .6 } .axis, .join { stroke: var(--faint) }
.leader { stroke: var(--faint); stroke-width: .7; stroke-dasharray: 2 3 }
.roof { stroke-width: 1.8 } .flat { stroke: var(--faint); stroke-width: 1.2; stroke-dasharray: 6 4 }
.arrow { stroke: var(--ink); stroke-width: 1.2 } .above { stroke: var(--ink); stroke-width: 3 }
input { accent-color: var(--c); margin: 0 4px 0 0; vertical-align: middle }
label { color: var(--c); margin-right: 12px; font-size: 14px; white-space: nowrap; cursor: pointer }
input.local:not(:checked) ~ svg .local, input.L1:not(:checked) ~ svg .L1,
input.L2:not(:checked) ~ svg .L2, input.L3:not(:checked) ~ svg .L3,
input.DRAM:not(:checked) ~ svg .DRAM, input.arrows:not(:checked) ~ svg .arrows { display: none }
nav { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 0 16px; padding: 7px 0;
  background: var(--back); border-bottom: 1px solid var(--rule) }
a { color: var(--c0); text-decoration: none } [id] { scroll-margin-top: 64px } .line[id] { scroll-margin-top: 30vh }
.verdict { font-size: 17px; font-weight: 600 }
.line { display: grid; grid-template-columns: 4.4em 6em 2.6em 1fr; gap: 0 8px; font-size: 13px; align-items: baseline }
.line:target { outline: 2px solid var(--c0) } .source code { white-space: pre-wrap }
.hot .line { grid-template-columns: 4.4em 6em minmax(5em, 11em) minmax(0, 1fr); margin: 2px 0 }
.hot code { white-space: pre; overflow: hidden; text-overflow: ellipsis }
.fraction { padding-left: 3px; background: linear-gradient(90deg, color-mix(in srgb, var(--c) 40%, transparent)
  var(--part), transparent 0) }
.fold > summary { color: var(--faint); font-size: 13px; padding-left: 14em; white-space: nowrap }
.memory { display: flex; align-items: flex-start; font-size: 13px; text-align: center; margin: 8px 0 }
.box, .link { display: flex; flex-direction: column; overflow-wrap: normal }
.box { flex: 0 1 6.5em; justify-content: center; min-height: 5.2em; padding: 2px; border: 2px solid var(--c);
  border-radius: 6px; background: var(--back) } .box b { color: var(--c) } .box.bound { border-width: 4px }
.link { flex: 1 0 6.2em; padding-top: 12px } .link b { font-weight: 400; min-height: 1.45em }
.pipe { height: 12px; margin: 2px 0; background: linear-gradient(90deg, var(--c) var(--part), var(--rule) 0) }
.link.bound b { font-weight: 700; color: var(--c) }
.note { display: block; margin-left: 2em; padding-left: 6px; border-left: 3px solid;
  color: var(--c2); font-family: system-ui, sans-serif }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(190px, 1fr)); gap: 14px;
  font-size: 13px } .pictures img { width: 100%; max-height: 260px; object-fit: contain;
  image-rendering: pixelated; border: 1px solid var(--rule) }
@media (max-width: 760px) { .memory { flex-direction: column; align-items: stretch }
  .box, .link { flex: none; min-height: 0; flex-direction: row; justify-content: center; gap: 0 10px; flex-wrap: wrap }
  .link { padding: 6px 20px } .pipe { flex: 1 0 100% } }
@media (max-width: 560px) { svg { font-size: 19px } .label { font-size: 16px }
  .bar { grid-template-columns: 1fr auto; gap: 0 8px } .bar .lane { grid-area: 2 / 1 / 3 / 3; height: 9px } }
)";

}  // namespace cldyno
