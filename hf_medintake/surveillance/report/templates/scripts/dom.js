// Elements are built from nodes and strings, never from markup, so users' text stays text.

function builder(namespace) {
  return (selector, attributes = {}, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const node = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
      else if (isPresent(value)) node.setAttribute(name, value);
    }
    node.classList.add(...classes);
    return fill(node, children);
  };
}

const html = builder("http://www.w3.org/1999/xhtml");
const svg = builder("http://www.w3.org/2000/svg");

/** Replaces a node's children. Lists may nest, and `condition && child` may stand for a child. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) node.append(child);
  return node;
}

const isPresent = (value) => value != null && value !== false;
const byId = (id) => document.getElementById(id);
const aside = (...children) => html("p.aside", {}, children);
const code = (text) => html("code", {}, text);
const action = (text, onclick) => html("button.action", { type: "button", onclick }, text);
const controlsIn = (node) => [...(node?.querySelectorAll("a, button") ?? [])];
const joined = (items, separator) => items.map((item, index) => [index > 0 && separator, item]);

function section(title, ...children) {
  return html("section", {}, html("h3", {}, title), children);
}
