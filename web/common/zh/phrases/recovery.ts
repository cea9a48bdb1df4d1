/** The Chinese of the notice after a restore. */
export const RECOVERY = {
  'The database has gone back to {time}. Sales, packets, rains, refunds and payouts are on hold.':
    '数据库已回退到 {time}。秒杀、红包、红包雨、退款和提现均已暂停。',
  'Payments and payouts that the books lack: {count}.': '账上缺失的支付和提现：{count} 笔。',
  'Ask whoever runs Qiang to run this command:': '请运维人员运行以下命令：',
  'Recover from a restore': '数据库恢复后的处理',
};
