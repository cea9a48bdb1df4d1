import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { msUntil } from '../core/clock';
import { useShop } from '../core/shop';
import { BigCountdown, Countdown } from '../parts/countdown';
import { Icon } from '../parts/icon';
import { SignIn } from '../parts/sign-in';
import { Journey } from './journey';
import { type Phase, type SaleView, usePhase } from './phase';

const FEW_UNITS = 10;

const LABELS = {
  scheduled: 'comingSoon',
  open: 'live',
  sold_out: 'soldOut',
  paused: 'isPaused',
  ended: 'hasEnded',
} as const;

interface Props {
  sale: SaleView;
  title: string;
  limit: number;
  /** How many units a promotion's limit leaves the user for this sale. */
  allowance?: number;
  /** They choose between the sales of a promotion. */
  children?: ComponentChildren;
}

/** A sale as anyone sees it, around what its shopper can do. */
export function Card({ sale, title, limit, allowance = Infinity, children }: Props) {
  const { host, text, user } = useShop();
  const { phase, startsAt, isEarly } = usePhase(sale);
  const [brokenUrl, setBrokenUrl] = useState<string | null>(null);
  const [hasOwnImage, setOwnImage] = useState(() => !!host.querySelector(':scope > [slot=image]'));
  const imageUrl = sale.imageUrl !== brokenUrl && sale.imageUrl;
  return (
    <article
      class={`card sale ${imageUrl || hasOwnImage ? 'pictured' : ''}`}
      part="card"
      aria-labelledby="title"
    >
      <Banner sale={sale} phase={phase} />
      <div class="picture" part="image">
        <slot
          name="image"
          onSlotChange={(event) => setOwnImage(event.currentTarget.assignedNodes().length > 0)}
        >
          {imageUrl && <img src={imageUrl} alt="" onError={() => setBrokenUrl(imageUrl)} />}
        </slot>
      </div>
      <div class="body">
        <div class="offer">
          <h2 id="title" part="title">
            {title}
          </h2>
          <Price sale={sale} />
        </div>
        <slot />
        {phase === 'scheduled' && <BigCountdown label={text('startsIn')} until={startsAt} />}
        {phase !== 'ended' && !sale.raffle && <Stock sale={sale} phase={phase} limit={limit} />}
        {isEarly && msUntil(sale.startsAt) > 0 && <p class="hint">{text('earlyAccess')}</p>}
        {children}
        <div class="stack" part="steps" tabindex={-1}>
          {user ? (
            <Journey key={sale.id} sale={sale} allowance={allowance} />
          ) : (
            phase !== 'ended' && <SignIn />
          )}
        </div>
      </div>
    </article>
  );
}

function Banner({ sale, phase }: { sale: SaleView; phase: Phase }) {
  const { text, time } = useShop();
  const { raffle, nextReleaseAt, endsAt } = sale;
  function clock() {
    if (phase === 'ended') return null;
    if (phase === 'scheduled') return <span>{time(sale.startsAt)}</span>;
    if (raffle)
      return msUntil(raffle.closesAt) > 0 && <Countdown label={text('closesIn')} until={raffle.closesAt} />;
    if (phase === 'sold_out' && nextReleaseAt)
      return <Countdown label={text('moreIn')} until={nextReleaseAt} />;
    return <Countdown label={text('endsIn')} until={endsAt} />;
  }
  return (
    <div class={`banner ${phase}`} part="banner">
      <strong>
        <Icon name={raffle ? 'ticket' : phase === 'open' ? 'bolt' : 'clock'} />
        {text(raffle && phase === 'open' ? 'raffle' : LABELS[phase])}
      </strong>
      {clock()}
    </div>
  );
}

function Price({ sale: { price, listPrice } }: { sale: SaleView }) {
  const { text, money } = useShop();
  const percent = listPrice ? Math.floor((100 * (listPrice - price)) / listPrice) : 0;
  return (
    <p class="price" part="price">
      <strong>{price === 0 ? text('free') : money(price)}</strong>
      {listPrice !== null && listPrice > price && (
        <s part="list-price">
          <span class="unseen">{text('listPrice')} </span>
          {money(listPrice)}
        </s>
      )}
      {percent > 0 && price > 0 && <span class="tag">{text('percentOff', { percent })}</span>}
    </p>
  );
}

function Stock({ sale, phase, limit }: { sale: SaleView; phase: Phase; limit: number }) {
  const { text } = useShop();
  const { available, releasedUnits, soldUnits, nextReleaseUnits } = sale;
  const isSelling = phase !== 'scheduled' && !!releasedUnits;
  const percent = isSelling ? Math.min(100, Math.floor((100 * (soldUnits ?? 0)) / releasedUnits)) : 0;
  const isFew = isSelling && available > 0 && available <= FEW_UNITS;
  function units() {
    if (!isSelling) return !!nextReleaseUnits && text('unitsComing', { count: nextReleaseUnits });
    if (available === 0) return text('percentSold', { percent: 100 });
    return text(isFew ? 'fewLeft' : 'unitsLeft', { count: available });
  }
  return (
    <div class="stock" part="stock">
      {isSelling && (
        <div class="meter">
          <i style={{ width: `${available === 0 ? 100 : percent}%` }} />
        </div>
      )}
      <p>
        <b class={isFew ? 'few' : ''}>{units()}</b> <span>{text('limit', { count: limit })}</span>
      </p>
    </div>
  );
}
