import { createContext } from 'preact';

type Input = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Texts = Record<string, string>;

/** How a form differs from what it began with. The rest is left out, so that it undoes nobody's later edit. */
export interface Entered {
  /** The keys of the rows of each list, by its name. */
  rows: Record<string, number[]>;
  /** The text of each field whose kind says that it holds no personal data and no secret. */
  public: Texts;
  private: Texts;
}

/** The rows that a form comes back with. They must be drawn before their fields can be filled. */
export const DraftRows = createContext<Entered['rows']>({});

const inputsOf = (form: HTMLFormElement) => [
  ...form.querySelectorAll<Input>(':is(input:not([type=file]), textarea, select)[name]'),
];

const isCheckbox = (input: Input): input is HTMLInputElement & { type: 'checkbox' } =>
  input.type === 'checkbox';

function isChanged(input: Input): boolean {
  if (input instanceof HTMLSelectElement)
    return (
      input.selectedIndex !==
      Math.max(
        0,
        [...input.options].findIndex((each) => each.defaultSelected),
      )
    );
  if (isCheckbox(input)) return input.checked !== input.defaultChecked;
  return input.value !== (input.dataset.first ?? input.defaultValue);
}

export function enteredIn(form: HTMLFormElement): Entered {
  const entered: Entered = { rows: {}, public: {}, private: {} };
  for (const list of form.querySelectorAll<HTMLElement>('[data-changed-rows]')) {
    const rows = [...list.querySelectorAll<HTMLElement>(':scope > [data-key]')];
    entered.rows[list.dataset.changedRows ?? ''] = rows.map(({ dataset }) => Number(dataset.key));
  }
  for (const input of inputsOf(form).filter(isChanged)) {
    const texts = input.dataset.public === 'true' ? entered.public : entered.private;
    texts[input.name] = isCheckbox(input) ? String(input.checked) : input.value;
  }
  return entered;
}

export function enterAgain(form: HTMLFormElement, entered: Entered): void {
  const texts = { ...entered.public, ...entered.private };
  for (const input of inputsOf(form)) {
    const text = texts[input.name];
    if (text === undefined) continue;
    if (isCheckbox(input)) input.checked = text === 'true';
    else input.value = text;
    input.dataset.restored = '';
  }
}
