import { act, button, card, closed, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

const SIZES = Array.from({ length: 8 }, (_, index) => ({
  ...{ sku: `runner-${38 + index}`, title: 'Runner', price: 499 },
  releases: [{ quantity: 250 }],
}));
const WEEK = {
  timeZone: 'Europe/Paris',
  from: '2099-03-21',
  until: '2099-03-27',
  times: ['10:00', '20:00'],
  minutes: 60,
};
const inputOf = (slot, name) => `slots.${Date.parse(slot.startsAt)}.${name}`;
const overflowOf = (locator) => locator.evaluate((element) => element.scrollWidth - element.clientWidth);

// The browser is in Shanghai.
describe.each(LANGUAGES)('plans that change, in $locale', ({ locale, t }) => {
  it("shows a week of eight sizes by the promotion's clock, postpones it and edits its slots", async () => {
    const { id } = await stage.post('promotions', { title: 'Runner', slots: WEEK, sales: SIZES });
    const page = await stage.console(`#/promotions/${id}`, {
      locale,
      viewport: { width: 1280, height: 800 },
    });
    const grid = card(page, t('Stock'));
    await grid.getByText(t('Times are in {zone}', { zone: 'Europe/Paris' })).waitFor();
    expect(await grid.getByRole('link').count()).toBe(112);
    expect(await grid.getByRole('rowheader').first().innerText()).toContain('10:00–11:00');
    expect(await overflowOf(grid.locator('.stock-grid'))).toBe(0);

    await act(page, t('Postpone'), { startsAt: '2099-03-29T02:30' });
    expect(await mistakesOn(page)).toEqual({
      startsAt: t('This time does not exist: the clocks skip it for daylight saving.'),
    });
    await submit(page, { startsAt: '2020-03-28T11:00' });
    expect(await mistakesOn(page)).toEqual({ startsAt: t('This time has passed.') });
    await submit(page, { startsAt: '2099-03-28T11:00' });
    await closed(page);
    await sees(grid, '21:00–22:00');
    const { slots } = await stage.read(`promotions/${id}`);
    expect([slots[0].startsAt, slots[2].startsAt]).toEqual([
      '2099-03-28T10:00:00.000Z',
      '2099-03-29T09:00:00.000Z',
    ]);

    await stage.admin.patch(`/v1/admin/sales/${slots[0].saleIds[0]}`, { startsAt: '2020-01-01T00:00:00Z' });
    await grid.locator('[data-status=open]').waitFor();
    await button(page, t('Edit slots')).click();
    await stage.admin.patch(`/v1/admin/sales/${slots[1].saleIds[1]}`, { startsAt: '2020-01-01T00:00:00Z' });
    expect(await page.locator(`[name="${inputOf(slots[0], 'startsAt')}"]`).count()).toBe(0);
    await button(page, t('Add a slot')).click();
    await submit(page, {
      [inputOf(slots[0], 'endsAt')]: '2099-03-28T15:00',
      [inputOf(slots[1], 'startsAt')]: '2099-03-28T21:30',
      'add.0.startsAt': '2099-04-10T09:00',
      'add.0.endsAt': '2099-04-11T09:00',
    });
    expect(await mistakesOn(page)).toEqual({
      [inputOf(slots[1], 'startsAt')]: t('“{name}” has begun, so only its end can move.', {
        name: '2099-03-28 21:00',
      }),
    });
    await page.locator(`[name="${inputOf(slots[2], 'remove')}"]`).check();
    await submit(page, { [inputOf(slots[1], 'startsAt')]: '2099-03-28T21:00' });
    await page.getByLabel(t('Yes, that is what I mean')).check();
    await submit(page);
    await closed(page);
    await sees(grid, '11:00–15:00');
    await sees(grid, '09:00–09:00 +1');
    expect(await grid.getByRole('link').count()).toBe(112);

    await page.setViewportSize({ width: 320, height: 568 });
    await grid.getByRole('link').last().click();
    await page.waitForURL(/#\/sales\//);
  });

  it('makes a promotion without slots', async () => {
    const page = await stage.console('#/promotions', { locale });
    await act(page, t('New, without slots'), {
      ...{ title: 'Once', startsAt: '2099-11-11T10:00', endsAt: '2099-11-11T12:00' },
      ...{ 'sales.0.sku': 'cup', 'sales.0.title': 'Cup', 'sales.0.price': '5', 'sales.0.quantity': '7' },
    });
    await sees(card(page, t('Stock')), '10:00–12:00');
    await act(page, t('Postpone'), { startsAt: '2099-11-12T15:00' });
    await sees(card(page, t('Stock')), '15:00–17:00');
    expect(await stage.read(page.url().split('#/')[1])).toMatchObject({
      ...{ slots: [], perUserLimit: 1 },
      sales: [{ sku: 'cup', startsAt: '2099-11-12T07:00:00.000Z', stock: { loaded: 7 } }],
    });
  });

  it('removes stock from a sale that has not opened, and postpones it', async () => {
    const { id } = await stage.createSale({
      ...{ startsAt: '2099-11-11T02:00:00Z', endsAt: '2099-11-11T04:00:00Z' },
      releases: [{ quantity: 20 }, { quantity: 30, at: '2099-11-11T03:00:00Z' }],
    });
    const page = await stage.console(`#/sales/${id}`, { locale });
    await act(page, t('Remove stock'), { quantity: '5' });
    await closed(page);
    await act(card(page, t('Releases')).getByRole('row').last(), t('Reduce'), { quantity: '12' });
    await closed(page);
    await act(page, t('Postpone'), { startsAt: '2099-11-12T10:00' });
    await closed(page);
    expect((await stage.read(`sales/${id}`)).releases).toMatchObject([
      { quantity: 15, at: '2099-11-12T02:00:00.000Z' },
      { quantity: 18, at: '2099-11-12T03:00:00.000Z' },
    ]);
  });
});
