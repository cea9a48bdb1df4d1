import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import { MISTAKES } from '../../common/explain';
import { t, word } from '../../common/language';
import { trimBlanks } from '../../common/unseen';
import { type Kind, Wrong } from './kinds';

/** What to say at each field that is wrong, by its name. */
export type Mistakes = Record<string, string | false | undefined>;

export interface Field<T> {
  draw(name: string, mistakes: Mistakes): ComponentChildren;
  /** If it notes a mistake, what it returns is not to be used. */
  read(name: string, form: HTMLFormElement, mistakes: Mistakes): T;
}

export type Fields = Record<string, Field<unknown>>;
export type ValuesOf<F extends Fields> = { [Name in keyof F]: ReturnType<F[Name]['read']> };

interface Look<T> {
  label: string;
  value?: T | null;
  hint?: string;
  wide?: boolean;
}

interface Wiring {
  id: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

const inputOf = (form: HTMLFormElement, name: string) => form.elements.namedItem(name) as HTMLInputElement;

/** By input, so that they are found however deep in rows a field is. */
const DOUBTS = new WeakMap<Element, () => string | false>();

/** What the kinds of a form's fields ask about their values at this moment. */
export const doubtsIn = (form: HTMLFormElement) =>
  [...form.elements].map((input) => DOUBTS.get(input)?.() ?? false);

export function Labelled(
  props: Look<unknown> & {
    type?: string;
    mistake?: Mistakes[string];
    children: (wiring: Wiring) => ComponentChildren;
  },
) {
  const { label, hint, wide, type = '', mistake, children } = props;
  const id = useId();
  return (
    <div class={`field ${type} ${wide ? 'wide' : ''}`}>
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-note`, 'aria-invalid': Boolean(mistake) })}
      <small id={`${id}-note`} class={mistake ? 'error' : 'muted'}>
        {mistake || hint}
      </small>
    </div>
  );
}

function typed<T>(kind: Kind<T>, look: Look<T>, isRequired: boolean): Field<T | undefined> {
  const { label, value } = look;
  const defaultValue = value == null ? '' : kind.show(value);
  const { type, ...attributes } = kind.attributes ?? {};

  function valueIn(input: HTMLInputElement | HTMLTextAreaElement): T | Wrong | undefined {
    if (value != null && input.value === input.dataset.first) return value;
    // 30 February has no value, nor has a date with no time of day. Neither must pass for an empty field.
    if (input.validity.badInput)
      return new Wrong(
        type === 'date'
          ? t('There is no such day, or a part of it is missing.')
          : t('There is no such day, or a part of the date or the time is missing.'),
      );
    if (trimBlanks(input.value) !== '') return kind.parse(input.value.trim());
    return isRequired ? new Wrong(MISTAKES.required()) : undefined;
  }

  function adopt(input: HTMLInputElement | HTMLTextAreaElement | null): void {
    if (!input) return;
    // An input drops what it cannot show, such as a line break, so an edit is told by what it held at first.
    input.dataset.first ??= input.value;
    DOUBTS.set(input, () => {
      const entered = valueIn(input);
      return entered !== undefined && !(entered instanceof Wrong) && (kind.doubt?.(entered, label) ?? false);
    });
  }

  return {
    draw: (name, mistakes) => (
      <Labelled
        {...look}
        label={kind.unit ? `${label} (${kind.unit})` : label}
        type={type}
        mistake={mistakes[name]}
      >
        {(wiring) => {
          const shared = {
            ...wiring,
            name,
            defaultValue,
            required: isRequired,
            ref: adopt,
            'data-public': !kind.isPrivate,
          };
          if (/[\r\n]/.test(defaultValue)) return <textarea {...shared} />;
          return type ? (
            <input {...shared} {...attributes} type={type} />
          ) : (
            <input autocomplete="off" {...shared} {...attributes} />
          );
        }}
      </Labelled>
    ),
    read(name, form, mistakes) {
      const entered = valueIn(inputOf(form, name));
      const isWrong = entered instanceof Wrong;
      mistakes[name] = isWrong ? entered.message : entered !== undefined && kind.mistake?.(entered);
      return isWrong || mistakes[name] ? undefined : entered;
    },
  };
}

export const optional = <T,>(kind: Kind<T>, look: Look<NoInfer<T>>) => typed(kind, look, false);
export const required = <T,>(kind: Kind<T>, look: Look<NoInfer<T>>) => typed(kind, look, true) as Field<T>;

/** The choice `''` stands for none. */
export function choice<const T extends string>(
  choices: readonly T[],
  look: Look<string> & { labels?: Record<T, string> },
): Field<Exclude<T, ''> | undefined> {
  const option = (each: T) => (
    <option value={each} ref={(element) => void (element && (element.defaultSelected = each === look.value))}>
      {look.labels?.[each] ?? (each ? word(each) : t('Any'))}
    </option>
  );
  return {
    draw: (name, mistakes) => (
      <Labelled {...look} mistake={mistakes[name]}>
        {(wiring) => (
          <select {...wiring} name={name} data-public>
            {choices.map(option)}
          </select>
        )}
      </Labelled>
    ),
    read: (name, form) => (inputOf(form, name).value || undefined) as Exclude<T, ''> | undefined,
  };
}

export function checkbox(look: Look<boolean>): Field<boolean> {
  return {
    draw: (name) => (
      <Labelled {...look} type="checkbox">
        {(wiring) => (
          <input {...wiring} type="checkbox" name={name} defaultChecked={look.value ?? false} data-public />
        )}
      </Labelled>
    ),
    read: (name, form) => inputOf(form, name).checked,
  };
}

export function drawAll(fields: Fields, mistakes: Mistakes, prefix = ''): ComponentChildren[] {
  return Object.entries(fields).map(([name, field]) => field.draw(prefix + name, mistakes));
}

export function readAll<F extends Fields>(fields: F, form: HTMLFormElement, mistakes: Mistakes, prefix = '') {
  const entries = Object.entries(fields).map(([name, field]) => [
    name,
    field.read(prefix + name, form, mistakes),
  ]);
  return Object.fromEntries(entries) as ValuesOf<F>;
}
