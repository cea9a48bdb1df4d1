import { PHRASES } from '../../web/common/zh/phrases';
import { WORDS } from '../../web/common/zh/words';

export const button = (place, name) => place.getByRole('button', { name, exact: true });
export const link = (place, name) => place.getByRole('link', { name, exact: true });
export const card = (place, name) => place.getByRole('region', { name, exact: true });
export const figure = (page, name) => page.getByRole('group', { name, exact: true });
export const sees = (place, text) => place.getByText(text, { exact: true }).first().waitFor();
export const seesNo = (place, text) =>
  place.getByText(text, { exact: true }).first().waitFor({ state: 'detached' });

/** Fills in the open dialog by field name, and submits it. */
export async function submit(page, values = {}) {
  const dialog = page.getByRole('dialog');
  for (const [name, value] of Object.entries(values)) await dialog.locator(`[name="${name}"]`).fill(value);
  await dialog.locator('.primary').click();
}

/** Opens a dialog with a button in `place`, and submits it. */
export async function act(place, label, values = {}) {
  await button(place, label).click();
  await submit(place.page?.() ?? place, values);
}

export const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

/** Answers the open dialog's questions with yes, and submits it. */
export async function insist(page, t) {
  await page.getByLabel(t('Yes, that is what I mean')).check();
  await submit(page);
  await closed(page);
}

/** What each field that is marked as wrong says, by its name. */
export async function mistakesOn(page) {
  const wrong = page.locator('[aria-invalid=true]');
  await wrong.first().waitFor();
  const entries = await wrong.evaluateAll((inputs) =>
    inputs.map((input) => [
      input.name,
      input.ownerDocument.getElementById(input.getAttribute('aria-describedby')).textContent,
    ]),
  );
  return Object.fromEntries(entries);
}

/** The next change takes effect, and its answer never comes. A page may be reading the same URL meanwhile. */
export function loseAnswer(page, url) {
  let isLost = false;
  return page.route(url, (route) => {
    if (isLost || route.request().method() === 'GET') return route.fallback();
    isLost = true;
    return route.fetch().then(() => route.abort());
  });
}

const inLanguage = (locale, phraseOf, wordOf) => ({
  locale,
  t: (phrase, values = {}) => phraseOf(phrase).replace(/\{(\w+)\}/g, (_, name) => values[name]),
  word: wordOf,
});

/** `t` and `word` give what the pages should show for a phrase and for one of the API's values. */
export const LANGUAGES = [
  inLanguage('en', String, (value) => value[0].toUpperCase() + value.slice(1).replaceAll('_', ' ')),
  inLanguage(
    'zh-CN',
    (phrase) => PHRASES[phrase],
    (value) => WORDS[value],
  ),
];
