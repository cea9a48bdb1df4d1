export { pourIn, type Shape, SHAPES } from './arrivals';
export { type Call, finish, NO_ANSWER, type Reply } from './finish';
export { Pauses } from './pauses';
export { replyOf, Sender } from './sender';
export { type Offer, shop, type Step, STEPS } from './shopper';
