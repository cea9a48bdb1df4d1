/** The headers that name each column, in the form that `simplify` leaves. */
const HEADERS = {
  sku: 'sku skuid skucode productcode itemcode 商品编码 商品编号 商品sku sku编码 货号 商品編碼 商品編號 貨號',
  title: 'title name product productname 商品名称 商品名 商品标题 名称 标题 商品名稱 名稱 標題',
  price: 'price 价格 售价 单价 價格 售價',
  listPrice: 'listprice originalprice regularprice 原价 划线价 市场价 原價',
  quantity: 'quantity qty stock units 数量 库存 秒杀库存 活动库存 投放数量 數量 庫存',
  startsAt: 'startsat start starts starttime startdate 开始时间 开抢时间 开始 開始時間',
  endsAt: 'endsat end ends endtime enddate 结束时间 截止时间 结束 結束時間',
  releaseAt: 'releaseat releasesat release releasetime 投放时间 放量时间 放货时间 投放時間',
  visibleAt: 'visibleat visiblefrom 可见时间 展示时间 预热时间 可見時間',
  perUserLimit: 'peruserlimit limitperuser limit 每人限购 限购 限购数量 每人限購 限購',
  paymentWindowSeconds: 'paymentwindowseconds 支付时限秒 付款时限秒 支付時限秒',
  paymentGraceSeconds: 'paymentgraceseconds 支付宽限秒 付款宽限秒 支付寬限秒',
  imageUrl: 'imageurl image 图片 图片链接 图片地址 圖片',
  strategy: 'strategy 策略',
  challenge: 'challenge 人机验证 人機驗證',
  group:
    'group groups usergroup customergroup buyergroup membergroup membertier memberlevel audience ' +
    '用户组 用户分组 人群 限定人群 适用人群 目标人群 会员组 会员等级 用戶組 適用人群 會員等級',
  membersOnly: 'membersonly member members vip 会员 會員',
  earlyGroup:
    'earlygroup earlyaccessgroup earlyaccessfor presalegroup ' +
    '提前购人群 提前购用户组 优先购人群 优先购用户组 抢先购人群 抢先购用户组 提前購人群 優先購人群',
  earlyAccess:
    'earlyaccess earlyaccessseconds earlyaccessminutes earlyaccesshours earlyaccessfrom earlyaccessat ' +
    'earlyaccessstart earlyaccessstarts earlyaccesstime headstart ' +
    '提前购 提前购时间 提前购时长 提前时长 提前秒数 提前分钟 优先购 优先购时间 优先购时长 抢先购 抢先购时间 提前購 優先購',
  raffle: 'raffle lottery ballot 抽签 抽签发售 抽籤',
  raffleClosesAt:
    'raffleclosesat rafflecloses raffleclose raffleclosetime raffleends raffleend raffledeadline entriesclose ' +
    '抽签截止 抽签截止时间 报名截止 报名截止时间 登记截止时间 抽籤截止時間 報名截止時間',
  waitingList: 'waitinglist waitlist 候补 候补名单 候补队列 候补登记 开启候补 候補 候補名單',
};

/** Other headers for the price to charge; the first group wins. Next to one of them, `price` is the list price. */
const OFFER_PRICES = [
  'saleprice flashprice 秒杀价 秒杀价格 抢购价 活动价 秒殺價',
  'specialprice promoprice promotionprice offerprice discountedprice 促销价 特价 优惠价 促銷價 特價 優惠價',
].map((names) => names.split(' '));

export type Field = keyof typeof HEADERS;

/** A cell as the API would take it: money in minor units, and a time in RFC 3339. */
export type Value = string | number | boolean;

export const REQUIRED_FIELDS: Field[] = ['sku', 'title', 'price', 'quantity', 'startsAt', 'endsAt'];

const MAX_HEADER_LENGTH = 100;
/** Shorter words are too often one letter apart. */
const MIN_MISSPELT_LENGTH = 5;
const NOTE = /\(([^()]*)\)/g;

/** There are too many ways to say "members only" to list them, and skipping one would open the sale to everyone. */
const MEMBERS_ONLY =
  /^(?!.*(price|[价價]))(?=.*(member|vip|subscriber|[会會][员員]))(?=.*(only|exclusive|[专專][享属屬供]|[仅僅]|限定|^限))/;

const FIELDS = new Map<string, Field>();
for (const [field, names] of Object.entries(HEADERS))
  for (const name of names.split(' ')) FIELDS.set(name, field as Field);
for (const name of OFFER_PRICES.flat()) FIELDS.set(name, 'price');

const simplify = (text: string) => text.toLowerCase().replace(/^是否|[^\p{L}\p{N}]/gu, '');

export interface Column {
  field: Field;
  /** What the header adds in brackets, such as a unit. */
  note: string;
  /** Its group in `OFFER_PRICES`, or -1. */
  offerRank: number;
}

/** Where a sheet has its columns. */
export interface Header {
  headerRow: number;
  columns: Map<Field, Column & { header: string; index: number }>;
}

/** Case, spaces and punctuation do not count: `Starts at`, `starts_at` and `STARTS AT *` are one header. */
export function columnOf(header: string): Column | undefined {
  if (header.length > MAX_HEADER_LENGTH) return undefined;
  const text = header.normalize('NFKC');
  const name = [text, text.replace(NOTE, '')].map(simplify).find((each) => FIELDS.has(each)) ?? '';
  const field = FIELDS.get(name) ?? (MEMBERS_ONLY.test(simplify(text)) ? 'membersOnly' : undefined);
  const note = [...text.matchAll(NOTE)].map(([, each]) => each?.trim()).join(' ');
  return field && { field, note, offerRank: OFFER_PRICES.findIndex((names) => names.includes(name)) };
}

/** The columns that may hold one of the API's fields, such as `earlyAccess.group`. */
export function columnsFor(path: string): Field[] {
  const [name] = path.split('.');
  if (name === 'releases') return [path.endsWith('.at') ? 'releaseAt' : 'quantity'];
  if (name === 'group') return ['group', 'membersOnly'];
  if (name === 'raffle') return ['raffleClosesAt', 'raffle'];
  return [path === 'earlyAccess.group' ? 'earlyGroup' : (name as Field)];
}

/** The fields whose header this is but for one letter that is missing, added, wrong or out of place. */
export function fieldsLike(header: string): Field[] {
  if (header.length > MAX_HEADER_LENGTH) return [];
  const variantsOf = (word: string) => [
    word,
    ...Array.from(word, (_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  const own = new Set(variantsOf(simplify(header.normalize('NFKC').replace(NOTE, ''))));
  const isLike = (name: string) =>
    name.length >= MIN_MISSPELT_LENGTH && variantsOf(name).some((each) => own.has(each));
  return [...FIELDS].filter(([name]) => isLike(name)).map(([, field]) => field);
}

/** Of several prices, the offer is the one to charge. An offer's column that is left empty does not count. */
export function columnsOf(headers: string[], isFilled: (index: number) => boolean): (Column | undefined)[] {
  const all = headers.map(columnOf);
  const hasPlainPrice = all.some((column) => column?.field === 'price' && column.offerRank < 0);
  const columns = all.map((column, index) =>
    hasPlainPrice && column && column.offerRank >= 0 && !isFilled(index) ? undefined : column,
  );
  const best = Math.min(
    ...columns.flatMap((column) => (column && column.offerRank >= 0 ? column.offerRank : [])),
  );
  const hasListPrice = columns.some((column) => column?.field === 'listPrice');
  return columns.map((column) => {
    if (column?.field !== 'price' || best === Infinity || column.offerRank === best) return column;
    return column.offerRank < 0 && !hasListPrice ? { ...column, field: 'listPrice' } : undefined;
  });
}
