// The ways to colour ops. Each gives an item's colour, and the entries of the legend.

const PLAIN = "#eef1f5";

const FAMILIES = [
  ["Layer", "#bcd8f7", /conv(?!ert)|matmul|fully_connected|dot|einsum|lstm|rnn|svdf/i],
  ["Activation", "#fcd9b6", /relu|softmax|sigmoid|logistic|tanh|elu$|swish|softplus/i],
  ["Pool, reduce, normalize", "#c5e8c8", /pool|norm|reduce|mean|sum$|^(arg_?)?(max|min)$|lrn/i],
  ["Control, state", "#f5c6d6", /while|^if|case|call|switch|merge|enter|exit|iteration|variable|table|tensorlist|tensorarray/i],
  ["Shape, movement", "#ddd5f3", /shape|transpose|concat|pack|slice|split|gather|scatter|pad|squeeze|expand|tile|broadcast|fill|resize|reverse/i],
  ["Quantization", "#f6eeaa", /quant/i],
];
const CATEGORIES = ["#bcd8f7", "#fcd9b6", "#c5e8c8", "#f5c6d6", "#ddd5f3", "#f6eeaa", "#b8e6e3", "#e3cdbb"];
const HEAT = ["#fffbea", "#fff0b8", "#fed976", "#feb24c", "#fb8d5c", "#f0655a"];

function byKind() {
  const known = new Map();
  const familyOf = ({ kind }) => {
    if (!known.has(kind)) known.set(kind, FAMILIES.find((family) => family[2].test(shortKind(kind))));
    return known.get(kind);
  };
  const used = new Set(tree.root.ops.map(familyOf));
  return {
    // A few folded ops take the colour of the most telling one.
    of: (item) => {
      const ops = isOp(item) ? [item] : item.ops.length <= 12 ? item.ops : [];
      return FAMILIES.find((family) => ops.some((op) => familyOf(op) === family))?.[1] ?? PLAIN;
    },
    legend: FAMILIES.filter((family) => used.has(family)),
  };
}

function byCategory(field) {
  const names = [...new Set(tree.root.ops.map(({ node }) => node[field]))].filter(Boolean);
  const colours = new Map(names.map((name, index) => [name, CATEGORIES[index % CATEGORIES.length]]));
  return {
    of: (item) => {
      const own = new Set(item.ops.map(({ node }) => node[field]).filter(Boolean));
      return own.size === 1 ? colours.get([...own][0]) : PLAIN;
    },
    legend: [...colours].slice(0, CATEGORIES.length),
  };
}

/** Each step of colour is a factor of `step` below the largest op. */
function byAmount(amountOf, step, spell) {
  const largest = tree.root.ops.reduce((most, op) => Math.max(most, amountOf(op) ?? 0), 0);
  const bounds = HEAT.map((_, index) => largest / step ** (HEAT.length - 1 - index));
  return {
    of: (item) => {
      const amount = amountOf(item);
      if (amount === undefined) return PLAIN;
      return HEAT[bounds.findIndex((bound) => amount <= bound)] ?? HEAT.at(-1);
    },
    legend: HEAT.map((colour, index) => [`up to ${spell(bounds[index])}`, colour]).reverse(),
  };
}

function worstOf(item, amountOf) {
  const amounts = item.ops.map(amountOf).filter((amount) => amount !== undefined);
  return amounts.length ? amounts.reduce((a, b) => Math.max(a, b)) : undefined;
}

const errorOf = (item) => worstOf(item, ({ node }) => node.error);
const resultBytesOf = (item) => worstOf(item, ({ node }) => node.results.reduce((sum, x) => sum + x.bytes, 0));
const errorText = (error) => error.toExponential(1);

/** Each with the field that some op must have for it to say anything. */
const COLOURINGS = [
  ["kind", "kind", byKind],
  ["weight size", "kind", () => byAmount((item) => item.weightBytes || undefined, 4, sizeText)],
  ["result size", "kind", () => byAmount(resultBytesOf, 4, sizeText)],
  ["device", "device", () => byCategory("device")],
  ["cluster", "cluster", () => byCategory("cluster")],
  ["error", "error", () => byAmount(errorOf, 2, errorText)],
];
