// The details of the chosen item. What the model says only ever becomes `textContent`.

const panel = document.getElementById("panel");
const MAX_ROWS = 40;

function append(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** With a target, the name leads to it. */
function addRow(name, value, target) {
  const row = append(panel, "div", "", "row");
  const label = append(row, "span", name, target ? "link" : "faint");
  if (target) label.onclick = () => goTo(target);
  append(row, "span", value);
}

function addSection(title, rows) {
  if (rows.length) append(panel, "h3", title);
  rows.slice(0, MAX_ROWS).forEach((row) => addRow(...row));
  if (rows.length > MAX_ROWS) append(panel, "p", `and ${rows.length - MAX_ROWS} more`, "faint");
}

const typeText = (tensor) => `${tensor.dtype} ${shapeText(tensor)}`;
const numberText = (x) => (typeof x === "number" ? String(Number(x.toPrecision(4))) : (x ?? "not finite"));
const lastScopes = (item) => pathOf(item.node).slice(-2).join("/");
const nameOf = (item) => (isPort(item) ? item.label : lastScopes(item) || shortKind(item.kind));

function showDetails(item) {
  panel.replaceChildren();
  append(panel, "h2", isOp(item) ? item.kind : item.label);
  append(panel, "p", isOp(item) ? item.node.name : item.parent ? item.kind : model.format, "faint");
  if (item.children.length) showGroup(item);
  if (isOp(item) || isPort(item)) showNode(item);
  if (item.parent) return;
  addSection("Shown with --signature", model.otherSignatures.map((name) => [name, ""]));
  append(panel, "h3", "To look around");
  append(panel, "p", "Click an op for its details. Double-click a group to unfold or fold it.");
  append(panel, "p", "Drag or scroll to move. Ctrl and scroll, or pinch, to zoom.");
}

function showGroup(group) {
  addSection("Size", [["ops", group.ops.length], ["weights", sizeText(group.weightBytes)]]);
  const ports = group.children.filter(isPort).map((port) => {
    const [source] = port.node.operands.filter(Array.isArray);
    const tensor = source ? model.nodes[source[0]].results[source[1]] : port.node.results[0];
    return [port.label, tensor ? typeText(tensor) : "", port];
  });
  addSection("Inputs and outputs", ports);
  const measured = group.ops.filter(({ node }) => node.error !== undefined);
  const worst = measured.sort((a, b) => b.node.error - a.node.error).slice(0, 8);
  addSection("Largest errors", worst.map((op) => [nameOf(op), errorText(op.node.error), op]));
  addSection("Ops", kindsIn(group).sort((a, b) => b[1] - a[1]).slice(0, 15));
}

function showNode({ node, users }) {
  if (node.error !== undefined) addSection("Against the source", [["error", errorText(node.error)]]);
  const input = ([source, result]) => {
    const item = tree.items[source];
    return [nameOf(item), typeText(item.node.results[result]), item];
  };
  addSection("Inputs", node.operands.filter(Array.isArray).map(input));
  const result = (tensor) => [typeText(tensor), tensor.quantization ?? sizeText(tensor.bytes)];
  addSection("Results", node.results.map(result));
  addSection("Used by", [...new Set(users)].map((user) => [nameOf(user), "", user]));
  addSection("Attributes", Object.entries(node.attributes ?? {}));
  weightsOf(node).slice(0, MAX_ROWS).forEach(showWeight);
}

function showWeight(weight) {
  const { name, bytes, quantization, statistics, values } = weight;
  addSection(statistics ? "Weight" : "Constant", [[typeText(weight), sizeText(bytes)]]);
  if (name && statistics) append(panel, "p", name, "faint");
  if (quantization) addRow("quantization", quantization);
  if (!statistics) {
    append(panel, "p", values.map(numberText).join(", "));
    return;
  }
  const bars = append(panel, "div", "", "histogram");
  const tallest = Math.max(...statistics.histogram, 1);
  statistics.histogram.forEach((count) => (append(bars, "div").style.height = `${(100 * count) / tallest}%`));
  addRow("range", `${numberText(statistics.min)} to ${numberText(statistics.max)}`);
  addRow("mean", numberText(statistics.mean));
  addRow("deviation", numberText(statistics.deviation));
  addRow("zeros", `${(100 * statistics.zeros).toFixed(1)}%`);
  if (statistics.notFinite) addRow("not finite", statistics.notFinite);
}
