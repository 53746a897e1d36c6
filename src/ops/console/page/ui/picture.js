import { useState } from 'preact/hooks';
import { createStore } from '../client/store.js';
import { html } from './html.js';
import { Check } from './parts.js';

const SETTING = 'outside-pictures';

/** It lasts as long as the tab. It is not in the URL, so a shared link cannot turn it on. */
const outsidePictures = createStore(sessionStorage.getItem(SETTING) === 'on');

const isOutside = (url) => URL.parse(url, location.href)?.origin !== location.origin;

/** The only way in which the shop's pictures reach the page. */
export function Picture({ url, alt }) {
  const isAllowed = outsidePictures.use();
  const [failedUrl, setFailedUrl] = useState();
  const placeholder = (why) => html`<span class="picture none" aria-hidden="true" title=${why} />`;
  if (!url) return placeholder('No picture');
  if (isOutside(url) && !isAllowed) return placeholder('A picture on another host');
  if (url === failedUrl) return placeholder('The picture did not load');
  const onError = () => setFailedUrl(url);
  return html`<img
    class="picture"
    loading="lazy"
    src=${url}
    alt=${alt ?? ''}
    onError=${onError}
  />`;
}

/** Shown where one of the `urls` is on another host. */
export function PictureSwitch({ urls }) {
  const isAllowed = outsidePictures.use();
  if (!urls.some((url) => url && isOutside(url))) return null;
  function toggle() {
    sessionStorage.setItem(SETTING, isAllowed ? 'off' : 'on');
    outsidePictures.set(!isAllowed);
  }
  return html`<${Check} checked=${isAllowed} onChange=${toggle}>Load pictures from other hosts<//>`;
}
