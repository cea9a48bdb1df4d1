import { type ComponentChildren, createContext } from 'preact';
import { type Dispatch, type StateUpdater, useContext, useState } from 'preact/hooks';
import { useEvent } from '../../common/hooks';
import { announceChange } from '../../common/resource';
import { type AdminRoute, may } from '../rights';
import { Dialog, type Question } from './dialog';
import type { Fields } from './fields';

const ShowDialog = createContext<Dispatch<StateUpdater<ComponentChildren>>>(() => undefined);

/** Holds the dialog apart from its button, whose row may leave a live list while the operator reads. */
export function DialogHost({ children }: { children: ComponentChildren }) {
  const [dialog, setDialog] = useState<ComponentChildren>(null);
  useEvent('hashchange', () => setDialog(null));
  return (
    <ShowDialog.Provider value={setDialog}>
      {children}
      {dialog}
    </ShowDialog.Provider>
  );
}

type Props<F extends Fields> = {
  needs: AdminRoute;
  label: string;
  tone?: 'primary' | 'danger';
} & Question<F>;

/** A button that asks before it changes anything. Only a token that may call the route that it `needs` sees it. */
export function Action<F extends Fields = Record<never, never>>({
  needs,
  label,
  tone,
  ...question
}: Props<F>) {
  const show = useContext(ShowDialog);
  if (!may(needs)) return null;
  const ask = (button: HTMLElement) => {
    const place = button.closest<HTMLElement>('section, main');
    // A browser tells of a close a frame late, when the next dialog may be open already.
    const close = () => {
      show((shown: ComponentChildren) => (shown === dialog ? null : shown));
      announceChange();
      returnFocus(button, place);
    };
    const dialog = <Dialog key={Symbol()} confirm={label} {...question} opener={button} onClose={close} />;
    show(dialog);
  };
  return (
    <button class={tone} onClick={({ currentTarget }) => ask(currentTarget)}>
      {label}
    </button>
  );
}

let watcher: MutationObserver | undefined;

/** The change may take the button away a moment later. Focus then goes to the card that had it. */
function returnFocus(button: HTMLElement, place: HTMLElement | null): void {
  watcher?.disconnect();
  watcher = new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    const nearest = [button, place, document.querySelector('main')].find((each) => each?.isConnected);
    nearest?.focus({ preventScroll: true });
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  addEventListener('pointerdown', () => watcher?.disconnect(), { once: true });
}
