import { DEMO } from './demo';
import { FORMS } from './forms';
import { MONEY } from './money';
import { OPERATIONS } from './operations';
import { PROMOTIONS } from './promotions';
import { RECOVERY } from './recovery';
import { RUSHES } from './rushes';
import { SPREADSHEETS } from './spreadsheets';
import { USERS } from './users';

/** Every phrase of the console and the demo in Chinese, by its English. */
export const PHRASES = {
  ...DEMO,
  ...FORMS,
  ...MONEY,
  ...OPERATIONS,
  ...PROMOTIONS,
  ...RECOVERY,
  ...RUSHES,
  ...SPREADSHEETS,
  ...USERS,
};
