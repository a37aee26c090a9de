// Draws the part of the graph that is in sight.

const canvas = document.getElementById("graph");
const pen = canvas.getContext("2d");
const INK = { text: "#1f2933", faint: "#52606d", line: "#8d99a6", chosen: "#1a5fb4", found: "#e5a50a" };
/** Below this scale, text could not be read anyway. */
const READABLE = 0.35;

/** A point of the graph is at `point * scale + (x, y)` on the screen. */
const camera = { x: 0, y: 0, scale: 1 };

function draw() {
  const ratio = window.devicePixelRatio;
  [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
  const { x, y, scale } = camera;
  pen.setTransform(ratio * scale, 0, 0, ratio * scale, ratio * x, ratio * y);
  pen.textBaseline = "middle";
  const sight = {
    left: -x / scale,
    top: -y / scale,
    right: (canvas.clientWidth - x) / scale,
    bottom: (canvas.clientHeight - y) / scale,
  };
  drawMembers(tree.root, sight);
}

/** The pen and `sight` are measured from the corner of the group. */
function drawMembers(group, sight) {
  for (const edge of group.edges) {
    const [upper, lower] = [edge.from.y, edge.to.y].sort((a, b) => a - b);
    if (lower >= sight.top && upper <= sight.bottom) drawEdge(edge, sight);
  }
  for (const item of group.children) {
    const [left, top] = [item.x - item.width / 2, item.y - item.height / 2];
    const isBeside = left > sight.right || left + item.width < sight.left;
    if (isBeside || top > sight.bottom || top + item.height < sight.top) continue;
    pen.save();
    pen.translate(left, top);
    drawBox(item);
    if (item.isOpen) {
      drawMembers(item, {
        left: sight.left - left,
        right: sight.right - left,
        top: sight.top - top,
        bottom: sight.bottom - top,
      });
    }
    pen.restore();
  }
}

function drawBox(item) {
  const { width, height, isOpen, lines } = item;
  const isGroup = item.children.length > 0;
  const outline = (shift, fill) => {
    pen.beginPath();
    pen.roundRect(shift, shift, width, height, isPort(item) ? height / 2 : 6);
    pen.fillStyle = fill;
    pen.fill();
    pen.stroke();
  };
  const mark = item === state.chosen ? INK.chosen : state.marked.has(item) && !isOpen ? INK.found : null;
  pen.strokeStyle = mark ?? INK.line;
  pen.lineWidth = mark ? Math.max(2.5, 1.5 / camera.scale) : 1;
  if (isGroup && !isOpen) outline(3, "white");
  const open = item.depth % 2 ? "#f0f3f7" : "#fafbfc";
  outline(0, isOpen ? open : isPort(item) ? "white" : colourOf(item));
  if (camera.scale < READABLE) return;

  const write = (text, font, colour, x, y) => {
    Object.assign(pen, { font, fillStyle: colour });
    pen.fillText(text, x, y);
  };
  pen.textAlign = "center";
  if (isGroup) write(isOpen ? "−" : "+", FONTS.title, INK.faint, 14, 15);
  pen.textAlign = isOpen ? "left" : "center";
  const middle = isOpen ? 26 : width / 2 + (isGroup ? 8 : 0);
  write(lines[0], FONTS.title, INK.text, middle, 15);
  if (!isOpen) write(lines[1], FONTS.detail, INK.faint, middle, 31);
}

function drawEdge(edge, sight) {
  const { from, to, lane, tensors } = edge;
  const isChosen = from === state.chosen || to === state.chosen;
  pen.strokeStyle = pen.fillStyle = isChosen ? INK.chosen : INK.line;
  pen.lineWidth = Math.max(isChosen ? 2 : 1.2, 0.5 / camera.scale);
  pen.setLineDash(lane ? [] : [5, 4]);

  // An edge leaves and arrives at the point of a box that is nearest to where it goes.
  const stops = lane ? lane.slice(1, to.row - from.row) : [];
  const toward = (box, other) => box.x + Math.max(-box.width / 4, Math.min(box.width / 4, (other.x - box.x) / 4));
  const start = { x: toward(from, stops[0] ?? to), y: from.y + from.height / 2 };
  const end = { x: toward(to, stops.at(-1) ?? from), y: to.y - to.height / 2 };
  let { x, y } = { x: start.x, y: from.y + from.rowHeight / 2 };
  pen.beginPath();
  pen.moveTo(start.x, start.y);
  pen.lineTo(x, y);
  for (const stop of [...stops, { ...end, y: to.y, rowHeight: to.rowHeight, isLast: true }]) {
    const [top, bottom] = [stop.y - stop.rowHeight / 2, stop.isLast ? end.y - 5 : stop.y + stop.rowHeight / 2];
    if (bottom < sight.top && !stop.isLast) {
      pen.moveTo(stop.x, bottom);
    } else {
      pen.bezierCurveTo(x, (y + top) / 2, stop.x, (y + top) / 2 - 4, stop.x, top - 5);
      pen.lineTo(stop.x, bottom);
    }
    [x, y] = [stop.x, bottom];
    if (y > sight.bottom) break;
  }
  pen.stroke();
  pen.setLineDash([]);
  if (camera.scale < READABLE) return;
  pen.beginPath();
  [[0, 0], [-3.5, -7], [3.5, -7]].forEach(([across, down]) => pen.lineTo(end.x + across, end.y + down));
  pen.fill();

  // All edges of one member have much the same label, so the rightmost speaks for them.
  const rightmost = [...from.edgesTo.values()].reduce((a, b) => (firstBend(b) > firstBend(a) ? b : a));
  if (rightmost !== edge) return;
  const label = tensors.size > 1 ? `${tensors.size} tensors` : shapeText([...tensors][0]);
  Object.assign(pen, { font: FONTS.detail, textAlign: "left", lineWidth: 3, strokeStyle: "#fafbfce0" });
  pen.fillStyle = INK.faint;
  pen.strokeText(label, start.x + 6, start.y + 11);
  pen.fillText(label, start.x + 6, start.y + 11);
}

const firstBend = ({ from, to, lane }) => (lane && to.row - from.row > 1 ? lane[1] : to).x;

function colourOf(item) {
  if (!state.colours.has(item)) state.colours.set(item, state.colouring.of(item));
  return state.colours.get(item);
}

/** The innermost item at a point of the screen, and whether the point is on its + or −. */
function itemAt(screenX, screenY) {
  let [x, y] = [(screenX - camera.x) / camera.scale, (screenY - camera.y) / camera.scale];
  let found = null;
  for (let group = tree.root; group?.isOpen; ) {
    group = group.children.find((item) => Math.abs(item.x - x) <= item.width / 2 && Math.abs(item.y - y) <= item.height / 2);
    if (!group) break;
    [x, y] = [x - group.x + group.width / 2, y - group.y + group.height / 2];
    found = { item: group, isOnMarker: group.children.length > 0 && x < 26 && y < HEADER };
  }
  return found;
}
