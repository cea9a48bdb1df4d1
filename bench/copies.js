// Multiplies rows that were made through the API, which would take many minutes to make a million.
// The audit that follows every scenario checks the copies like any other rows.

/** The tables that name a sale by another column than `saleId`. */
const SALE_COLUMNS = { sales: 'id', refunds: 'subjectId', refund_steps: 'subjectId' };

/** An id starts with its time, as nine digits in base 36. */
function earlierId(id, ms) {
  const time = `LPAD(LOWER(CONV(CONV(LEFT(${id}, 9), 36, 10) - ${ms}, 10, 36)), 9, '0')`;
  return `CONCAT(CONVERT(${time} USING ascii), SUBSTRING(${id}, 10))`;
}

/** As long and as scattered as the ids of the load's users. */
const otherUser = (userId, ms) => `CONCAT('u', LEFT(SHA2(CONCAT(${userId}, ${ms}), 256), 12))`;

/** A column's value, had the row been made this long before and by another user. */
function earlierValue({ Field: name, Type: type }, ms) {
  const column = `\`${name}\``;
  if (name === 'userId') return otherUser(column, ms);
  // The benchmark's references are ids too.
  if (/^(id|reference)$|Id$/.test(name)) return earlierId(column, ms);
  return String(type).startsWith('datetime') ? `${column} - INTERVAL ${ms * 1000} MICROSECOND` : column;
}

/** Copies the rows that are `where`, once for each of `agesMs`. The columns that are `kept` stay as they are. */
async function copyRows(stage, table, { where, agesMs, kept = [] }) {
  const all = await stage.sql(`SHOW COLUMNS FROM ${table}`);
  const columns = all.filter(({ Extra }) => !/(STORED|VIRTUAL) GENERATED/.test(Extra));
  const names = columns.map(({ Field }) => Field);
  for (const ms of agesMs) {
    const values = columns.map((each) => (kept.includes(each.Field) ? each.Field : earlierValue(each, ms)));
    await stage.sql(`INSERT INTO ${table} (??) SELECT ${values.join()} FROM ${table} WHERE ${where}`, [
      names,
    ]);
  }
}

/** Adds the same sale as if it had been held at each of these earlier times, with other buyers. It was paid by reports. */
async function copySale(stage, id, agesMs) {
  // The server is asked for the tables, since another commit may have others.
  const tables = (await stage.sql('SHOW TABLES')).flatMap(Object.values).map(String);
  const copy = async (table) => {
    const column = SALE_COLUMNS[table] ?? 'saleId';
    if ((await stage.sql(`SHOW COLUMNS FROM ${table} LIKE ?`, [column])).length > 0)
      await copyRows(stage, table, { where: `${column} = '${id}'`, agesMs });
  };
  await Promise.all(tables.map(copy));
}

/** Makes an open raffle's tickets `times` as many, by adding earlier ones of other users. */
async function multiplyTickets(stage, id, times) {
  const [{ first, spanMs }] = await stage.sql(
    `SELECT MIN(id) AS first, TIMESTAMPDIFF(MICROSECOND, MIN(createdAt), MAX(createdAt)) DIV 1000 + 1 AS spanMs
     FROM tickets WHERE saleId = ?`,
    [id],
  );
  const agesMs = Array.from({ length: times - 1 }, (_, index) => (times - 1 - index) * spanMs);
  await copyRows(stage, 'tickets', {
    where: `saleId = '${id}' AND id >= '${first}'`,
    agesMs,
    kept: ['saleId'],
  });
  await stage.sql(
    'UPDATE sales SET ticketCount = ticketCount * ?, waitingCount = waitingCount * ? WHERE id = ?',
    [times, times, id],
  );
}

module.exports = { copySale, multiplyTickets };
