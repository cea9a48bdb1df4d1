import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { blame } from './blame';
import { drawAll, type Fields, type Mistakes, readAll, type ValuesOf } from './fields';

/** Finds the mistakes between fields. A field that is wrong by itself has no value here. */
export type Check<F extends Fields> = (values: Partial<ValuesOf<F>>) => Mistakes;

const found = (mistakes: Mistakes) => Object.fromEntries(Object.entries(mistakes).filter(([, text]) => text));

/** Shows all of a form's mistakes at once, each at its field, whether the page or the API finds them. */
export function useForm<F extends Fields>(fields: F, check?: Check<F>) {
  const ref = useRef<HTMLFormElement>(null);
  const [mistakes, setMistakes] = useState<Mistakes>({});
  const fromApi = useRef<Mistakes>({});
  const [refusals, setRefusals] = useState(0);
  useLayoutEffect(() => ref.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [refusals]);

  function look(form: HTMLFormElement) {
    const own: Mistakes = {};
    const values = readAll(fields, form, own);
    return { values, all: { ...found(check?.(values) ?? {}), ...found(own) } };
  }
  function refuse(all: Mistakes): void {
    setMistakes(all);
    setRefusals((before) => before + 1);
  }
  return {
    /** For the `<form>`. Once there are mistakes, each goes as it is mended. */
    props: {
      ref,
      noValidate: true,
      onInput({ currentTarget, target }: { currentTarget: HTMLFormElement; target: EventTarget | null }) {
        delete fromApi.current[(target as HTMLInputElement).name];
        if (Object.keys(mistakes).length > 0) setMistakes({ ...fromApi.current, ...look(currentTarget).all });
      },
    },
    fields: drawAll(fields, mistakes),

    /** The values, unless there is a mistake. */
    read(): ValuesOf<F> | undefined {
      if (!ref.current) return undefined;
      const { values, all } = look(ref.current);
      fromApi.current = {};
      refuse(all);
      return Object.keys(all).length === 0 ? values : undefined;
    },

    /** For `.catch()`. It throws again what cannot be said at the fields. */
    place(this: void, problem: Problem, names: Record<string, string> = {}): undefined {
      const inputs = [...(ref.current?.querySelectorAll('[name]') ?? [])].map(
        (input) => input.getAttribute('name') ?? '',
      );
      const placed = blame(problem, inputs, names);
      if (!placed) throw problem;
      fromApi.current = placed;
      refuse({ ...placed });
    },
  };
}
