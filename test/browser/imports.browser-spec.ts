import { SHEET_REMARKS } from '../../web/common/zh/sheet-remarks';
import { REMARKS } from '../../src/operations/spreadsheets/remarks';
import { workbookOf } from '../operations/workbooks';
import { unique } from '../support';
import { button, LANGUAGES, link, sees } from './pages';
import { useStage } from './stage';

const HEADER = ['SKU', 'Title', 'Price', 'Quantity', 'Starts at', 'Ends at', 'Members only', 'Buyer'];

const stage = useStage();

it.each(LANGUAGES)(
  'imports a workbook, edits its sale and makes it a promotion, in $locale',
  async ({ locale, t, word }) => {
    const page = await stage.console('#/spreadsheets', { locale });
    const remarks = locale === 'en' ? REMARKS : SHEET_REMARKS;
    const sku = unique('mug');
    const checkFile = async (name, buffer) => {
      await page.locator('[type=file]').setInputFiles({ name, mimeType: 'application/octet-stream', buffer });
      await button(page, t('Check')).click();
    };
    const checkCsv = (start, limit) =>
      checkFile(
        'plan.csv',
        Buffer.from(`${HEADER.slice(0, 6)},Limit\n${sku},Mug,5,5,${start},2099-11-11 12:00,${limit}`),
      );
    const check = (price, quantity, group) => {
      const row = [sku, 'Mug', price, quantity, '2099-11-11 10:00', '2099-11-11 12:00', group, 'Ann'];
      const buffer = workbookOf({
        Plan: [HEADER, row, { cells: row.with(0, 'old'), attributes: 'hidden="1"' }],
      });
      return checkFile('plan.xlsx', buffer);
    };
    const stored = () => stage.admin.list(`/v1/admin/sales?sku=${sku}`);

    await checkCsv('2099-11-11 10:00', 'many');
    await page.getByRole('row', { name: /^2 Limit .*many/ }).waitFor();
    await checkCsv('2020-11-11 10:00', 1);
    await sees(
      page,
      t('Sales that open at once, since their start has passed: {count}. The first is in row {row}.', {
        count: 1,
        row: 2,
      }),
    );

    await check(19.9, 50, 'yes');
    await sees(page, remarks.no_group);

    await check(19.9, 50, 'gold');
    await sees(page, remarks.skipped_column);
    await sees(page, remarks.hidden_row);
    await sees(page, t('Read the warnings below before you import.'));
    await sees(page, t('{name}: {value}', { name: t('Only for the group'), value: 'gold' }));
    expect(await stored()).toEqual([]);
    await button(page, t('Import')).click();
    await sees(page, word('created'));

    await check(17.5, 40, 'gold');
    await page.getByRole('row', { name: /¥19\.90 .*¥17\.50/ }).waitFor();
    await page.getByRole('row', { name: `${t('Units')} 50 40` }).waitFor();
    await button(page, t('Import and apply the edits')).click();
    await sees(page, word('edited'));
    expect(await stored()).toMatchObject([{ price: 1750, group: 'gold', stock: { loaded: 40 } }]);

    await page.locator('[name=promotion]').fill('Mug week');
    await button(page, t('Check')).click();
    await page.getByText(new RegExp(`^${t('Replaces')} `)).waitFor();
    await button(page, t('Import')).click();
    await link(page, t('Open the promotion')).click();
    await page.getByRole('heading', { name: 'Mug week' }).waitFor();
    expect(await stored()).toMatchObject([
      { status: 'scheduled', promotionId: expect.any(String) },
      { status: 'ended' },
    ]);
  },
);
