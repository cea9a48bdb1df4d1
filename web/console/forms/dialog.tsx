import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { withKey } from '../../common/api';
import { explain } from '../../common/explain';
import { useTask } from '../../common/hooks';
import { t } from '../../common/language';
import { Alert, bringIntoView } from '../../common/notice';
import { type Draft, useDraft } from './draft';
import { DraftRows } from './entered';
import { doubtsIn, type Fields, type ValuesOf } from './fields';
import { type Check, useForm } from './form';

export interface Question<F extends Fields> {
  /** Names the sale, order or user that it is about. */
  title: string;
  note?: string;
  confirm?: string;
  fields?: F;
  check?: Check<F>;
  /** What is allowed, and yet may not be what was meant. The operator must say that it is. */
  doubts?: (values: ValuesOf<F>) => (string | false)[];
  /** The form's names for the API's fields, where they differ. */
  names?: Record<string, string>;
  /** The key stays the same until the outcome is known, so trying again cannot take effect twice. */
  submit: (values: ValuesOf<F>, key: string) => Promise<unknown>;
}

type Props<F extends Fields> = Question<F> & { opener: HTMLElement; onClose: () => void };

export function Dialog<F extends Fields>(props: Props<F>) {
  const [round, setRound] = useState(0);
  return <DialogWithDraft key={round} {...props} onAfresh={() => setRound(round + 1)} />;
}

function DialogWithDraft<F extends Fields>(props: Props<F> & { onAfresh: () => void }) {
  const { title, note, confirm, fields = {} as F, check, names, submit, opener, onClose, onAfresh } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const [doubts, setDoubts] = useState<string[]>([]);
  const [isMeant, setMeant] = useState(false);
  const [isLeaving, setLeaving] = useState(false);
  const form = useForm(fields, check);
  const { run, busy, problem } = useTask();
  const doubtsOfFields = () => (form.props.ref.current ? doubtsIn(form.props.ref.current) : []);
  // An edit of a sale that is running has a start in the past, and that is no news.
  const known = useRef<(string | false)[]>([]);
  useLayoutEffect(() => {
    known.current = doubtsOfFields();
    dialog.current?.showModal();
    // The browser would choose the button that discards a draft, where one Enter would lose it.
    dialog.current?.querySelector<HTMLElement>('.fields [name], footer button')?.focus();
  }, []);
  const draft = useDraft(form.props.ref, opener, title);
  const close = () => dialog.current?.close();

  function send(event: Event): void {
    event.preventDefault();
    setLeaving(false);
    const values = form.read();
    if (!values) return;
    const fresh = doubtsOfFields().filter((doubt) => !known.current.includes(doubt));
    const open = [...fresh, ...(props.doubts?.(values) ?? [])].filter((doubt) => doubt !== false);
    const areAnswered = isMeant && open.join() === doubts.join();
    setDoubts(open);
    setMeant(areAnswered);
    if (open.length > 0 && !areAnswered) return;
    run(() =>
      draft
        .send((key) => withKey(key, () => submit(values, key)))
        .then(close, (refusal: Problem) => form.place(refusal, names)),
    );
  }

  /** One step: from the questions to the form, and from the form to the page. */
  function back(): void {
    if (draft.mayHaveActed() && !isLeaving) setLeaving(true);
    else if (doubts.length > 0 && !isLeaving) setDoubts([]);
    else close();
  }

  /** A browser lets a dialog refuse only the first of two cancels, so the key itself is stopped. */
  function escape(event: Event): void {
    if (event instanceof KeyboardEvent && event.key !== 'Escape') return;
    event.preventDefault();
    if (!isLeaving) back();
  }

  function startAfresh(): void {
    draft.discard();
    onAfresh();
  }

  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={onClose}
      onCancel={escape}
      onKeyDown={escape}
      onInput={draft.save}
    >
      <form {...form.props} onSubmit={send}>
        <h2>{title}</h2>
        {note && <p class="muted">{note}</p>}
        {draft.restored && !busy && <Restored draft={draft.restored} onAfresh={startAfresh} />}
        <DraftRows.Provider value={draft.restored?.rows ?? {}}>
          <div class="fields">{form.fields}</div>
        </DraftRows.Provider>
        {doubts.length > 0 && <Doubts doubts={doubts} isMeant={isMeant} onAnswer={setMeant} />}
        {problem && <Alert>{refusalText(problem)}</Alert>}
        {isLeaving && (
          <Alert>{t('This may have gone through. If you leave, look before you do it again.')}</Alert>
        )}
        <footer class="row">
          <button type="button" onClick={back}>
            {isLeaving ? t('Leave') : t('Back')}
          </button>
          <button class="primary" aria-disabled={busy}>
            {busy ? t('Working…') : confirm}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

function Restored({ draft, onAfresh }: { draft: Draft; onAfresh: () => void }) {
  return (
    <div class="notice restored spread">
      <p role="note">
        {draft.unansweredKey
          ? t('You sent this before, and no answer came. Sending it again does not do it twice.')
          : t('What you entered before is back.')}
        {draft.lacksPrivate && ` ${t('Personal data, notes and secrets are not kept over a reload.')}`}
      </p>
      <button type="button" onClick={onAfresh}>
        {t('Start afresh')}
      </button>
    </div>
  );
}

function Doubts(props: { doubts: string[]; isMeant: boolean; onAnswer: (isMeant: boolean) => void }) {
  const { doubts, isMeant, onAnswer } = props;
  return (
    <div class="notice doubt" role="alert" ref={bringIntoView}>
      {doubts.map((doubt) => (
        <p>{doubt}</p>
      ))}
      <label class="row">
        <input
          type="checkbox"
          checked={isMeant}
          onChange={({ currentTarget }) => onAnswer(currentTarget.checked)}
        />
        {t('Yes, that is what I mean')}
      </label>
    </div>
  );
}

function refusalText(problem: Problem): string {
  if (problem.code === 'idempotency_key_reused')
    return t('Your earlier try went through, as you sent it then. This change to it was not made.');
  return explain(problem);
}
