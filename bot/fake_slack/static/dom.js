// Building DOM nodes. Strings only ever become text nodes, so nobody's text can become markup.

/** `h("p.note", {title: "…", onclick}, ...children)`; null and false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name === "testid" ? "data-testid" : name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

const drawn = new WeakMap();

/**
 * Makes `parent` hold one node per `{key, data, draw}`. A node whose data is unchanged stays as it is,
 * which keeps focus, selection and the scroll position through live updates.
 */
export function sync(parent, items) {
  const before = drawn.get(parent) ?? new Map();
  const after = new Map();
  for (const { key, data, draw } of items) {
    const signature = JSON.stringify(data);
    const old = before.get(key);
    after.set(key, old && old.signature === signature ? old : { signature, node: draw() });
  }
  let refocus = null;
  for (const [key, old] of before) {
    if (after.get(key) === old) continue;
    if (old.node === document.activeElement) refocus = after.get(key)?.node;
    old.node.remove();
  }
  let next = parent.firstChild;
  for (const { node } of after.values()) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  refocus?.focus();
  drawn.set(parent, after);
}
