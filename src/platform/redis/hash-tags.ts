/**
 * The hash tag of each of the 16 partitions. Part of the stored format. The cluster slot of each lies in the middle
 * of its own sixteenth of the slots, so any even split shares them out evenly. Plain numbers would bunch together.
 */
export const HASH_TAGS = [
  ...['0.656', '1.1277', '2.562', '3.323', '4.622', '5.1611', '6.516', '7.48'],
  ...['8.33', '9.253', '10.178', '11.125', '12.1781', '13.651', '14.710', '15.1308'],
];
