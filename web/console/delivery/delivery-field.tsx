import type { Schemas } from 'qiang/client';
import { MISTAKES } from '../../common/explain';
import { money } from '../../common/format';
import { t } from '../../common/language';
import { checkbox, drawAll, type Field, optional, readAll, required } from '../forms/fields';
import { is, type Kind, Wrong } from '../forms/kinds';
import { rows } from '../forms/rows';

type Terms = Schemas['DeliveryTermsView'];

/** Takes `CN, SG` and `cn sg`. The API knows which codes exist. */
const countryCodes: Kind<string[]> = {
  attributes: { spellcheck: false },
  show: (codes) => codes.join(', '),
  parse(typed) {
    const codes = typed
      .normalize('NFKC')
      .toUpperCase()
      .split(/[\s,;、]+/)
      .filter(Boolean);
    const areCodes = codes.length > 0 && codes.every((code) => /^[A-Z]{2}$/.test(code));
    return areCodes ? codes : new Wrong(MISTAKES.not_a_country());
  },
};

const optionFields = ({
  code,
  title,
  fee,
  countries,
  needsAddress = true,
}: Partial<Schemas['DeliveryOptionView']> = {}) => ({
  title: required(is.title, { label: t('Delivery option'), value: title }),
  code: required({ ...is.exact(64), isPrivate: false }, { label: t('Code'), value: code }),
  fee: required(is.price, { label: t('Delivery fee'), value: fee }),
  countries: optional(countryCodes, {
    label: t('Countries'),
    value: countries,
    hint: t('Such as CN, SG. Anywhere, if left empty'),
  }),
  needsAddress: checkbox({ label: t('It needs an address'), value: needsAddress }),
});

/** A sale's or a promotion's `delivery`, with its fields in the order in which the API shows them. With no option there is none. */
export function deliveryField(terms?: Terms | null): Field<Schemas['DeliveryTermsDto'] | undefined> {
  const fields = {
    options: rows(optionFields(), {
      add: t('Add a delivery option'),
      filled: terms?.options.map(optionFields),
    }),
    needsApproval: checkbox({
      label: t('Each delivery must be approved before the order is paid'),
      value: terms?.needsApproval,
    }),
  };
  return {
    draw: (name, mistakes) => (
      <div class="delivery" role="group" aria-label={t('Delivery')}>
        {drawAll(fields, mistakes, `${name}.`)}
      </div>
    ),
    read(name, form, mistakes) {
      const { options: entered, needsApproval } = readAll(fields, form, mistakes, `${name}.`);
      const options = entered.map(({ code, title, fee, needsAddress, countries }) => {
        return { code, title, fee, needsAddress, countries };
      });
      return options.length > 0 ? { options, needsApproval } : undefined;
    },
  };
}

export function deliveryNotes({ delivery }: { delivery: Terms | null }): string[] {
  const options = delivery?.options.map(({ title, fee }) => `${title} ${money(fee)}`).join(' / ');
  return options ? [t('Delivery: {options}', { options })] : [];
}
