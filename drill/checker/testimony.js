const { createReadStream } = require('node:fs');
const { createInterface } = require('node:readline');
const { CashTold } = require('./cash');
const { Intents } = require('./intents');
const { PlacesTold } = require('./rooms');

/** What clients were told, boiled down so that it grows with the wins and not with the requests. */
class Testimony {
  /** Each distinct thing that a 200 or 201 confirmed, as JSON, which takes half the memory. */
  confirmations = new Set();
  /** By `nameOf`, the requests that were not refused: `{ created, mayHaveActed, firstSentAt }`. */
  attempts = new Map();
  /** When each claim, purchase and tap was first confirmed. */
  wonAt = new Map();
  /** Polls that denied a win which had been confirmed before they were sent. */
  denials = [];
  /** When each key was first confirmed. */
  keyConfirmedAt = new Map();
  /** Requests that were refused, though their key, claim or tap had been confirmed before they were sent. */
  refusedRepeats = [];
  intents = new Intents();
  /** When each order was first known not to await payment. */
  endedAt = new Map();
  /** Orders that were shown as awaiting payment to a request that was sent after that. */
  outdatedAnswers = [];
  rejectedPurchases = new Set();
  /** Claims and purchases that were answered 202, and whether a later answer ended the wait. */
  waits = new Map();
  reportedPayments = new Map();
  /** By rain, the users whose winnings were said to be taken back. */
  farms = new Map();
  /** The deliveries that buyers were told their orders had. */
  choices = [];
  /** By user, whether an erasure that was asked for was said to be done. */
  erasures = new Map();
  /** By sale, the report that was read after its close. */
  reports = new Map();
  /** Money by day and provider, as it was shown at the end. */
  moneyReport;
  places = new PlacesTold();
  cash = new CashTold();
  recoveries = [];
  breakdowns = [];

  hear(record) {
    if (this.cash.hear(record)) return;
    if (record.op === 'recovery') this.recoveries.push(record);
    else if (record.op === 'give-up' || record.op === 'crash') this.breakdowns.push(record);
    else if (record.op === 'erase' || record.op === 'poll-erasure')
      this.erasures.set(record.subject, this.erasures.get(record.subject) || record.body?.status === 'done');
    else if (record.op === 'read-report' && record.status === 200)
      this.reports.set(record.subject, record.body);
    else if (record.op === 'read-money') this.moneyReport = record.body;
    else if (record.op.endsWith('place')) this.places.hear(record);
    else if (record.op !== 'fault' && record.op !== 'slow-recovery') this.#hearExchange(record);
  }

  #hearExchange(exchange) {
    const { op, status, body, key } = exchange;
    if (op === 'report') this.reportedPayments.set(key, { orderId: exchange.subject, ...exchange.asked });
    if (op === 'take-back' && status === 200) this.farms.set(exchange.subject, exchange.asked.userIds);
    if (op === 'choose-delivery' && body) {
      const { option, address } = exchange.asked;
      this.choices.push({ id: body.id, version: body.delivery.version, option, line1: address.line1 });
    }
    if (exchange.intent) this.#hearIntent(exchange);
    if (body) this.#hearOrderStatus(exchange);
    if (op.startsWith('poll')) this.#hearPoll(exchange);
    else if (status < 400 || status >= 500) this.#hearAttempt(exchange);
    if (status >= 400 ? status < 500 && !op.startsWith('poll') : body?.won === false)
      this.#hearRefusal(exchange);
    if (status === 202 && op !== 'tap') this.waits.set(winOf(exchange), 'pending');
    if (status === 200 || status === 201) {
      const isUndecided = /claim|buy|purchase/.test(op) && ['pending', 'rejected'].includes(body.status);
      if (!isUndecided) this.#hearConfirmation(exchange);
    }
  }

  #hearIntent(exchange) {
    const { op, intent, status } = exchange;
    this.intents.hear(exchange);
    if (op !== 'buy' || status === 0 || status === 202 || status >= 500) return;
    for (const purchase of this.intents.takeAdmitted(intent)) this.waits.set(purchase, 'ended');
  }

  #hearOrderStatus({ op, subject, body, sentAt, answeredAt }) {
    const isPurchase = op === 'buy' || op === 'poll-purchase';
    const hasEnded = op === 'pay' || op === 'cancel' || (op === 'report' && body.outcome === 'applied');
    const id = isPurchase ? body.orderId : hasEnded && subject;
    if (!id) return;
    if (body.status !== 'awaiting_payment') this.endedAt.set(id, this.endedAt.get(id) ?? answeredAt);
    else if (this.endedAt.get(id) < sentAt) this.outdatedAnswers.push(id);
  }

  #hearAttempt(exchange) {
    const { op, status, sentAt, subject } = exchange;
    const names =
      op === 'refund' || op === 'restock' ? [nameOf(exchange), `return ${subject}`] : [nameOf(exchange)];
    for (const name of names) {
      const attempt = this.attempts.get(name) ?? { created: 0, mayHaveActed: 0, firstSentAt: sentAt };
      if (status === 201) attempt.created++;
      if (status !== 200) attempt.mayHaveActed++;
      attempt.firstSentAt = Math.min(attempt.firstSentAt, sentAt);
      this.attempts.set(name, attempt);
    }
  }

  /** A rate limit says nothing of the request's outcome. */
  #hearRefusal(exchange) {
    const { op, key, status, code = 'a miss', sentAt } = exchange;
    if (status === 429) return;
    if (this.keyConfirmedAt.get(key) < sentAt)
      this.refusedRepeats.push(`${op} with key ${key} was refused as ${code}`);
    if (['claim', 'tap'].includes(op) && this.wonAt.get(winOf(exchange)) < sentAt)
      this.refusedRepeats.push(`${nameOf(exchange)} was refused as ${code}`);
  }

  #hearPoll(exchange) {
    const { op, status, body, sentAt } = exchange;
    const win = winOf(exchange);
    const isDenial = status === 404 || body?.status === 'rejected';
    if (isDenial && this.wonAt.get(win) < sentAt) this.denials.push(win);
    if (op === 'poll-purchase' && body?.status === 'rejected') this.rejectedPurchases.add(win);
    if (this.waits.has(win) && (isDenial || (body && body.status !== 'pending')))
      this.waits.set(win, 'ended');
  }

  #hearConfirmation(exchange) {
    const fact = factOf(exchange);
    if (!fact) return;
    this.confirmations.add(JSON.stringify(fact));
    const { key, answeredAt } = exchange;
    if (fact.of === 'effect' && !this.keyConfirmedAt.has(key)) this.keyConfirmedAt.set(key, answeredAt);
    const win = ['claim', 'purchase', 'win'].includes(fact.of) && winOf(exchange);
    if (win && !this.wonAt.has(win)) this.wonAt.set(win, answeredAt);
  }
}

/** Requests with one name ask for the same effect. */
function nameOf({ op, key, subject, user, asked }) {
  if (op === 'tap') return `tap ${subject} ${user} ${asked.round} ${asked.tap}`;
  if (op.endsWith('-refund')) return `${op} ${subject} ${asked.note ?? asked.reference}`;
  return (
    key ??
    (['claim', 'buy', 'ticket', 'withdraw-ticket'].includes(op)
      ? `${op} ${subject} ${user}`
      : `${op} ${subject}`)
  );
}

/** A claim goes by its packet and user, a tap by its name, and a purchase by its id. */
function winOf(exchange) {
  const { op, subject, user, body } = exchange;
  if (op === 'tap') return nameOf(exchange);
  if (op.endsWith('claim')) return `${subject} ${user}`;
  return op === 'buy' ? body.id : subject;
}

function factOf({ op, user: userId, subject, key, asked, body }) {
  switch (op) {
    case 'claim':
    case 'poll-claim':
      return {
        of: 'claim',
        row: { packetId: subject, userId, amount: body.amount, position: body.position },
      };
    case 'buy':
    case 'poll-purchase': {
      const { orderId: id, id: purchaseId, saleId, quantity } = body;
      return {
        of: 'purchase',
        row: { id, purchaseId, saleId, userId, quantity: asked?.quantity ?? quantity },
      };
    }
    case 'ticket':
    case 'poll-ticket':
      return {
        of: 'ticket',
        row: {
          id: body.id,
          saleId: subject,
          userId,
          rank: body.rank ?? undefined,
          orderId: body.orderId ?? undefined,
        },
      };
    case 'tap':
      return (
        body.won && {
          of: 'win',
          row: {
            id: body.id,
            rainId: subject,
            userId,
            ...asked,
            amount: body.amount ?? 0,
            code: body.prize?.code ?? null,
            coupon: body.prize?.coupon ?? null,
          },
        }
      );
    case 'edit-slots':
      return { of: 'sale', row: { id: body.slots[0].saleIds[0], promotionId: subject } };
    case 'postpone':
      return { of: 'sale', row: { id: body.slots[0].saleIds[0], startsAtMs: Date.parse(asked.startsAt) } };
    case 'pay':
      return { of: 'order', row: { id: subject, paymentId: body.payment?.id ?? null } };
    case 'cancel':
      return { of: 'order', row: { id: subject, status: body.status } };
    case 'complete-refund':
      return {
        of: 'completion',
        row: { refundId: subject, status: 'completed', reference: asked.reference },
      };
    case 'fail-refund': {
      // A failure that names a reference is known by it, so it may be a repeat of one with another note.
      const mark = asked.reference ? { reference: asked.reference } : { note: asked.note };
      return { of: 'failure', row: { refundId: subject, status: 'failed', ...mark } };
    }
    default: {
      const row = {
        op,
        key,
        id: body.id,
        amount: asked?.amount ?? body.amount,
        count: asked?.count,
        outcome: body.outcome,
        balanceAfter: body.balanceAfter,
        restockQuantity: asked?.restockQuantity,
        senderId: asked?.senderId ?? userId,
        holder: ['deposit', 'withdraw'].includes(op) ? subject : undefined,
        orderId: ['report', 'refund', 'restock'].includes(op) ? subject : undefined,
      };
      return key && { of: 'effect', row };
    }
  }
}

async function readTestimony(path) {
  const testimony = new Testimony();
  for await (const line of createInterface({ input: createReadStream(path) }))
    testimony.hear(JSON.parse(line));
  return testimony;
}

module.exports = { readTestimony };
