// Lays each open group out in rows, from its inputs at the top to its outputs at the bottom.
// An item's `x` and `y` are its middle, measured from the top left corner of its group.

const GAP = { across: 18, lane: 12, down: 34 };
const PADDING = 14;
const HEADER = 28;
const MAX_CAPTION = 34;
const SWEEPS = 6;
/** Beyond this many stops in one group, long edges go straight instead of around the ops. */
const MAX_STOPS = 30000;

const FONTS = { title: "600 13px system-ui, sans-serif", detail: "11px system-ui, sans-serif" };
const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

function textWidth(text, font) {
  const key = font + text;
  if (!widths.has(key)) {
    ruler.font = font;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key);
}

const clipped = (text) => (text.length > MAX_CAPTION ? `…${text.slice(1 - MAX_CAPTION)}` : text);

function layOut(item) {
  if (item.isLaidOut) return;
  item.isLaidOut = true;
  item.lines ??= captions(item).map(clipped);
  const marker = item.children.length ? 22 : 0;
  const text = Math.max(textWidth(item.lines[0], FONTS.title), textWidth(item.lines[1], FONTS.detail));
  item.width = Math.max(64, text + 24 + marker);
  item.height = item.lines[1] ? 42 : 28;
  if (!item.isOpen || !item.children.length) return;

  item.children.forEach(layOut);
  const rows = routeEdges(item, assignRows(item));
  orderRows(rows);
  placeAcross(rows);
  placeDown(item, rows);
}

/** An edge against the order of the members closes a cycle between scopes, and decides nothing. */
function assignRows(group) {
  const members = group.children;
  const order = sortedByEdges(group);
  order.forEach((member, place) => Object.assign(member, { place, row: 0, above: [], below: [] }));
  const forward = group.edges.filter(({ from, to }) => from.place < to.place);
  forward.sort((a, b) => a.from.place - b.from.place);
  forward.forEach(({ from, to }) => (to.row = Math.max(to.row, from.row + 1)));

  // What has fewer inputs than users sinks to just above the first of those.
  const inputs = new Map();
  forward.forEach(({ to }) => inputs.set(to, (inputs.get(to) ?? 0) + 1));
  for (const member of order.toReversed()) {
    const users = [...(member.edgesTo?.keys() ?? [])].filter((user) => user.place > member.place);
    if (users.length > (inputs.get(member) ?? 0)) {
      member.row = users.reduce((row, user) => Math.min(row, user.row), Infinity) - 1;
    }
  }
  const rows = [];
  members.forEach((member) => (rows[member.row] ??= []).push(member));
  return Array.from(rows, (row) => row ?? []);
}

/** Each member after those that feed it. In a cycle, the one that starts first goes first. */
function sortedByEdges(group) {
  const waiting = new Map(group.children.map((member) => [member, 0]));
  group.edges.forEach(({ to }) => waiting.set(to, waiting.get(to) + 1));
  const order = group.children.filter((member) => waiting.get(member) === 0);
  const isPlaced = new Set(order);
  const place = (member) => isPlaced.has(member) || (isPlaced.add(member) && order.push(member));
  let firstUnplaced = 0;
  for (let done = 0; done < group.children.length; done++) {
    while (done === order.length) place(group.children[firstUnplaced++]);
    for (const user of order[done].edgesTo?.keys() ?? []) {
      waiting.set(user, waiting.get(user) - 1);
      if (waiting.get(user) === 0) place(user);
    }
  }
  return order;
}

/** Gives a long edge a stop in each row that it passes. Edges from one member share theirs. */
function routeEdges(group, rows) {
  const link = (upper, lower) => upper.below.push(lower) && lower.above.push(upper);
  const lanes = new Map();
  let stops = 0;
  for (const edge of group.edges) {
    const { from, to } = edge;
    const span = to.row - from.row;
    if (!lanes.has(from)) lanes.set(from, [from]);
    const lane = lanes.get(from);
    edge.lane = span > 0 && stops + span - lane.length <= MAX_STOPS ? lane : null;
    if (!edge.lane) continue;
    while (lane.length < span) {
      const stop = { width: 0, height: 0, above: [], below: [], isStop: true };
      rows[from.row + lane.length].push(stop);
      link(lane.at(-1), stop);
      lane.push(stop);
      stops++;
    }
    link(lane[span - 1], to);
  }
  return rows.filter((row) => row.length);
}

const mean = (items, key) => items.reduce((sum, item) => sum + item[key], 0) / items.length;

/** Sweeps down and up, moving each member toward its neighbours, so that few edges cross. */
function orderRows(rows) {
  const number = (row) => row.forEach((member, index) => (member.slot = index - (row.length - 1) / 2));
  rows.forEach(number);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const [side, sequence] = sweep % 2 ? ["below", rows.toReversed()] : ["above", rows];
    for (const row of sequence.filter((row) => row.length > 1)) {
      row.forEach((member) => (member.pull = member[side].length ? mean(member[side], "slot") : member.slot));
      number(row.sort((a, b) => a.pull - b.pull));
    }
  }
}

function placeAcross(rows) {
  rows.forEach((row) => packRow(row, () => 0));
  for (let sweep = 0; sweep <= 2 * SWEEPS; sweep++) {
    const [side, sequence] = sweep % 2 ? ["below", rows.toReversed()] : ["above", rows];
    const wanted = (member) => {
      // Ops line up with ops, and leave it to the long edges to bend around them.
      const ops = member.isStop ? [] : member[side].filter((other) => !other.isStop);
      const neighbours = ops.length ? ops : member[side];
      return neighbours.length ? mean(neighbours, "x") : member.x;
    };
    sequence.forEach((row) => packRow(row, wanted));
  }
}

/** Puts each member as near to where it wants as the others allow: those that collide move as one. */
function packRow(row, wanted) {
  const runs = [];
  let offset = 0;
  row.forEach((member, index) => {
    const previous = row[index - 1];
    const gap = member.isStop && previous?.isStop ? GAP.lane : GAP.across;
    offset += previous ? (previous.width + member.width) / 2 + gap : 0;
    member.offset = offset;
    const weight = member.isStop ? 0.05 : 1;
    const run = { start: index, weight, sum: weight * (wanted(member) - offset) };
    while (runs.length && runs.at(-1).sum / runs.at(-1).weight >= run.sum / run.weight) {
      const earlier = runs.pop();
      Object.assign(run, { start: earlier.start, weight: run.weight + earlier.weight, sum: run.sum + earlier.sum });
    }
    runs.push(run);
  });
  runs.forEach((run, index) => {
    for (const member of row.slice(run.start, runs[index + 1]?.start)) {
      member.x = run.sum / run.weight + member.offset;
    }
  });
}

function placeDown(group, rows) {
  const all = rows.flat();
  const left = all.reduce((least, member) => Math.min(least, member.x - member.width / 2), Infinity);
  const right = all.reduce((most, member) => Math.max(most, member.x + member.width / 2), -Infinity);
  // The label of an edge stands to its right.
  const labels = group.edges.length ? 36 : 0;
  group.width = Math.max(group.width, right - left + 2 * PADDING + labels);
  const shift = (group.width - labels - left - right) / 2;
  let top = HEADER + PADDING / 2;
  for (const row of rows) {
    const height = row.reduce((most, member) => Math.max(most, member.height), 0);
    for (const member of row) {
      Object.assign(member, { x: member.x + shift, y: top + height / 2, rowHeight: height });
    }
    top += height + GAP.down;
  }
  group.height = top - GAP.down + PADDING;
}

/** The middle of an item, measured from the corner of the whole graph. */
function centreOf(item) {
  let [x, y] = [item.x, item.y];
  for (let group = item.parent; group; group = group.parent) {
    [x, y] = [x + group.x - group.width / 2, y + group.y - group.height / 2];
  }
  return { x, y };
}
