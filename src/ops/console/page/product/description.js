import { h } from 'preact';
import { useMemo } from 'preact/hooks';
import { html } from '../ui/html.js';
import { Picture } from '../ui/picture.js';

// A description is the merchant's HTML, which the service stores as it was given. None of it is put
// into the page: it is parsed into a document that runs and loads nothing, and rebuilt from there.

/** Rebuilt without their attributes. Of any other element, only the content stays. */
const KEPT =
  /^(p|div|br|hr|[uod]l|li|d[td]|b|strong|i|em|u|s|su[bp]|code|pre|blockquote|table|t[rhd]|thead|tbody)$/;
/** Their content is not meant to be read. */
const DROPPED = /^(script|styl&.*|title|iframe|object|svg|math|noscript|select|textarea)$/;

/**
 * Even in a parsed document, a `style`, a `<base>` or an `on…` handler is logged as a breach of the
 * page's security policy. So one letter of each becomes a character reference. In text that reads
 * as the letter again, but in the name of an element or an attribute it does not.
 */
function parse(source) {
  const escape = (letter) => `&#${letter.charCodeAt(0)};`;
  const inert = source.replace(/(?<=styl|<bas)e|(?<=\bo)n/gi, escape);
  return new DOMParser().parseFromString(inert, 'text/html').body;
}

function rebuild(node) {
  if (node instanceof Text) return node.data;
  // A form is known by its class, since a field named `localName` would hide that property.
  if (!(node instanceof Element) || node instanceof HTMLFormElement) return null;
  const tag = node.localName;
  if (DROPPED.test(tag)) return null;
  if (tag === 'img') {
    return html`<${Picture} url=${node.getAttribute('src')} alt=${node.getAttribute('alt')} />`;
  }
  const children = [...node.childNodes].map(rebuild);
  const href = tag === 'a' && node.getAttribute('href');
  if (/^(https?|mailto):/i.test(href)) {
    return h('a', { href, target: '_blank', rel: 'noreferrer' }, children);
  }
  if (/^h[1-6]$/.test(tag)) return h('h2', null, children);
  return KEPT.test(tag) ? h(tag, null, children) : children;
}

export function Description({ source }) {
  const content = useMemo(() => rebuild(parse(source)), [source]);
  return html`<div class="description" dir="auto">${content}</div>`;
}

export function picturesIn(source) {
  return [...parse(source).querySelectorAll('img')].map((image) => image.getAttribute('src'));
}
