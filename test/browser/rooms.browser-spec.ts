import { rush } from '../support';
import { act, card, closed, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

it.each(LANGUAGES)(
  'shows a waiting room live and changes its rate, in $locale',
  async ({ locale, t, word }) => {
    const page = await stage.console('#/sales', { locale });
    await act(page, t('New sale'), { title: 'Drop', sku: 'drop', quantity: '6', price: '99', roomRate: '0' });
    expect(Object.keys(await mistakesOn(page))).toEqual(['roomRate']);
    await submit(page, { roomRate: '1' });
    await closed(page);
    const room = card(page, t('Waiting room'));
    await sees(room, t('Nobody has been called yet.'));

    const id = page.url().split('/').at(-1);
    const first = stage.user(`<b>${locale}</b>`);
    const { pass } = (await first.post(`/v1/rooms/${id}/places`)).body;
    await first.post(`/v1/sales/${id}/purchases`, { pass });
    await rush(40, (index) => stage.user(`fan-${index}`).post(`/v1/rooms/${id}/places`));
    await act(room, t('Change the rate'), { rate: '50' });
    await closed(page);
    for (const text of [t('At most {rate} a second', { rate: 50 }), `${t('Waiting')} 35`, `${t('Bought')} 1`])
      await sees(room, text);
    await Promise.all([
      sees(room, `<b>${locale}</b>`),
      sees(room, word('called')),
      sees(room, t('Stock gone')),
    ]);
  },
);
