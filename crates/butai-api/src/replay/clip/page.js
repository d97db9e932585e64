"use strict";
const find = selector => document.querySelector(selector);
const clip = JSON.parse(find("#clip").textContent), view = clip.view, last = clip.frames - 1;
const canvas = find("canvas"), pen = canvas.getContext("2d"), slider = find("#time");
const GREY = [225, 225, 235], RED = [245, 85, 85], UP = [0, 1, 0];
let frame = 0, isPlaying = false, playedAt = null, eye, axes;

const add = (a, b, times = 1) => a.map((it, at) => it + b[at] * times);
const scale = (a, times) => a.map(it => it * times);
const dot = (a, b) => a.reduce((sum, it, at) => sum + it * b[at], 0);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = a => scale(a, 1 / (Math.hypot(...a) || 1));
const turn = (q, v) => add(v, cross(q, add(cross(q, v), v, q[3])), 2);
const ink = (color, light = 1, alpha = 1) => `rgb(${scale(color, light).join(" ")} / ${alpha})`;
const timeOf = at => clip.start + at / clip.rate;
const frameOf = time => (time - clip.start) * clip.rate;

function stored(figure, at) {
  if (at < figure.first || at >= figure.first + figure.count) return null;
  const from = Math.min((at - figure.first) * 7, figure.numbers.length - 7), all = [...figure.numbers.subarray(from, from + 7)];
  return Number.isNaN(all[0]) ? null : { position: all.slice(0, 3), rotation: all.slice(3) };
}

function placeOf(figure, at) {
  const from = stored(figure, Math.floor(at)), to = stored(figure, Math.ceil(at)), part = at % 1;
  if (!from || !to) return from;
  const mix = (a, b, sign = 1) => add(scale(a, 1 - part), b, part * sign);
  const rotation = unit(mix(from.rotation, to.rotation, dot(from.rotation, to.rotation) < 0 ? -1 : 1));
  return { position: mix(from.position, to.position), rotation };
}

function project(point) {
  const [x, y, z] = axes.map(axis => dot(axis, add(point, eye, -1)));
  const size = Math.min(canvas.clientWidth, canvas.clientHeight) * 1.1 / z;
  return z > 0.05 ? [canvas.clientWidth / 2 + x * size, canvas.clientHeight / 2 - y * size] : null;
}

function trace(points) {
  pen.beginPath();
  points.map(project).forEach((at, nth, all) => at && (all[nth - 1] ? pen.lineTo(...at) : pen.moveTo(...at)));
}

function line(points, style, width) {
  trace(points);
  Object.assign(pen, { strokeStyle: style, lineWidth: width, lineCap: "round", lineJoin: "round" }).stroke();
}

function drawGrid() {
  const steps = Array.from({ length: 17 }, (_, at) => (at - 8) * view.cell);
  const [x, , z] = view.centre.map(it => Math.round(it / view.cell) * view.cell);
  for (const across of steps) {
    line(steps.map(along => [x + along, view.floor, z + across]), ink(GREY, 1, 0.13), 1);
    line(steps.map(along => [x + across, view.floor, z + along]), ink(GREY, 1, 0.13), 1);
  }
}

function drawLimbs(head, left, right) {
  const [x, , z] = turn(head.rotation, [1, 0, 0]), side = unit([x, 0, z]);
  const neck = add(add(head.position, cross(side, UP), -0.08), UP, -0.2);
  const arm = (hand, sign) => {
    const shoulder = add(neck, side, 0.18 * sign), reach = add(hand.position, shoulder, -1);
    const sag = Math.sqrt(Math.max(0.09 - dot(reach, reach) / 4, 0)) * 0.8;
    return [neck, shoulder, add(add(shoulder, reach, 0.5), UP, -sag), hand.position];
  };
  for (const limb of [arm(left, -1), arm(right, 1), [add(neck, UP, 0.1), add(neck, UP, -0.55)]]) line(limb, ink(GREY, 0.42), 4);
}

function facesOf(figure, { position, rotation }) {
  const own = [[1, 0, 0], UP, [0, 0, 1]].map(axis => turn(rotation, axis));
  return figure.parts.flatMap(([offset, half, bright]) => [0, 1, 2, 3, 4, 5].flatMap(side => {
    const centre = add(position, turn(rotation, offset));
    const [out, u, v] = [0, 1, 2].map(next => scale(own[(side + next) % 3], half[(side + next) % 3] * (side < 3 ? 1 : -1)));
    const middle = add(centre, out), facing = dot(unit(out), unit(add(eye, middle, -1)));
    const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1]].map(([a, b]) => add(add(middle, u, a), v, b));
    const style = ink(figure.color, bright * (0.62 + 0.2 * facing + 0.18 * unit(out)[1]), figure.isSecond ? 0.6 : 1);
    return facing > 0 ? [{ corners, style, distance: Math.hypot(...add(centre, eye, -1)) + 0.1 * figure.isSecond }] : [];
  }));
}

function draw() {
  [canvas.width, canvas.height] = scale([canvas.clientWidth, canvas.clientHeight], devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const back = add(scale([Math.sin(view.yaw), 0, Math.cos(view.yaw)], Math.cos(view.pitch)), UP, Math.sin(view.pitch));
  const right = unit(cross(back, UP));
  [eye, axes] = [add(view.centre, back, view.distance), [right, cross(right, back), scale(back, -1)]];
  drawGrid();
  const places = clip.figures.map(figure => placeOf(figure, frame)), time = timeOf(frame), reach = clip.trail * clip.rate;
  for (const body of clip.bodies.map(body => body.map(at => places[at]))) if (body.every(Boolean)) drawLimbs(...body);
  const isCrowded = places.filter(Boolean).length > 12;
  const faces = clip.figures.flatMap((figure, nth) => {
    const at = places[nth] && project(places[nth].position);
    figure.label.hidden = !at || figure.isSecond || (isCrowded && !figure.role);
    if (!at) return [];
    figure.label.style.translate = `${at[0] + 28}px ${at[1] + (figure.role === "left-hand" ? 12 : -36)}px`;
    for (let age = 0, to = places[nth], from; figure.numbers.length > 7 && age < reach; age++, to = from) {
      if (!(from = stored(figure, Math.floor(frame) - age))) break;
      line([from.position, to.position], ink(figure.color, 1, 0.8 * (1 - age / reach)), 2);
    }
    return facesOf(figure, places[nth]);
  });
  for (const { corners, style } of faces.sort((a, b) => b.distance - a.distance)) {
    trace(corners);
    Object.assign(pen, { fillStyle: style }).fill();
  }
  for (const [[start, end], pair] of clip.spans) {
    const isNow = frame >= frameOf(start) - 0.5 && frame <= frameOf(end) + 0.5;
    if (isNow && pair.every(at => places[at])) line(pair.map(at => places[at].position), ink(RED), 3);
  }
  find("#marker").textContent = clip.markers.findLast(([at]) => at <= time + 1e-6 && at > time - 1.5)?.[1] ?? "";
  [slider.value, find("output").value] = [frame, `${time.toFixed(2)} s`];
}

function tick(now) {
  if (!isPlaying) return void (playedAt = null);
  frame += Math.min(Math.max(now - playedAt, 0), 250) / 1000 * clip.rate * find("select").value;
  [frame, playedAt] = [frame > last ? 0 : frame, now];
  draw();
  requestAnimationFrame(tick);
}

function play(wanted) {
  [isPlaying, find("#play").textContent] = [wanted, wanted ? "Pause" : "Play"];
  if (wanted && playedAt === null) tick(playedAt = performance.now());
}

function seek(to) {
  play(false);
  frame = Math.min(Math.max(to, 0), last);
  draw();
}

function mark(start, end, color, title) {
  const share = time => Math.min(Math.max(frameOf(time) / (last || 1), 0), 1) * 100;
  const button = Object.assign(document.createElement("button"), { title, onclick: () => seek(frameOf((start + end) / 2)) });
  Object.assign(button.style, { left: `${share(start)}%`, width: `${share(end) - share(start)}%`, background: ink(color) });
  find("#marks").append(button);
}

for (const figure of clip.figures) {
  figure.numbers = new Float32Array(Uint8Array.from(atob(figure.places), it => it.charCodeAt(0)).buffer);
  figure.label = Object.assign(document.createElement("span"), { textContent: figure.name });
  find("#names").appendChild(figure.label).style.color = ink(figure.color);
}
clip.markers.forEach(([time, text]) => mark(time, time, [185, 145, 245], text));
clip.spans.forEach(([[start, end], [at]]) => mark(start, end, RED, `${clip.figures[at].name} parts at ${start.toFixed(2)} s`));
[find("#first").textContent, find("#second").textContent] = [clip.titles[0], clip.titles[1] ?? ""];
[document.title, slider.max] = [clip.titles.join(" and "), last];

slider.oninput = () => seek(Number(slider.value));
find("#play").onclick = () => play(!isPlaying);
canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
  if (!buttons) return;
  const step = view.distance / canvas.clientHeight;
  if (shiftKey) view.centre = add(add(view.centre, axes[0], -movementX * step), axes[1], movementY * step);
  else [view.yaw, view.pitch] = [view.yaw + movementX / 150, Math.min(Math.max(view.pitch + movementY / 150, -1.5), 1.5)];
  draw();
};
canvas.onwheel = event => {
  event.preventDefault();
  view.distance = Math.max(view.distance * Math.exp(Math.sign(event.deltaY) / 8), 0.2);
  draw();
};
onkeydown = event => {
  const act = { " ": () => play(!isPlaying), ArrowLeft: () => seek(Math.ceil(frame) - 1), ArrowRight: () => seek(Math.floor(frame) + 1) }[event.key];
  if (!act || event.target.matches("button, select")) return;
  event.preventDefault();
  act();
};
onresize = draw;
draw();
play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
