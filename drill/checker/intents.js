/** What buyers were told of each intent, which is the requests that carry one `Idempotency-Key`. */
class Intents {
  /** By key: the `purchases` that answers confirmed, since when, and a `refusal` that came after the first of them. */
  won = new Map();
  /** Keys that were refused as used for another body, which no buyer ever sends. */
  disowned = [];
  #admitted = new Map();

  hear(exchange) {
    const { intent, status, code, body, sentAt, answeredAt } = exchange;
    const won = this.won.get(intent);
    if (code === 'idempotency_key_reused') this.disowned.push(intent);
    if (status === 202) this.#admitted.set(intent, [...(this.#admitted.get(intent) ?? []), body.id]);
    else if (confirmsIntent(exchange)) {
      const purchases = [...new Set([...(won?.purchases ?? []), body.id])];
      this.won.set(intent, { purchases, since: won?.since ?? answeredAt, refusal: won?.refusal });
    } else if (
      exchange.op === 'buy' &&
      status >= 400 &&
      status < 500 &&
      status !== 429 &&
      won?.since < sentAt
    )
      won.refusal = code;
  }

  /** The purchases that a key was answered 202 with. Its buyer stops waiting for them once a repeat is final. */
  takeAdmitted(intent) {
    const purchases = this.#admitted.get(intent) ?? [];
    this.#admitted.delete(intent);
    return purchases;
  }
}

/** A 202 may name the pending purchase of another intent. Like all that a 202 says, that binding is provisional. */
function confirmsIntent({ op, intent, status, body }) {
  if (status !== 200 && status !== 201) return false;
  return op === 'buy' || (Boolean(body.orderId) && body.metadata?.intent === intent);
}

/** G4 for keyed purchases. That a key has at most one order is checked with the effects of all other keys. */
function checkIntents({ tables, told, must }) {
  for (const [key, { purchases, refusal }] of told.intents.won) {
    const named = new Set([...purchases, ...tables.effectsOfKey(key).map(({ purchaseId }) => purchaseId)]);
    must(named.size === 1, `the key ${key} stands for the purchases ${[...named].join(' and ')}`);
    must(
      purchases.every((id) => tables.ordersOfPurchase(id).length > 0),
      `the key ${key} is bound to a purchase that has no order`,
    );
    must(!refusal, `a repeat of the confirmed purchase with key ${key} was refused as ${refusal}`);
  }
  for (const key of told.intents.disowned)
    must(false, `the key ${key} was refused as reused, with its own body`);
  for (const id of told.outdatedAnswers) must(false, `order ${id} was shown as open after it had ended`);
}

module.exports = { checkIntents, Intents };
