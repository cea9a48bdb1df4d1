// The checker knows the contract and the tables, and imports nothing from the service.
const { checkBooks } = require('./books');
const { checkCash } = require('./cash');
const { checkDeliveries } = require('./deliveries');
const { checkLeavers } = require('./leavers');
const { checkLines } = require('./lines');
const { checkMoney } = require('./money');
const { checkMoneyReport } = require('./money-report');
const { checkOnce } = require('./once');
const { checkPayments } = require('./payments');
const { checkProgress } = require('./progress');
const { checkRooms } = require('./rooms');
const { checkStock } = require('./stock');
const { readTables } = require('./tables');
const { readTestimony } = require('./testimony');
const { checkWins } = require('./wins');

const MAX_EXAMPLES = 5;

const GUARANTEES = [
  ['G1', 'Nothing is oversold or over-issued', checkStock],
  ['G2', 'Money is conserved', checkMoney],
  ['G3', 'Every confirmed answer is in MySQL', checkWins],
  ['G4', 'Nothing took effect twice, or when refused', checkOnce],
  ['G5', 'Nothing stays stuck or unsold', checkProgress],
  ['G6', 'Every reported payment is applied or refunded', checkPayments],
  ['G6', "The providers' books equal ours", checkBooks],
  ['G6', "Top-ups and payouts in the providers' books equal the ledger", checkCash],
  ['G6', "The report of money by day equals the providers' books", checkMoneyReport],
  ['G6', 'No order is paid without its delivery', checkDeliveries],
  ['G8', 'Draws are right, and units go to the next in line', checkLines],
  ['G8', 'A waiting room keeps its places and its order', checkRooms],
  ['G9', 'An erasure leaves no name, and changes no sum', checkLeavers],
];

/** Judges a history and the providers' books against a database at rest, and returns a verdict for each guarantee. */
async function check(historyPath, query, books = {}) {
  const tables = await readTables(query);
  const told = await readTestimony(historyPath);
  return GUARANTEES.map(([name, promise, checkGuarantee]) => {
    const verdict = { name, promise, checks: 0, violations: 0, examples: [] };
    const must = (holds, otherwise) => {
      verdict.checks++;
      if (!holds && ++verdict.violations <= MAX_EXAMPLES) verdict.examples.push(otherwise);
    };
    checkGuarantee({ tables, told, books, must });
    return verdict;
  });
}

module.exports = { check };
