import type { Schemas } from 'qiang/client';

const EDIT_INSTEAD = '导入不会修改秒杀：请直接编辑它并把这一行改回原样，或在售出之前结束它再重新导入';

/** The errors and warnings of a sheet in Chinese, by their code. */
export const SHEET_REMARKS: Record<Schemas['SheetWarningView']['code'], string> = {
  empty_file: '文件是空的',
  no_header:
    '前 {rows} 行里没有表头（需要 商品编码、商品名称、秒杀价、数量、开始时间、结束时间，以逗号、分号或制表符分隔）。如果确有表头，则文件编码不是 {encoding}',
  no_header_in_workbook:
    '所有工作表的前 {rows} 行里都没有表头（需要 商品编码、商品名称、秒杀价、数量、开始时间、结束时间）',
  is_utf8: '文件是 UTF-8 编码，不是 {encoding}：请不要另选编码。若文字显示不对，请另存为“CSV UTF-8”',
  wrong_encoding: '文件不是 {encoding} 编码的文本：请另存为“CSV UTF-8”，或填写它的编码，例如 gbk',
  unclosed_quote: '有单元格以引号开头却没有以引号结束；这种单元格里的 " 要写成 ""',
  broken_workbook: '无法把文件当作 .xlsx 工作簿读取',
  several_sheets: '工作表 {names} 里都有秒杀：请只保留一张',
  no_rows: '表头下面没有数据',

  missing_column: '缺少这一列',
  misspelt_column: '像是 {meant} 的拼写错误：请改正，或给这一列换一个不相近的名字',
  repeated_column: '与 {other} 列含义相同：请只保留一列',
  other_unit: '表头写了别的单位：价格按 {currency} 的主单位读取，数量按件读取',
  unknown_zone: '表头似乎写了时区，但无法识别：请写地区或时差，例如 (Asia/Shanghai) 或 (UTC+8)',

  rounded_sku: '{cell} 是被表格软件舍入过的长数字：请把这一列设为文本并重新输入',
  not_yes_or_no: '{cell} 既不是“是”也不是“否”',
  not_a_count: '{cell} 不是大于 0 的整数，例如 100',
  not_a_whole_number: '{cell} 不是整数，例如 0 或 60',
  not_a_price: '{cell} 不是大于 0、最多 {digits} 位小数的 {currency} 金额，例如 {example}',
  not_a_whole_price: '{cell} 不是大于 0、不带小数的 {currency} 金额，例如 {example}',
  free_price: '{cell} 表示免费赠送：如果确实如此，请允许免费商品',
  ambiguous_number: '{cell} 有歧义，“{mark}”可能是千位分隔符，也可能是小数点：若是前者请写成 {plain}',
  scientific_number: '{cell} 是科学计数法，可能已被舍入：请写出全部数字',
  unreadable_time: '{cell} 不是时间：请写成 2030-11-11 10:00 的样子',
  serial_date: '{cell} 是表格软件的日期序号：请把这一列设为 2030-11-11 10:00 的格式',
  ambiguous_date: '{cell} 有歧义，文件里没有日期能表明日和月的先后：请选择日期顺序',
  mixed_date_orders: '{cell} 的日月顺序与文件里的其他日期或所选顺序不同：请统一',
  no_such_day: '{cell} 不是日历上存在的日期',
  no_such_time: '{cell} 不是日历上存在的日期和时间',
  no_offset: '{cell} 没有时区：请填写时区，例如 Asia/Shanghai',
  skipped_time: '{cell} 在 {zone} 不存在，夏令时跳过了这个时刻',
  repeated_time: '{cell} 有歧义，夏令时结束时它在 {zone} 出现两次：请加上 {first} 或 {second}',

  empty_cell: '不能为空',
  too_many_cells: '单元格比表头多：含有分隔符的单元格需要加引号',
  terms_differ: '与第 {other} 行不一致，而两行的商品编码和开始时间相同',
  repeated_release: '商品编码、开始时间和投放时间都与第 {other} 行相同：请只保留一行，或填写不同的投放时间',
  release_outside_sale: '不能早于开始时间，且必须早于结束时间',
  price_too_high: '不能超过 {maximum}',
  too_many_rows: '这场秒杀有 {rows} 行，而一场秒杀最多 {maximum} 个批次',

  already_over: '这个时间已经过去',
  changed_since_import: `在导入为秒杀 {saleId} 之后有改动。${EDIT_INSTEAD}`,
  releases_changed_since_import: `投放批次在导入为秒杀 {saleId} 之后有改动。${EDIT_INSTEAD}`,
  same_file_imported: '秒杀 {saleId} 来自同一个文件，只是时区或编码不同：请编辑它，或先结束它',
  overlaps_sale: '秒杀 {saleId} 的商品编码相同且时间重叠：请编辑它，或先结束它',

  imported_apart: '此前已作为秒杀 {saleId} 导入，而表格只能用全新的秒杀创建活动',
  totals_row: '看起来是合计行，已跳过',
  whole_day: '按一整天处理，秒杀持续到当天结束；后面同样的行也是如此',
  midnight: '按零点处理，秒杀在当天开始时结束；后面同样的行也是如此',
  below_provider_minimum: '低于 {provider} 的最低收款金额（约 {minimum}）',
  swapped_prices: '高于原价：两列可能填反了',
  overlaps_row: '与第 {other} 行同一商品的秒杀时间重叠：两场各有各的库存和限购',
};
