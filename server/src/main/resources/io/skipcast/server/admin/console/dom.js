// Builds and updates the page. A string only ever becomes a text node or an attribute's value, never markup.

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);

/**
 * Makes an element's children look like these, but keeps the nodes that it has, so that focus, selection and scrolling
 * survive a refresh. A node with a data-key is followed when it moves.
 */
export function update(parent, ...children) {
  const focused = document.activeElement;
  reconcile(parent, nodes(children));
  if (focused !== document.activeElement && focused?.isConnected) {
    focused.focus({ preventScroll: true });
  }
}

const isPresent = value => value !== null && value !== undefined && value !== false;

const keyOf = node => node.dataset?.key;

function nodes(children) {
  return children.flat(Infinity).filter(isPresent).map(child => (child instanceof Node ? child : new Text(child)));
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) {
      element.setAttribute(name, value);
    }
  }
  element.append(...nodes(children));
  return element;
}

function reconcile(parent, wanted) {
  const existing = [...parent.childNodes];
  const keyed = new Map(existing.map(node => [keyOf(node), node]));
  const unkeyed = existing.filter(node => keyOf(node) === undefined);
  const next = wanted.map(fresh => {
    const old = keyOf(fresh) === undefined ? unkeyed.shift() : keyed.get(keyOf(fresh));
    return old?.nodeName === fresh.nodeName ? imitate(old, fresh) : fresh;
  });
  const kept = new Set(next);
  existing.filter(node => !kept.has(node)).forEach(node => node.remove());
  next.forEach((node, index) => {
    if (parent.childNodes[index] !== node) {
      parent.insertBefore(node, parent.childNodes[index] ?? null);
    }
  });
}

function imitate(old, fresh) {
  if (old.isEqualNode(fresh)) {
    return old;
  }
  if (old instanceof Text) {
    old.data = fresh.data;
    return old;
  }
  old.getAttributeNames().filter(name => !fresh.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  for (const { name, value } of fresh.attributes) {
    old.setAttribute(name, value);
  }
  reconcile(old, [...fresh.childNodes]);
  return old;
}
