// Users' text reaches the page as text nodes and attribute values only.

function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const createElement = (tag, attributes = {}, ...children) =>
  fillElement(document.createElement(tag), attributes, children);

export const createShape = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function formatHash(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

export const createLink = (state, text) => createElement("a", { href: formatHash(state) }, text);

export const createNote = (...children) => createElement("p", { class: "note" }, children);
