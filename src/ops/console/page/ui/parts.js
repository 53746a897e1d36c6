import { useLayoutEffect } from 'preact/hooks';
import { serviceTime, useTick } from '../client/clock.js';
import { isOutdated } from '../client/live.js';
import { duration, money } from './format.js';
import { html } from './html.js';

/** The screen's heading, which is also the title of the tab and of the step in the history. */
export function Heading({ title, note, children }) {
  useLayoutEffect(() => {
    document.title = `${title} · catalog-service console`;
  }, [title]);
  return html`
    <header class="heading">
      <h1 dir="auto">${title}</h1>
      ${note && html`<p class="note">${note}</p>`}
      <div class="actions">${children}</div>
    </header>
  `;
}

/** Shows a live read's data through `show`, or why there is nothing to show. */
export function Loaded({ read, show }) {
  if (read.data) {
    const classes = isOutdated(read) ? 'loaded stale' : 'loaded';
    return html`<div class=${classes} aria-busy=${read.state === 'loading'}>
      ${show(read.data)}
    </div>`;
  }
  if (read.error) return html`<p class="empty" role="alert">${read.error.message}</p>`;
  return html`<${Loading} />`;
}

export const Loading = () => html`<p class="empty loading">Loading…</p>`;

/** `tone` is `good`, `warning`, `error`, `accent`, or left out. */
export const Badge = ({ tone = 'muted', children }) =>
  html`<span class="badge ${tone}">${children}</span>`;

/** While busy it is not `disabled`, which would take the keyboard's focus away. */
export const Button = ({ kind = '', isBusy, type = 'button', ...rest }) =>
  html`<button class="button ${kind}" type=${type} aria-disabled=${isBusy} ...${rest} />`;

export const Field = ({ label, children }) =>
  html`<label class="field"><span>${label}</span>${children}</label>`;

export const Check = ({ children, ...input }) =>
  html`<label class="check"><input type="checkbox" ...${input} />${children}</label>`;

/** `options` are pairs of a value and its label. */
export const Select = ({ options, ...select }) => html`
  <select ...${select}>
    ${options.map(([value, label]) => html`<option key=${value} value=${value}>${label}</option>`)}
  </select>
`;

/** `onSubmit` gets the fields by name. */
export function Form({ onSubmit, ...form }) {
  function submit(event) {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.currentTarget)));
  }
  return html`<form onSubmit=${submit} ...${form} />`;
}

/** Why an action failed. */
export function Failure({ error }) {
  if (!error) return null;
  const faults = error.errors?.length > 1 ? error.errors : [];
  const describe = ({ field, sku, message, detail }) =>
    html`<li>${sku ?? field}: ${message ?? detail}</li>`;
  return html`
    <div class="notice error" role="alert">
      ${error.message}
      <ul>
        ${faults.map(describe)}
      </ul>
    </div>
  `;
}

/** `before` is struck out if it is higher. */
export const Price = ({ amount, before, currency }) => html`
  <span class="price">
    <b>${money(amount, currency)}</b>
    ${Number(before) > Number(amount) && html` <s>${money(before, currency)}</s>`}
  </span>
`;

export function Countdown({ to }) {
  useTick();
  return html`<time role="timer" datetime=${to}>${duration(Date.parse(to) - serviceTime())}</time>`;
}
