import { type Currency, escapeHtml, plainPage } from '../../platform';
import type { PretendTrade } from './pretend-trades';

const WORDING = {
  en: {
    title: 'Pretend payment',
    note: 'No real money moves.',
    pay: 'Pay',
    lose: 'Pay, and lose the notification',
    back: 'Back to the shop',
    paid: 'This is paid.',
    closed: 'This can no longer be paid.',
  },
  'zh-CN': {
    title: '模拟支付',
    note: '不会产生真实扣款。',
    pay: '支付',
    lose: '支付，但丢失通知',
    back: '返回商店',
    paid: '已支付。',
    closed: '已无法支付。',
  },
};

export function paymentPage(
  { title, amount, returnUrl, state }: PretendTrade,
  currency: Currency,
  language: keyof typeof WORDING,
) {
  const words = WORDING[language];
  const choices = `<form method="post"><p><button>${words.pay}</button></p>
<p><button formaction="?lose">${words.lose}</button></p></form>`;
  return plainPage(
    language,
    words.title,
    `<p>${words.note}</p>
<h2>${escapeHtml(title)} · ${currency.code} ${currency.toMajorUnits(amount)}</h2>
${state === 'open' ? choices : `<p>${state === 'closed' ? words.closed : words.paid}</p>`}
<p><a href="${escapeHtml(returnUrl)}">${words.back}</a></p>`,
  );
}
