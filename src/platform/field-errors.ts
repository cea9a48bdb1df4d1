/** Every code that a field's error can carry, with what it means and the `values` that come with it. */
export const FIELD_ERRORS = {
  required: 'It is missing.',
  unknown_field: 'There is no such field.',
  malformed: 'It has the wrong form, in a way that no other code names.',
  out_of_range: 'It is not an integer from `minimum` to `maximum`.',
  amount_out_of_range: 'It is not an amount from `minimum` to `maximum`, in minor units.',
  not_a_fraction: 'It is not a number from 0 to 1.',
  bad_length: 'It is not text of `minLength` to `maxLength` characters.',
  bad_list: 'It is not a list of `minItems` to `maxItems` valid items.',
  not_a_choice: 'It is not one of `choices`.',
  not_an_id: 'It is not an id.',
  erased_user: 'It is the alias of an erased user.',
  not_a_time: 'It is not a time from 1970 to 2199.',
  bad_period: 'The period does not have 1 to `maximum` days.',
  not_a_day: 'It is not a day of the calendar or, if there is `days`, not one of the last so many.',
  not_a_url: 'It is not a web address that is allowed there.',
  not_a_time_zone: 'It is not a time zone.',
  not_an_encoding: 'It is not an encoding.',
  blank: 'It has nothing that can be seen.',
  not_after_start: 'The end, or the close of the raffle, is not after the start.',
  not_before_end: 'The release, the close of the raffle or the opening of the room is not before the end.',
  not_for_a_raffle: 'A raffle is its own waiting list.',
  second_line: 'A sale has a waiting room, a raffle or a waiting list, and never two of them.',
  total_too_high: 'The price times the limit is above `maximum`.',
  too_many_releases: 'The sale would have more than `maximum` releases.',
  too_many_units: 'The sale would have more than `maximum` units.',
  too_many_sales: 'The promotion would have more than `maximum` sales.',
  repeated_sku: 'The promotion has another sale of this sku at the same time.',
  overlapping_slots: 'A slot would start on `day` at `time`, before the one before it has ended.',
  has_passed: 'The time is not in the future.',
  has_orders: '`name`, which is a sku or the local start of a slot, has orders, so its start cannot move.',
  has_begun: 'The slot or sale `name` has begun, early access included, so only its end can move.',
  has_ended: 'The slot or sale `name` has ended.',
  raffle_has_closed: 'The raffle `name` takes no more tickets.',
  not_a_slot: 'No slot starts at this time, or the request names it twice.',
  last_slot: 'The promotion would be left with no slot.',
  skipped_slot: 'The slot `name` would move to a time that the clocks skip.',
  does_not_fit:
    'The sale `sku` has a release or another time of its own that would be outside the slot `name`.',
  set_by_promotion: 'The promotion or its slots set this, so a sale must leave it out.',
  needs_slots: 'It means something only if there are slots.',
  not_a_time_of_day: 'It is not a list of 1 to `maxItems` times of day, such as 10:00.',
  overlapping_rounds: 'The round overlaps the one whose number is `round`.',
  too_many_rounds: 'The rain would have more than `maximum` rounds.',
  nothing_to_win: 'A round needs shares if it has an amount, or no prizes.',
  repeated_code: 'Another prize of the round, or another delivery option, has this code.',
  round_has_begun: 'The round has begun, and can no longer be changed.',
  not_a_coupon: 'The `line` of the list does not hold exactly one coupon code.',
  repeated_coupon: 'The code on that `line` is earlier in the list, or belongs to another prize of the rain.',
  coupon_count: 'The list has `actual` codes, and the prize needs `expected`.',
  not_a_country: 'It is not a country code of ISO 3166-1, such as CN, or a list of 1 to `maxItems` of them.',
  not_delivered_there: 'The option delivers only to `countries`.',
  too_many_bytes: 'It takes more than `maximum` bytes as JSON.',
  balance_too_high: 'The wallet would hold more than `maximum`.',
  more_than_left: 'Only `maximum` is left of the payment.',
  more_than_unspent: 'Only `maximum` of the top-up is unspent.',
  more_than_balance: 'It takes `amount` from a wallet that holds `balance`.',
  more_than_usable: 'Too much of the `balance` is `unripe`, `toppedUp` or `held`.',
  more_than_held: 'The order holds only `maximum` units.',
  reference_failed: 'That reference was reported as failed.',
};

export type FieldErrorCode = keyof typeof FIELD_ERRORS;
export type Values = Record<string, string | number>;

/** `code` and `values` are stable, so that a page can say it in its own language and units. `message` is not. */
export interface Mistake<Code extends string = string> {
  code: Code;
  values: Values;
  message: string;
}

export interface FieldError extends Mistake {
  field: string;
}

export function fieldError(
  field: string,
  code: FieldErrorCode,
  message: string,
  values: Values = {},
): FieldError {
  return { field, code, values, message };
}
