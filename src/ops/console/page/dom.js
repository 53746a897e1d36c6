export const byId = (id) => document.getElementById(id);

/** Builds an element. A string among the children becomes text, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** Sets a status line. A screen reader speaks each change, so equal text is left alone. */
export function note(id, text, tone = '') {
  const line = byId(id);
  if (line.textContent !== text) line.textContent = text;
  line.className = `note ${tone}`;
}

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
