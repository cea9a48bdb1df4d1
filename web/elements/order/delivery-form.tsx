import { useEffect, useId, useMemo, useRef, useState } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import type { Action } from '../core/action';
import { useKept } from '../core/kept';
import { useShop } from '../core/shop';
import { Button } from '../parts/button';
import { Choices } from '../parts/choices';
import { COUNTRIES } from './countries';
import type { Order } from './receipt';

const FIELDS = {
  name: { autocomplete: 'name', maxLength: 100 },
  phone: { autocomplete: 'tel', maxLength: 40, inputMode: 'tel' },
  country: { autocomplete: 'country' },
  line1: { autocomplete: 'address-line1', maxLength: 200 },
  line2: { autocomplete: 'address-line2', maxLength: 200 },
  city: { autocomplete: 'address-level2', maxLength: 100 },
  region: { autocomplete: 'address-level1', maxLength: 100 },
  postalCode: { autocomplete: 'postal-code', maxLength: 20 },
} as const;

type Field = keyof typeof FIELDS;
type Draft = Partial<Record<Field | 'option', string | null>>;

const SMALL_TO_LARGE = Object.keys(FIELDS) as Field[];
const LARGE_TO_SMALL: Field[] = [
  'name',
  'phone',
  'country',
  'region',
  'city',
  'line1',
  'line2',
  'postalCode',
];
const OPTIONAL: Field[] = ['line2', 'region', 'postalCode'];
const DRAFT_LASTS_MS = 3_600_000;

interface Props {
  order: Order;
  options: Schemas['DeliveryOptionView'][];
  action: Action;
  onDone: () => void;
}

export function DeliveryForm({ order: { id, delivery }, options, action, onDone }: Props) {
  const { host, text, money, locale } = useShop();
  const [typed, keepTyped] = useKept<Draft>('tab', `delivery ${id}`, DRAFT_LASTS_MS);
  const [wasTried, setTried] = useState<object>();
  const form = useRef<HTMLFormElement>(null);
  const draft: Draft = { ...(delivery?.address ?? host.address), option: delivery?.option, ...typed };
  const option = options.find(({ code }) => code === draft.option) ?? options[0];
  const countries = useCountries(option?.countries ?? COUNTRIES, locale);
  const country = [draft.country?.toUpperCase(), new Intl.Locale(navigator.language).region].find((code) =>
    countries.some(([each]) => each === code),
  );
  const values = { ...draft, country: country ?? (countries.length === 1 ? countries[0]?.[0] : undefined) };
  const fields = !option?.needsAddress ? [] : locale.startsWith('zh') ? LARGE_TO_SMALL : SMALL_TO_LARGE;
  const missing = fields.filter((field) => !OPTIONAL.includes(field) && !values[field]?.trim());
  const errors = action.problem?.errors ?? [];
  useEffect(
    () => form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(),
    [wasTried, action.problem],
  );

  // The draft outlasts a reload, and nothing else that takes the form away.
  useEffect(() => () => keepTyped(), []);

  function mistakeIn(field: Field): string | undefined {
    if (wasTried && missing.includes(field)) return text('fieldNeeded');
    const error = errors.find((each) => each.field === `address.${field}`);
    return error && text(error.code === 'not_delivered_there' ? 'notDeliveredThere' : 'fieldWrong');
  }

  function save() {
    if (!option || missing.length > 0) return setTried({});
    const given = Object.fromEntries(fields.map((field) => [field, values[field]?.trim() || undefined]));
    const address = option.needsAddress ? (given as unknown as Schemas['AddressDto']) : undefined;
    action.run('deliver', async (client) => {
      const saved = await client.chooseDelivery(id, { option: option.code, address });
      if (saved.delivery?.version === delivery?.version) onDone();
    });
  }

  return (
    <form class="stack" part="delivery" ref={form} noValidate>
      <Choices
        kind="options"
        legend={text('howToDeliver')}
        chosen={option?.code}
        onChoose={(code) => keepTyped({ ...typed, option: code })}
        choices={options.map(({ code, title, fee }) => ({
          value: code,
          label: (
            <>
              <span>{title}</span> <b>{fee === 0 ? text('free') : money(fee)}</b>
            </>
          ),
        }))}
      />
      {fields.length > 0 && (
        <div class="fields">
          {fields.map((field) => (
            <Input
              key={field}
              field={field}
              value={values[field] ?? ''}
              mistake={mistakeIn(field)}
              choices={field === 'country' ? countries : undefined}
              onInput={(value) => keepTyped({ ...typed, [field]: value })}
            />
          ))}
        </div>
      )}
      <Button isSubmit isBusy={action.busy === 'deliver'} onPress={!action.busy && save}>
        {text('saveDelivery')}
      </Button>
      {delivery?.option && (
        <Button kind="secondary" onPress={!action.busy && onDone}>
          {text('back')}
        </Button>
      )}
    </form>
  );
}

type Country = [code: string, name: string];

function useCountries(codes: string[], locale: string): Country[] {
  return useMemo(() => {
    const [names, collator] = [new Intl.DisplayNames(locale, { type: 'region' }), new Intl.Collator(locale)];
    return codes
      .map((code): Country => [code, names.of(code) ?? code])
      .sort(([, a], [, b]) => collator.compare(a, b));
  }, [codes.join(), locale]);
}

interface InputProps {
  field: Field;
  value: string;
  mistake?: string;
  choices?: Country[];
  onInput: (value: string) => void;
}

function Input({ field, value, mistake, choices, onInput }: InputProps) {
  const { text } = useShop();
  const id = useId();
  const isOptional = OPTIONAL.includes(field);
  const attributes = {
    ...FIELDS[field],
    id,
    name: field,
    part: 'input',
    value,
    required: !isOptional,
    'aria-invalid': !!mistake,
    'aria-describedby': mistake && `${id}-mistake`,
    onInput: (event: Event) => onInput((event.target as HTMLInputElement).value),
  };
  return (
    <div class={`field ${field}`}>
      <label for={id}>
        {text(field)} {isOptional && <small>{text('optional')}</small>}
      </label>
      {choices ? (
        <select {...attributes}>
          {!value && <option value="" />}
          {choices.map(([code, name]) => (
            <option key={code} value={code}>
              {name}
            </option>
          ))}
        </select>
      ) : (
        <input {...attributes} />
      )}
      {mistake && <p id={`${id}-mistake`}>{mistake}</p>}
    </div>
  );
}
