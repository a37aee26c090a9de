// The state of the page, and what the mouse and the keys do to it.

/** At the start, groups are unfolded for as long as no more than this many boxes show. */
const FIRST_SIGHT = 45;
const MARGIN = 20;

const tree = buildTree();
const state = { chosen: null, found: [], foundIndex: -1, marked: new Set(), colouring: null, colours: new Map() };
const element = (id) => document.getElementById(id);

let isDrawPending = false;
function redraw() {
  if (isDrawPending) return;
  isDrawPending = true;
  requestAnimationFrame(() => {
    isDrawPending = false;
    draw();
  });
}

function setOpen(item, isOpen) {
  item.isOpen = isOpen && item.children.length > 0;
  for (let group = item; group; group = group.parent) group.isLaidOut = false;
}

function refresh() {
  const { root } = tree;
  root.isOpen = true;
  layOut(root);
  Object.assign(root, { x: root.width / 2, y: root.height / 2 });
  redraw();
}

/** A group that holds nearly all the ops is unfolded however large it is. */
function unfoldAtFirst() {
  forEachItem(tree.root, (item) => item.ops.length > 0.8 * tree.root.ops.length && setOpen(item, true));
  let shown = tree.root.children.length;
  for (let level = tree.root.children; level.length; level = level.flatMap((item) => item.children)) {
    shown += level.reduce((sum, item) => sum + item.children.length, 0);
    if (shown > FIRST_SIGHT) break;
    level.forEach((item) => setOpen(item, true));
  }
}

/** The top of the item stays where it is on the screen. */
function toggle(item) {
  const topOf = () => ({ x: centreOf(item).x, y: centreOf(item).y - item.height / 2 });
  const before = topOf();
  setOpen(item, !item.isOpen);
  refresh();
  camera.x += (before.x - topOf().x) * camera.scale;
  camera.y += (before.y - topOf().y) * camera.scale;
}

/** Shows the whole graph or, if that would be smaller than `least`, its start. */
function fit(least) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const { root } = tree;
  const whole = Math.min(1.2, (width - 2 * MARGIN) / root.width, (height - MARGIN) / root.height);
  const scale = Math.max(whole, least);
  const top = root.children.filter((item) => item.row === 0);
  const middle = root.width * scale > width && top.length ? mean(top, "x") : root.width / 2;
  Object.assign(camera, { scale, x: width / 2 - middle * scale, y: Math.max(0, (height - root.height * scale) / 2) });
  redraw();
}

function choose(item) {
  state.chosen = item;
  showDetails(item ?? tree.root);
  redraw();
}

function goTo(item) {
  for (let group = item.parent; group; group = group.parent) setOpen(group, true);
  refresh();
  const { x, y } = centreOf(item);
  const scale = Math.max(camera.scale, 0.9);
  const top = y - item.height / 2;
  Object.assign(camera, { scale, x: canvas.clientWidth / 2 - x * scale, y: canvas.clientHeight * 0.4 - top * scale });
  choose(item);
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  Object.assign(state, { found: [], foundIndex: -1, marked: new Set() });
  forEachItem(tree.root, (item) => {
    const known = item.node && item.kind !== "function" && `${item.kind} ${item.node.name}`.toLowerCase();
    if (!words.length || !known || !words.every((word) => known.includes(word))) return;
    state.found.push(item);
    for (let group = item; group; group = group.parent) state.marked.add(group);
  });
  element("matches").textContent = words.length ? `${state.found.length} found; Enter goes to the next` : "";
  redraw();
}

function nextMatch(step) {
  const count = state.found.length;
  if (!count) return;
  state.foundIndex = (state.foundIndex + step + count) % count;
  element("matches").textContent = `${state.foundIndex + 1} of ${count}`;
  goTo(state.found[state.foundIndex]);
}

function setColouring(name) {
  element("colour").value = name;
  state.colouring = COLOURINGS.find((colouring) => colouring[0] === name)[2]();
  state.colours = new Map();
  element("legend").replaceChildren();
  for (const [label, colour] of state.colouring.legend) {
    const line = append(element("legend"), "p");
    append(line, "i").style.background = colour;
    append(line, "span", label);
  }
  redraw();
}

function zoom(factor, x, y) {
  const change = Math.max(1e-4, Math.min(4, camera.scale * factor)) / camera.scale;
  Object.assign(camera, { scale: camera.scale * change, x: x - (x - camera.x) * change, y: y - (y - camera.y) * change });
  redraw();
}

function pan(across, down) {
  Object.assign(camera, { x: camera.x + across, y: camera.y + down });
  redraw();
}

function listenToPointer() {
  let last = null;
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    [last, travelled] = [event, 0];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = () => (last = null);
  canvas.onpointermove = (event) => {
    canvas.style.cursor = last ? "grabbing" : itemAt(event.offsetX, event.offsetY) ? "pointer" : "grab";
    if (!last) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    [last, travelled] = [event, travelled + Math.hypot(across, down)];
    pan(across, down);
  };
  canvas.onclick = (event) => {
    if (travelled > 4) return;
    const hit = itemAt(event.offsetX, event.offsetY);
    if (hit && (event.detail === 1 ? hit.isOnMarker : event.detail === 2 && !hit.isOnMarker)) toggle(hit.item);
    choose(hit?.item ?? null);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event.offsetX, event.offsetY);
    } else {
      pan(-event.deltaX, -event.deltaY);
    }
  };
}

function listenToControls() {
  element("search").oninput = (event) => search(event.target.value);
  element("search").onkeydown = (event) => event.key === "Enter" && nextMatch(event.shiftKey ? -1 : 1);
  element("colour").onchange = (event) => setColouring(event.target.value);
  element("fit").onclick = () => fit(0);
  for (const [id, isOpen] of [["unfold", true], ["fold", false]]) {
    element(id).onclick = () => {
      forEachItem(tree.root, (item) => setOpen(item, isOpen));
      refresh();
      fit(0.8);
    };
  }
  const fromMiddle = (factor) => () => zoom(factor, canvas.clientWidth / 2, canvas.clientHeight / 2);
  const keys = new Map([
    ["/", () => element("search").focus()],
    ["+", fromMiddle(1.25)],
    ["-", fromMiddle(0.8)],
    ["ArrowUp", () => pan(0, 80)],
    ["ArrowDown", () => pan(0, -80)],
    ["ArrowLeft", () => pan(80, 0)],
    ["ArrowRight", () => pan(-80, 0)],
  ]);
  document.onkeydown = (event) => {
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || !keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)();
  };
  window.onresize = redraw;
}

function start() {
  document.title = element("title").textContent = model.title;
  for (const [name, field] of COLOURINGS) {
    const option = append(element("colour"), "option", name);
    option.disabled = !model.nodes.some((node) => node[field] !== undefined);
  }
  setColouring(model.nodes.some((node) => node.error !== undefined) ? "error" : "kind");
  listenToPointer();
  listenToControls();
  unfoldAtFirst();
  refresh();
  fit(0.8);
  choose(null);
}

start();
