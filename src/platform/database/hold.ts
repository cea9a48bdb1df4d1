import { Injectable } from '@nestjs/common';

/**
 * It is on from when MySQL is found to have gone back in time until an operator resumes. Nobody wins meanwhile, no
 * order expires and no money leaves. `src/recovery` sets it, before the first transaction on a restored server.
 */
@Injectable()
export class Hold {
  isOn = false;
}
