import type { FieldError, Problem } from 'qiang/client';
import { explain, explainField, explainWithField } from '../../common/explain';
import type { Mistakes } from './fields';

/** The field to blame for a refusal that names none. */
const BLAMED: Partial<Record<Problem['code'], string>> = {
  insufficient_stock: 'quantity',
};

/** The other side of a rule between two fields. It takes the blame where the form lacks the one that the API names. */
const COUNTERPARTS: Partial<Record<FieldError['code'], string>> = {
  not_after_start: 'startsAt',
  not_before_end: 'endsAt',
  total_too_high: 'price',
};

/** `rounds.0.count` gives itself, `0.count` and `count`: a form is often flatter than its request. */
const endingsOf = (field: string) => field.split('.').map((_, index, path) => path.slice(index).join('.'));

/** What to say at which of the form's inputs, unless some of the refusal has no place there. */
export function blame(
  problem: Problem,
  inputs: string[],
  names: Record<string, string>,
): Mistakes | undefined {
  // A sheet's column may have the name of one of the form's inputs.
  if (problem.errors.some(({ row }) => row)) return undefined;
  const inputAmong = (fields: string[]) =>
    fields.map((field) => names[field] ?? field).find((name) => inputs.includes(name));

  function place(error: FieldError): [input: string | undefined, text: string] {
    const { field, code } = error;
    const counterpart = COUNTERPARTS[code];
    const other = counterpart ? field.replace(/[^.]+$/, counterpart) : undefined;
    for (const [index, ending] of endingsOf(field).entries()) {
      const own = inputAmong([ending]);
      if (own) return [own, explainField(error)];
      const beside = other && inputAmong(endingsOf(other).slice(index, index + 1));
      if (beside) return [beside, explainWithField(error)];
    }
    return [inputs.find((name) => name.startsWith(`${field}.`)), explainField(error)];
  }

  const placed: ReturnType<typeof place>[] =
    problem.errors.length > 0
      ? problem.errors.map(place)
      : [[inputAmong([BLAMED[problem.code] ?? '']), explain(problem)]];
  return placed.every(([input]) => input) ? (Object.fromEntries(placed) as Mistakes) : undefined;
}
