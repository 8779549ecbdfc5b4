export function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

export const getElement = (id) => document.getElementById(id);

export const parseHtml = (html) => createElement("template", { innerHTML: html }).content;
