// The script that draws a recording's timeline. It is the same on every page. It reads its data
// from the elements that recording_page.cpp makes, and shows users' text only as text.
#pragma once

namespace cldyno {

constexpr const char* timeline_script = R"(
'use strict';
const box = document.querySelector('.timeline'), canvas = box.querySelector('canvas');
const tip = box.querySelector('.tip'), pen = canvas.getContext('2d');
const items = [...box.querySelectorAll('.texts li')], texts = items.map((item) => item.textContent);
const wall = Number(box.dataset.wall), steady = box.dataset.steady.split(' ').map(Number);
const axis = 22, row = 24, rows = box.querySelectorAll('.names span').length;
const spans = box.dataset.spans.split(',').map((words) => {
  const [track, name, geometry, count, start, length] = words.split(' ').map(Number);
  return {track, name, geometry, count, start, end: start + length};
});
let from = 0, to = wall, width = 1;

function seconds(value, digits = 3) {
  const [unit, scale] = [['s', 1], ['ms', 1e3], ['us', 1e6]].find(([, each]) => value * each >= 1) ?? ['ns', 1e9];
  return `${Number((value * scale).toPrecision(digits))} ${unit}`;
}
const xOf = (time) => (time - from) / (to - from) * width;
const timeAt = (x) => from + x / width * (to - from);
const pointer = (event) => event.clientX - canvas.getBoundingClientRect().left;

function draw() {
  width = canvas.clientWidth;
  const height = axis + rows * row, ratio = window.devicePixelRatio;
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  pen.scale(ratio, ratio);
  pen.font = '12px system-ui, sans-serif';
  const colour = (node, name) => getComputedStyle(node).getPropertyValue(name);
  const colours = items.map((item) => colour(item, '--c')), back = colour(box, '--back');
  pen.fillStyle = colour(box, '--panel');
  pen.fillRect(0, axis, width, height);
  const rough = (to - from) / Math.max(1, width / 130), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  for (let tick = Math.ceil(from / step); tick * step <= to; ++tick) {
    pen.fillStyle = colour(box, '--rule');
    pen.fillRect(xOf(tick * step), 0, 1, height);
    pen.fillStyle = colour(box, '--faint');
    pen.fillText(tick === 0 ? '0' : seconds(tick * step, 12), xOf(tick * step) + 4, 12);
  }
  pen.fillStyle = colour(box, '--ink');
  if (steady.length === 2) {
    const left = Math.max(0, xOf(steady[0]));
    pen.fillRect(left, axis - 5, Math.max(0, Math.min(width, xOf(steady[1])) - left), 3);
  }
  for (const span of spans) {
    if (span.end < from || span.start > to) continue;
    const left = Math.max(0, xOf(span.start)), wide = Math.min(width, xOf(span.end)) - left;
    const top = axis + span.track * row;
    pen.fillStyle = colours[span.name];
    pen.fillRect(left, top + 3, Math.max(1, wide > 4 ? wide - 1 : wide), row - 6);
    if (span.count > 1 || wide < 30 || pen.measureText(texts[span.name]).width + 8 > wide) continue;
    pen.fillStyle = back;
    pen.fillText(texts[span.name], left + 4, top + 16);
  }
  box.querySelector('output').textContent = `${seconds(to - from)} shown`;
}

function show(start, length) {
  length = Math.min(wall, Math.max(length, 1e-6));
  from = Math.min(Math.max(start, 0), wall - length);
  to = from + length;
  tip.hidden = true;
  draw();
}
function zoom(factor, x = width / 2) {
  const length = Math.max((to - from) * factor, 1e-6);
  show(timeAt(x) - x / width * length, length);
}

// Later spans are drawn over earlier ones, so the last one under the pointer is the one seen.
function hover(event) {
  const x = pointer(event), y = event.clientY - canvas.getBoundingClientRect().top;
  const track = Math.floor((y - axis) / row);
  const within = (reach) => spans.findLast((span) =>
    span.track === track && xOf(span.start) - reach <= x && x <= xOf(span.end) + reach);
  const span = within(0.5) ?? within(3);
  tip.hidden = !span;
  if (!span) return;
  tip.textContent = [
    (span.count > 1 ? `${span.count} ` : '') + texts[span.name],
    `${seconds(span.end - span.start)}, from ${seconds(span.start, 7)}`,
    texts[span.geometry] && `global / local size ${texts[span.geometry]}`].filter(Boolean).join('\n');
  tip.style.left = `${Math.max(0, Math.min(canvas.offsetLeft + x + 12, box.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${canvas.offsetTop + y + 16}px`;
}

let held = null;
canvas.onpointerdown = (event) => { held = timeAt(pointer(event)); hover(event); };
canvas.onpointermove = (event) => {
  if (held === null || event.buttons === 0) return hover(event);
  show(from + held - timeAt(pointer(event)), to - from);
};
canvas.onpointerleave = () => { held = null; tip.hidden = true; };
canvas.onwheel = (event) => {
  event.preventDefault();
  const pixels = event.deltaMode === 0 ? 1 : 30;
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return show(timeAt(pixels * event.deltaX), to - from);
  zoom(2 ** (pixels * event.deltaY / 200), pointer(event));
};
const actions = {in: () => zoom(0.5), out: () => zoom(2), all: () => show(0, wall),
  steady: () => show(steady[0], steady[1] - steady[0])};
for (const button of box.querySelectorAll('button')) button.onclick = actions[button.value];
window.onresize = matchMedia('(prefers-color-scheme: dark)').onchange = draw;
draw();
)";

}  // namespace cldyno
