/** The Chinese of what the API says in a refusal's `detail`, by its English. `{status}` is one of the API's values. */
export const CAUSES = {
  // Sales and promotions
  'The sale is closed.': '这场秒杀已关闭。',
  'The sale has ended.': '这场秒杀已结束。',
  'The sale is in no promotion.': '这场秒杀不属于任何活动。',
  'At most {units} can be removed.': '最多只能下架 {units} 件。',
  'Every sale of “{name}” is closed, so there is none to copy.': '“{name}”的秒杀都已关闭，没有可以复制的。',
  'The release has already opened.': '这个批次已经投放。',
  'Orders await payment, so the delivery can be changed but not removed.':
    '还有待支付的订单，配送方式可以修改，但不能取消。',
  'A waiting room cannot be added after the first order or ticket.': '已经有订单或报名，不能再添加等候室。',
  'A sale cannot become a raffle.': '秒杀不能改为抽签。',
  'The raffle has closed.': '抽签报名已截止。',
  'People are waiting, so the waiting list must stay.': '有人正在候补，不能取消候补名单。',
  'A raffle needs its drand chain, and {error}.': '抽签需要 drand 链，但目前无法使用（{error}）。',
  "Without a beacon, whoever can read MySQL could rig the draw. Set DRAND_URL to a chain's address, or to off to accept that.":
    '没有信标时，能读取 MySQL 的人就可能操纵抽签结果。',
  'The promotion is closed.': '这个活动已关闭。',
  'One of its sales has a waiting room of its own.': '其中一场秒杀已有自己的等候室。',
  'Every slot has ended.': '所有场次都已结束。',
  'It has ended, and some of its records were erased or purged since, so its limits could not be kept. Make a new one.':
    '它已结束，且部分记录已被删除或清理，无法再保证限额。请新建一个。',

  // Packets and rains
  'The prize has been won already, or its round is over.': '这个奖品已有人中奖，或者这一轮已结束。',
  "A user's packet cannot be taken back, unless it was topped up.":
    '用户发的红包不能追回，除非用的是充值的钱。',
  'The sender has been erased.': '发送者的个人信息已删除。',

  // Orders
  'The order is free.': '这是免费订单。',
  'The order is {status}.': '订单的状态是“{status}”。',
  'The time to pay has passed.': '支付时限已过。',
  'A payment is under way.': '有一笔支付正在进行。',
  'The order has no delivery.': '这个订单不需要配送。',
  'No delivery is chosen.': '尚未选择配送方式。',
  'Its delivery awaits approval.': '配送信息正在等待审核。',
  'It is at version {version}.': '当前是第 {version} 版。',
  'The order needs no approval. Cancel it instead.': '这个订单不需要审核，请改为取消订单。',
  'The order is paid, so only its address can change.': '订单已支付，只能修改地址。',
  'The buyer was erased, so no address can be kept.': '买家的个人信息已删除，不能再保存地址。',
  'A delivery can be changed {times} times.': '配送信息最多只能修改 {times} 次。',

  // Money
  'The buyer was erased, so the wallet that paid is gone.': '买家的个人信息已删除，付款的钱包已不存在。',
  'The dispute is open.': '争议正在处理中。',
  'The dispute is lost.': '争议已败诉。',
  'The refund is completed.': '这笔退款已完成。',
  'The refund is completed. To undo that, name its reference, {reference}.':
    '这笔退款已完成。如需撤销，请填写它的流水号 {reference}。',
  'The refund was paid to a wallet.': '这笔退款已退到钱包。',
  'The refund was already paid to a wallet.': '已退到钱包。',
  'The refund was already paid with the reference {reference}.': '流水号是 {reference}。',
  'It has failed too often. Pay it another way.': '失败次数过多，请用其他方式退款。',
  'The provider is answering, and may pay it yet.': '支付渠道仍在响应，这笔退款还可能成功。',
  'Qiang did not collect this payment.': '这笔款项不是由 Qiang 收取的。',
  'Qiang pays this refund itself, and has not given up.': '这笔退款由 Qiang 自动退还，目前仍在尝试。',
  'The top-up is not paid.': '这笔充值尚未支付。',
  'It was rejected.': '它已被拒绝。',
  'Its status is {status}.': '它的状态是“{status}”。',
  'The payment provider is busy.': '支付渠道繁忙。',
  // The forms of a payee's account
  "must be the user's openid under WECHATPAY_APP_ID": '应为用户在 WECHATPAY_APP_ID 下的 openid',
  'must be an Alipay user id or open id, or the email address or phone number of the account':
    '应为支付宝用户 ID、open id，或账户的邮箱、手机号',
  "must be a connected account's id, which starts with acct_": '应为以 acct_ 开头的关联账户 ID',

  // Operations
  'The blocklist holds {size} users, and BLOCKLIST_LIMIT is {limit}.':
    '黑名单已有 {size} 人，BLOCKLIST_LIMIT 是 {limit}。',
  'The user has more than {rows} rows in {table}. Use the exports.':
    '该用户在 {table} 中的记录超过 {rows} 条，请使用导出。',
  'No sale has that saleId.': '没有这个 ID 的秒杀。',
  'No sale fits that saleId or promotionId.': '没有符合这个秒杀 ID 或活动 ID 的秒杀。',
  'Top-ups and payouts belong to no sale.': '充值和提现不属于任何秒杀。',
  'Not every gate could be read and mended. {cause}': '部分 Redis 库存未能读取和修复。{cause}',
  'This needs the role {needed}, and the token has {roles}.': '需要 {needed} 角色，而这个令牌只有 {roles}。',
  'This token is read-only.': '这是只读令牌。',
  'The limit is {bytes} bytes.': '上限是 {bytes} 字节。',
  'The limit is {rows} rows, counting empty ones.': '上限是 {rows} 行（含空行）。',
  'The server is overloaded.': '服务器过载。',
};
