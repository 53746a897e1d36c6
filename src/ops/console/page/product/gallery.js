import { useMemo } from 'preact/hooks';
import { go, linkHere } from '../client/place.js';
import { html } from '../ui/html.js';
import { Picture, PictureSwitch } from '../ui/picture.js';
import { picturesIn } from './description.js';

/** Shows the picture that was chosen, or else the chosen variant's, or else the first. */
export function Gallery({ product: { images, name, description }, variant, query }) {
  const ofVariant = variant?.image ? { url: variant.image } : undefined;
  const shown = images[query.get('picture') - 1] ?? ofVariant ?? images[0];
  const thumbnail = ({ url }, index) => html`
    <button
      aria-label="Picture ${index + 1} of ${images.length}"
      aria-pressed=${url === shown.url}
      onClick=${() => go(linkHere({ picture: index + 1 }), { replace: true })}
    >
      <${Picture} url=${url} />
    </button>
  `;
  const inDescription = useMemo(() => picturesIn(description), [description]);
  const urls = [shown, ...images].map((image) => image?.url);
  return html`
    <section class="gallery" aria-label="Pictures">
      <${Picture} url=${shown?.url} alt=${shown?.alt ?? name} />
      ${images.length > 1 && html`<div class="thumbnails">${images.map(thumbnail)}</div>`}
      <${PictureSwitch} urls=${[...urls, ...inDescription]} />
    </section>
  `;
}
