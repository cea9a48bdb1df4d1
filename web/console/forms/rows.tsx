import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../../common/language';
import { DraftRows } from './entered';
import { drawAll, type Field, type Fields, type Mistakes, readAll, type ValuesOf } from './fields';

interface Look {
  /** On the button that adds a row. */
  add: string;
  /** The number of the first row in the API's list, so that `releases.1.at` finds its field. */
  first?: number;
  /** How many rows there always are. */
  least?: number;
  /** The fields of the rows that it starts with, which have their values. */
  filled?: Fields[];
}

/** Any number of rows with the same fields, and by default none at first. */
export function rows<F extends Fields>(fields: F, look: Look): Field<ValuesOf<F>[]> {
  return {
    draw: (name, mistakes) => <Rows {...look} name={name} fields={fields} mistakes={mistakes} />,
    read: (name, form, mistakes) =>
      [...form.querySelectorAll<HTMLElement>(`[data-row^="${name}."]`)].map(({ dataset }) =>
        readAll((look.filled?.[Number(dataset.key)] ?? fields) as F, form, mistakes, dataset.row),
      ),
  };
}

function Rows({
  name,
  fields,
  mistakes,
  add,
  first = 0,
  least = 0,
  filled = [],
}: Look & { name: string; fields: Fields; mistakes: Mistakes }) {
  const firstKeys = [...Array(Math.max(least, filled.length)).keys()];
  const [keys, setKeys] = useState(useContext(DraftRows)[name] ?? firstKeys);
  const nextKey = useRef(Math.max(-1, ...firstKeys, ...keys) + 1);
  const addButton = useRef<HTMLButtonElement>(null);
  // The rows have new names, so the form must look for its mistakes again.
  useLayoutEffect(() => void addButton.current?.dispatchEvent(new Event('input', { bubbles: true })), [keys]);
  const remove = (key: number) => {
    setKeys(keys.filter((each) => each !== key));
    addButton.current?.focus();
  };
  return (
    <div class="rows" data-changed-rows={keys.join() === firstKeys.join() ? undefined : name}>
      {keys.map((key, index) => (
        <div key={key} data-key={key} data-row={`${name}.${first + index}.`}>
          {drawAll(filled[key] ?? fields, mistakes, `${name}.${first + index}.`)}
          {keys.length > least && (
            <button type="button" onClick={() => remove(key)}>
              {t('Remove')}
            </button>
          )}
        </div>
      ))}
      <button type="button" ref={addButton} onClick={() => setKeys([...keys, nextKey.current++])}>
        {add}
      </button>
    </div>
  );
}
