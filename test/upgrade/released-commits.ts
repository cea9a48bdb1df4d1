/** Every release that this build must be able to take over from. A new release is one more line. */
export const RELEASED_COMMITS = [
  '0be7c0c', // 0.1.0
  'f2efb6e', // 0.2.0
];
