import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { newKey, Problem } from 'qiang/client';
import { operator } from '../session';
import { enterAgain, type Entered, enteredIn } from './entered';

/** What a dialog was left with. */
export interface Draft extends Entered {
  /** The idempotency key of a try that may have gone through. */
  unansweredKey?: string;
  /** It had private fields, which a reload has taken. */
  lacksPrivate?: boolean;
}

/** The whole drafts. The tab's storage has them too, for a reload, but without their private fields. */
const drafts = new Map<string, Draft>();

const isEmpty = (part: object) => Object.keys(part).length === 0;

function find(name: string): Draft | undefined {
  const stored = sessionStorage.getItem(name);
  return drafts.get(name) ?? (stored ? (JSON.parse(stored) as Draft) : undefined);
}

function keep(name: string, draft: Draft): void {
  if (!draft.unansweredKey && [draft.rows, draft.public, draft.private].every(isEmpty)) return forget(name);
  drafts.set(name, draft);
  sessionStorage.setItem(
    name,
    JSON.stringify({ ...draft, private: {}, lacksPrivate: !isEmpty(draft.private) }),
  );
}

function forget(name: string): void {
  drafts.delete(name);
  sessionStorage.removeItem(name);
}

/** Tells a dialog by its page, its table's row, its button and its title. Those may name a user, so they are hashed. */
function nameOf(opener: HTMLElement, title: string): string {
  const [page] = location.hash.split('?');
  const row = opener.closest('tr')?.cells[0]?.textContent;
  return `qiang.draft.${bytesToHex(sha256(JSON.stringify([operator.name, page, row, opener.textContent, title])))}`;
}

/** Keeps what is entered in a dialog, however it is left, until it has been sent. */
export function useDraft(form: RefObject<HTMLFormElement | null>, opener: HTMLElement, title: string) {
  const [draft] = useState(() => openDraft(form, nameOf(opener, title)));
  useLayoutEffect(draft.restore, []);
  return draft;
}

function openDraft(form: RefObject<HTMLFormElement | null>, name: string) {
  const restored = find(name);
  const key = restored?.unansweredKey ?? newKey();
  let mayHaveActed = restored?.unansweredKey !== undefined;
  let entered: Entered | undefined;
  let isOver = false;

  function save(): void {
    if (!entered || isOver) return;
    // An answer may come after the dialog has gone.
    if (form.current) entered = enteredIn(form.current);
    keep(name, { ...entered, unansweredKey: mayHaveActed ? key : undefined });
  }

  function discard(): void {
    isOver = true;
    mayHaveActed = false;
    forget(name);
  }

  return {
    restored,
    save,
    discard,
    mayHaveActed: () => mayHaveActed,

    restore(this: void): void {
      if (!form.current) return;
      if (restored) enterAgain(form.current, restored);
      entered = enteredIn(form.current);
    },

    /** The key is stored before the request leaves, since the page may be gone when it is answered. */
    async send(request: (key: string) => Promise<unknown>): Promise<void> {
      const wasUnanswered = mayHaveActed;
      mayHaveActed = true;
      save();
      try {
        await request(key);
        discard();
      } catch (error) {
        if (error instanceof Problem && error.code === 'idempotency_key_reused') discard();
        else if (error instanceof Problem && !error.isUndecided) mayHaveActed = wasUnanswered;
        save();
        throw error;
      }
    },
  };
}
