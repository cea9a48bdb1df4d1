import type { Schemas } from 'qiang/client';
import { MISTAKES } from '../../common/explain';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { checkbox, optional, type ValuesOf } from '../forms/fields';
import { is } from '../forms/kinds';
import { YEAR_SECONDS } from './terms';

type Audience = Pick<Schemas['SaleView'], 'group' | 'earlyAccess' | 'hideFigures'>;
type Entered = Partial<ValuesOf<ReturnType<typeof audienceFields>>>;

/** Who may buy, for a sale or a promotion. */
export function audienceFields({ group, earlyAccess, hideFigures }: Partial<Audience> = {}) {
  return {
    group: optional(is.code, {
      label: t('Only for the group'),
      value: group,
      hint: t('Anyone, if left empty'),
    }),
    earlyGroup: optional(is.code, { label: t('Group with early access'), value: earlyAccess?.group }),
    earlySeconds: optional(is.integer(1, YEAR_SECONDS), {
      label: t('Seconds early'),
      value: earlyAccess?.seconds,
    }),
    hideFigures: checkbox({ label: t('Hide the counts from the public'), value: hideFigures }),
  };
}

export const checkAudience = ({ earlyGroup, earlySeconds }: Entered) => ({
  earlyGroup: !earlyGroup && earlySeconds !== undefined && MISTAKES.required(),
  earlySeconds: earlyGroup !== undefined && !earlySeconds && MISTAKES.required(),
});

/** A form's values in the API's terms. */
export function withAudience<Values extends Entered>({
  earlyGroup: group,
  earlySeconds: seconds,
  ...rest
}: Values) {
  return { ...rest, earlyAccess: group && seconds ? { group, seconds } : undefined };
}

export function audienceNotes({ group, earlyAccess }: Omit<Audience, 'hideFigures'>): string[] {
  return [
    group === null ? [] : t('Only for {group}', { group: spellOut(group) }),
    earlyAccess
      ? t('{group} may buy {seconds} s early', { ...earlyAccess, group: spellOut(earlyAccess.group) })
      : [],
  ].flat();
}
