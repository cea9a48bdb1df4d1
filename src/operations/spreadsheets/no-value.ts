/** Stands in a workbook's text for a formula whose result was not stored. XML cannot hold this character. */
export const NO_VALUE = '\uffff';

/** What a spreadsheet shows, and saves as CSV, for a formula that failed or a value that does not fit its cell. */
export const ERROR_VALUE =
  /^(#(N\/A|NAME\?|(DIV\/0|NULL|NUM|REF|VALUE|SPILL|CALC)!|ERROR!?|#{2,})|Err:\d{3})$/;
