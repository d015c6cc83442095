import type { Signal } from '@preact/signals';
import { Fragment } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Warning } from '../payload/types';
import { formatCount } from './format';
import { KEYS, type Overlay } from './keys';

/** The list of keys, or of the profile's warnings, over the page. */
export function Dialog({ warnings, overlay }: { warnings: Warning[]; overlay: Signal<Overlay> }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => {
    overlay.value = null;
  };
  const notes = warnings.map(({ code, message, count }) => [
    count > 1 ? `${code} ×${formatCount(count)}` : code,
    message,
  ]);
  const [title, rows] = overlay.value === 'keys' ? ['Keys', KEYS] : ['Warnings', notes];
  return (
    <dialog ref={element} aria-label={title} onCancel={close} onClose={close}>
      <header>
        <h2>{title}</h2>
        <button type="button" onClick={close}>
          Close
        </button>
      </header>
      <dl>
        {rows.map(([term, meaning]) => (
          <Fragment key={term + meaning}>
            <dt>{term}</dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </dialog>
  );
}
