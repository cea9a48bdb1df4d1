import { eventually, inSeconds, unique } from '../support';
import { act, card, closed, LANGUAGES, link, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('in $locale', ({ locale, t }) => {
  it("support reads why a user got nothing, with no sale's id, and hears of what was shed", async () => {
    const userId = unique('mei');
    const [early, soldOut, limited, paused] = await Promise.all([
      stage.createSale({ startsAt: inSeconds(600), title: '<b>Early</b>' }),
      stage.createSale({ releases: [{ quantity: 1 }] }),
      stage.createSale({ price: 0 }),
      stage.createSale(),
    ]);
    await Promise.all([stage.order(soldOut, unique('li')), stage.order(limited, userId)]);
    await stage.post(`sales/${paused.id}/pause`);
    for (const { id } of [early, early, soldOut, limited, paused])
      await stage.user(userId).post(`/v1/sales/${id}/purchases`);
    await stage.sql(
      `INSERT INTO attempts VALUES ('', ?, 'sold_out', ?, 'sale', 12345, UTC_TIMESTAMP(), UTC_TIMESTAMP())`,
      [soldOut.id, soldOut.id],
    );

    const page = await stage.console(`#/users?userId=${userId}`, { locale });
    const timeline = card(page, t('Timeline'));
    for (const [sale, text] of [
      [
        early,
        `${t('They came before it opened.')} ${t('{count} times since {time}', { count: 2, time: '|' }).split('|')[0]}`,
      ],
      [soldOut, t('Nothing was left when they tried.')],
      [limited, t('They asked for more than their limit allows.')],
      [paused, t('It was paused when they tried.')],
    ])
      await link(timeline.getByRole('row').filter({ hasText: text }), sale.title).waitFor();
    await timeline
      .getByText(t('Under load, some refusals were counted without their users. Theirs may be among them.'))
      .click();
    await link(timeline.getByRole('listitem').filter({ hasText: '12,345' }), soldOut.title).waitFor();
  });

  it('the action log shows a change whose answer was lost, and that was sent again, as one', async () => {
    const sale = await stage.createSale();
    const orderId = await stage.order(sale, unique('li'));
    const page = await stage.console(`#/orders/${orderId}`, { locale });
    // The page also reads this path, so only the first change loses its answer.
    let changes = 0;
    await page.route(`**/v1/admin/orders/${orderId}`, (route) =>
      route.request().method() === 'PATCH' && ++changes === 1
        ? route.fetch().then(() => route.abort())
        : route.continue(),
    );
    await act(page, t('Adjust'), { adjustment: '1' });
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await submit(page);
    await closed(page);

    await page.goto(`${stage.url}/console/#/actions?target=${orderId}`);
    await sees(page, t('Repeat: no new change'));
    expect(await page.locator('tbody .badge').allTextContents()).toEqual([
      t('Repeat: no new change'),
      t('Done'),
    ]);

    await page.locator('tbody summary').last().click();
    await page.getByLabel(t('Request id')).fill(await page.locator('tbody div > code').last().innerText());
    await page.keyboard.press('Enter');
    await eventually(async () =>
      expect(await page.locator('tbody .badge').allTextContents()).toEqual([t('Done')]),
    );
  });
});
