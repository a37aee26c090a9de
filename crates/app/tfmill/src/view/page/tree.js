// Folds the model's nodes into a tree: functions hold name scopes, and scopes hold ops.

const model = JSON.parse(document.getElementById("model").textContent);

const isPort = (item) => item.kind === "input" || item.kind === "output";
const isOp = (item) => item.node !== undefined && !isPort(item) && item.kind !== "function";
const shortKind = (kind) => kind.replace(/^(tf|tfl|tf_executor|stablehlo|mhlo)\./, "");

function shapeText({ shape }) {
  if (shape === null) return "*";
  return shape.length ? shape.map((size) => (size < 0 ? "?" : size)).join("×") : "scalar";
}

function sizeText(bytes) {
  const unit = [[1e9, "GB"], [1e6, "MB"], [1e3, "kB"]].find(([size]) => bytes >= size);
  return unit ? `${(bytes / unit[0]).toFixed(1)} ${unit[1]}` : `${Math.round(bytes)} B`;
}

function newItem(kind, label, node) {
  return { kind, label, node, children: [], edges: [], scopes: new Map(), isOpen: false };
}

function adopt(parent, child) {
  child.parent = parent;
  parent.children.push(child);
  return child;
}

/** A fused op has several names. The first tells its scope. */
function pathOf(node) {
  if (!node.attributes) return [node.name];
  return node.name.split(";")[0].split("/").slice(-20);
}

function buildTree() {
  const root = newItem("function", model.title);
  const items = [];
  for (const node of model.nodes) {
    const path = pathOf(node);
    let parent = node.parent === null ? root : items[node.parent];
    for (const part of path.slice(0, -1)) {
      if (!parent.scopes.has(part)) parent.scopes.set(part, adopt(parent, newItem("scope", part)));
      parent = parent.scopes.get(part);
    }
    items.push(adopt(parent, newItem(node.kind, path.at(-1), node)));
  }
  dropIdleScopes(root);
  while (root.children.length === 1 && root.children[0].kind === "function") {
    root.children = root.children[0].children;
  }
  summarize(root, 0);
  connect(items);
  return { root, items };
}

/** A scope with one member is only part of that member's name. One with all ops says nothing. */
function dropIdleScopes(item) {
  item.children.forEach(dropIdleScopes);
  item.children = item.children.map((child) => {
    if (child.kind !== "scope" || child.children.length > 1) return child;
    const [only] = child.children;
    only.label = only.kind === "scope" || !isOp(only) ? `${child.label}/${only.label}` : child.label;
    return only;
  });
  const inner = item.children.filter((child) => !isPort(child));
  if (item.kind === "function" && inner.length === 1 && inner[0].kind === "scope") {
    item.children = item.children.flatMap((child) => (isPort(child) ? child : child.children));
  }
}

function weightsOf(node) {
  const stored = node.operands.filter((operand) => !Array.isArray(operand));
  return stored.map((operand) => model.weights[operand.weight]);
}

/** Gives each item its depth, and the totals of what it holds. */
function summarize(item, depth) {
  item.depth = depth;
  item.ops = isOp(item) ? [item] : [];
  for (const child of item.children) {
    child.parent = item;
    summarize(child, depth + 1);
    child.ops.forEach((op) => item.ops.push(op));
  }
  const weights = new Set(item.ops.flatMap((op) => weightsOf(op.node)));
  item.weightBytes = [...weights].reduce((sum, weight) => sum + weight.bytes, 0);
}

/** An edge belongs to the innermost group that holds both its ends, and joins two of its members. */
function connect(items) {
  items.forEach((item) => (item.users = []));
  for (const user of items) {
    for (const [source, result] of user.node.operands.filter(Array.isArray)) {
      items[source].users.push(user);
      let [from, to] = [items[source], user];
      while (from.depth > to.depth) from = from.parent;
      while (to.depth > from.depth) to = to.parent;
      while (from.parent !== to.parent) [from, to] = [from.parent, to.parent];
      if (from === to) continue;
      from.edgesTo ??= new Map();
      if (!from.edgesTo.has(to)) {
        from.edgesTo.set(to, { from, to, tensors: new Set() });
        from.parent.edges.push(from.edgesTo.get(to));
      }
      from.edgesTo.get(to).tensors.add(items[source].node.results[result]);
    }
  }
}

function forEachItem(item, visit) {
  visit(item);
  item.children.forEach((child) => forEachItem(child, visit));
}

/** The kinds of op in an item with their counts, in the order of their first use. */
function kindsIn(item) {
  const counts = new Map();
  item.ops.forEach(({ kind }) => counts.set(shortKind(kind), (counts.get(shortKind(kind)) ?? 0) + 1));
  return [...counts];
}

/** The two lines in an item's box. */
function captions(item) {
  if (isPort(item)) return [item.label, ""];
  if (isOp(item)) {
    const large = weightsOf(item.node).filter(({ shape, statistics }) => statistics && shape.length > 1);
    const weights = large.slice(0, 1).map((weight) => `[${shapeText(weight)}]`);
    const fused = item.node.attributes.fused_activation_function ?? "NONE";
    const kind = shortKind(item.kind) + (fused === "NONE" ? "" : ` + ${fused.toLowerCase()}`);
    const label = item.label.replace(/_\d+$/, "") === kind && weights.length ? "" : item.label;
    return [kind, [label, ...weights].join(" ").trim()];
  }
  const kinds = kindsIn(item).map(([kind]) => kind);
  const count = `${item.ops.length} op${item.ops.length === 1 ? "" : "s"}`;
  const isBrief = kinds.length > 0 && kinds.join(" ").length < 28;
  const size = item.weightBytes >= 1000 ? `, ${sizeText(item.weightBytes)}` : "";
  return [item.label, isBrief ? kinds.join(" · ") : count + size];
}
