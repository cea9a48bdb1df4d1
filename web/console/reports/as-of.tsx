import { time } from '../../common/format';
import { t } from '../../common/language';

export type Dated<T> = T & { asOf: string };

/** Figures that do not say when they were read are dated by when they were asked for. */
export async function dated<T extends object>(load: () => Promise<T>): Promise<Dated<T>> {
  const asOf = new Date().toISOString();
  return { asOf, ...(await load()) };
}

export function AsOf({ at }: { at?: string }) {
  return at ? (
    <time class="muted" dateTime={at}>
      {t('As of {time}', { time: time(at) })}
    </time>
  ) : null;
}

export function MakeReport({
  busy,
  make,
  report,
}: {
  busy?: boolean;
  make: () => void;
  report?: { asOf: string };
}) {
  return (
    <>
      <AsOf at={report?.asOf} />
      <button aria-disabled={busy} onClick={() => busy || make()}>
        {busy ? t('Working…') : t('Add it up now')}
      </button>
    </>
  );
}
