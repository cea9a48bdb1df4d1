import type { Currency } from '../../platform';
import { type Figure, FIGURES } from '../../reconciliation';
import { csvHeader, csvLines } from '../exports';
import { asText } from '../spreadsheets';
import type { AmountsView, MoneyView } from './money.view';

const ofProvider = (figure: Figure) => `${figure}ByProvider`;

const HEADERS = [
  ...['day', 'timeZone', 'provider', 'handledBy', 'currency'],
  ...FIGURES,
  ...['statement', 'differenceCount'],
  ...FIGURES.map(ofProvider),
];

/** What is not known stays empty, so that nobody takes it for 0. */
export function moneyCsv({ days, timeZone }: MoneyView, currency: Currency): string {
  const cellsOf = (amounts?: AmountsView | null) =>
    FIGURES.map((figure) => amounts && currency.toMajorUnits(amounts[figure]));
  const rows = days.map(({ day, provider, handledBy, statement, ...ours }) => [
    ...[day, asText(timeZone), asText(provider), handledBy, currency.code],
    ...cellsOf(ours),
    ...[statement?.status, statement?.differenceCount],
    ...cellsOf(statement?.amounts),
  ]);
  return csvHeader(HEADERS) + csvLines(rows);
}
