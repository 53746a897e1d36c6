import htm from 'htm';
import { h } from 'preact';

/** Markup in a template string. A value put into it becomes text, never markup. */
export const html = htm.bind(h);
