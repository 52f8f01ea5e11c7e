// Drawing signals on a canvas: a lane for each, under a strip of activities, over one time axis.
export const LEFT = 52;
const STRIP = 26;
const AXIS = 24;
const GAP = 8;
const TIME_STEPS_S = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];

export function clock(seconds, decimals = 0) {
  const total = Math.abs(Number(seconds.toFixed(decimals)));
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const rest = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${seconds < 0 ? "−" : ""}${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${rest}`;
}

export function draw(canvas, { lanes, activities, from, to, selection }) {
  const laneHeight = Math.min(260, Math.max(110, (innerHeight - 330) / lanes.length));
  const [width, height] = [canvas.clientWidth, Math.round(STRIP + lanes.length * (laneHeight + GAP) + AXIS)];
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const x = (time) => LEFT + ((time - from) / (to - from)) * (width - LEFT);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";

  function shade(spans, name, alpha, top, tall) {
    pen.fillStyle = colour(name);
    pen.globalAlpha = alpha;
    for (const [start, end] of spans) {
      const [left, right] = [Math.max(LEFT, x(start)), Math.min(width, x(end))];
      if (right > left) pen.fillRect(left, top, Math.max(name === "bad" ? 3 : 1, right - left), tall);
    }
    pen.globalAlpha = 1;
  }

  function write(text, left, middle, align, name = "quiet") {
    pen.textAlign = align;
    pen.fillStyle = colour(name);
    pen.fillText(text, left, middle);
  }

  function within(left, top, wide, tall, paint) {
    pen.save();
    pen.beginPath();
    pen.rect(left, top, wide, tall);
    pen.clip();
    paint();
    pen.restore();
  }

  function drawTrace({ times, lows, highs }, y) {
    pen.beginPath();
    times.forEach((time, index) => {
      if (lows[index] === null) return;
      pen[index && lows[index - 1] !== null ? "lineTo" : "moveTo"](x(time), y(lows[index]));
      pen.lineTo(x(time), y(highs[index]));
    });
    pen.strokeStyle = colour("quiet");
    pen.lineJoin = "round";
    pen.stroke();
  }

  function drawMarks({ marks, suspect }, y) {
    pen.beginPath();
    for (const [time, value] of marks) {
      pen.moveTo(x(time), y(value));
      pen.arc(x(time), y(value), marks.length > 80 ? 2 : 3.5, 0, 2 * Math.PI);
    }
    pen.fillStyle = colour("blue");
    pen.fill();
    pen.beginPath();
    for (const [time, value] of suspect) {
      pen.moveTo(x(time), y(value) - 6);
      pen.lineTo(x(time) + 5, y(value) + 4);
      pen.lineTo(x(time) - 5, y(value) + 4);
    }
    pen.fillStyle = colour("warn");
    pen.fill();
  }

  function drawLane(lane, top) {
    const [low, high] = lane.range;
    const y = (value) => top + laneHeight - 10 - ((value - low) / (high - low)) * (laneHeight - 36);
    shade([[from, to]], "paper", 0.5, top, laneHeight);
    shade(activities.map(({ span }) => span), "accent-wash", 0.8, top, laneHeight);
    shade(lane.unusable, "bad", 0.2, top, laneHeight);
    shade(lane.unusable, "bad", 1, top + laneHeight - 3, 3);
    shade(lane.excluded, "ink", 0.25, top, laneHeight);
    const decimals = Math.max(0, Math.min(6, 1 - Math.floor(Math.log10(high - low))));
    for (const value of [low, (low + high) / 2, high]) write(value.toFixed(decimals), LEFT - 6, y(value), "right");
    within(LEFT, top, width - LEFT, laneHeight, () => {
      drawTrace(lane, y);
      drawMarks(lane, y);
    });
    let written = LEFT;
    for (const [start, end, problem] of lane.unusable) {
      const [left, wide] = [Math.max(LEFT, x(start)) + 4, pen.measureText(problem).width];
      if (left < written || left + wide > Math.min(width, x(end))) continue;
      write(problem, left, top + laneHeight - 10, "left", "bad");
      written = left + wide;
    }
    write(lane.title, LEFT + 6, top + 12, "left", "ink");
  }

  const step = TIME_STEPS_S.find((each) => x(from + each) - LEFT >= 70) ?? to - from;
  for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
    shade([[tick * step, tick * step + 1e-6]], "line", 1, STRIP, height - STRIP - AXIS);
    const label = clock(tick * step, step < 0.1 ? 2 : step < 1 ? 1 : 0);
    if (x(tick * step) < width - 20) write(label, x(tick * step), height - AXIS / 2, "center");
  }
  for (const { name, span } of activities) {
    const left = Math.max(LEFT, x(span[0]));
    const wide = Math.max(0, x(span[1]) - left - 1);
    within(left, 0, wide, STRIP, () => {
      shade([span], "accent", 0.2, 0, STRIP - 4);
      write(name, left + 4, STRIP / 2 - 2, "left", "ink");
    });
  }
  lanes.forEach((lane, index) => drawLane(lane, STRIP + index * (laneHeight + GAP)));
  if (selection) shade([selection], "blue", 0.25, STRIP, height - STRIP - AXIS - GAP);
}
