/** The Chinese of imports and exports. */
export const SPREADSHEETS = {
  'Export for finance': '导出财务数据',
  'CSV that Excel opens. Leave the times empty for everything.':
    'CSV 文件，可直接用 Excel 打开。时间留空则导出全部。',
  'As the sheet shows': '按表格判断',
  'Day, month, year': '日、月、年',
  'Month, day, year': '月、日、年',
  'Year, month, day': '年、月、日',
  'Time zone of the sheet': '表格的时区',
  'Order of dates': '日期顺序',
  'Encoding, such as gbk': '编码，例如 gbk',
  'As one promotion, called': '作为一个促销活动，名称',
  'Limit over the promotion': '活动内每人限购',
  'Allow a price of 0': '允许价格为 0',
  'The file has changed. Choose it again.': '文件已改动，请重新选择。',
  'A CSV or .xlsx file with the columns SKU, Title, Price, Quantity, Starts at and Ends at. It is checked first.':
    'CSV 或 .xlsx 文件，需包含商品编码、商品名称、秒杀价、数量、开始时间、结束时间。导入前会先检查。',
  File: '文件',
  Row: '行',
  Column: '列',
  'The sheet is too large. It may have 5 MB and 25,000 rows. If it is a workbook, try it as CSV.':
    '表格过大：最多 5 MB、25,000 行。如果是工作簿，可以另存为 CSV 再试。',
  'Nothing was imported. Mend these, and check again.': '没有导入任何内容。请修改以下问题后重新检查。',
  'No errors. New sales: {created}. Imported before: {unchanged}. Nothing is stored yet.':
    '检查通过：新增 {created} 场，此前已导入 {unchanged} 场。尚未保存。',
  'Imported. New sales: {created}. Imported before: {unchanged}.':
    '导入完成：新增 {created} 场，此前已导入 {unchanged} 场。',
  'Open the promotion': '查看促销活动',
  Import: '导入',
  Warning: '提醒',
  'Ignored columns: {names}': '已忽略的列：{names}',
  'Write times in': '导出所用时区',
  'Such as Asia/Shanghai. UTC if left empty': '例如 Asia/Shanghai，留空则为 UTC',
};
