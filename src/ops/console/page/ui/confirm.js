import { useId, useRef } from 'preact/hooks';
import { html } from './html.js';
import { Button } from './parts.js';

/** A button that asks first. The focus starts on Cancel, so a repeated Enter does nothing. */
export function ConfirmButton({ label, question, answer, kind, isBusy, onConfirm, children }) {
  const dialog = useRef();
  const titleId = useId();
  const ask = () => isBusy || dialog.current.showModal();
  const close = () => dialog.current.close();
  function confirm() {
    close();
    onConfirm();
  }
  return html`
    <${Button} kind=${kind} isBusy=${isBusy} onClick=${ask}>${label}<//>
    <dialog ref=${dialog} class="card" aria-labelledby=${titleId}>
      <h2 id=${titleId}>${question}</h2>
      <p>${children}</p>
      <div class="actions">
        <${Button} onClick=${close}>Cancel<//>
        <${Button} kind="danger" onClick=${confirm}>${answer}<//>
      </div>
    </dialog>
  `;
}
