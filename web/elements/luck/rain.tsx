import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { msUntil, noteServerTime, useMoments, useSecondsUntil } from '../core/clock';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import { BigCountdown, Countdown } from '../parts/countdown';
import { Refusal, Unread, useAnnouncement } from '../parts/notice';
import { SignIn } from '../parts/sign-in';
import { Burst, RisingAmount } from './effects';
import { Shower } from './shower';
import { type Solver, useSolver } from './solution';
import { type RainView, useTaps, useWins, type Win } from './taps';

type Round = Schemas['PublicRoundView'];

const LAST_SECONDS = 5;
const SOLVE_AHEAD_MS = 30_000;

/** The round that is on, or else the next. They are numbered in the order that they were given, and not by time. */
function roundOf({ rounds }: RainView): Round | undefined {
  const left = rounds.filter(({ status, endsAt }) => status !== 'ended' && msUntil(endsAt) > 0);
  return left.sort((a, b) => Date.parse(a.startsAt) - Date.parse(b.startsAt))[0];
}

/** An operator can pause a rain, end a round, or add one to a rain that is over. */
function pauseFor(rain: RainView): number {
  const round = roundOf(rain);
  return round ? Math.min(Math.max(msUntil(round.startsAt) / 10, 2_000), 15_000) : 10_000;
}

export function Rain({ id }: { id: string }) {
  const { anyone } = useShop();
  const { data: rain, problem } = useReading(
    () => anyone.get('/v1/rains/{id}', { id }).then(noteServerTime),
    pauseFor,
  );
  return rain ? <Sky rain={rain} /> : <Unread problem={problem} />;
}

/** It keeps its height in every state, so nothing slides under a finger that is still tapping when the rain ends. */
function Sky({ rain }: { rain: RainView }) {
  const { text, money, user, asUser } = useShop();
  const { wins, addWin } = useWins(rain.id);
  const round = roundOf(rain);
  useMoments(round?.startsAt, round?.endsAt);
  const isOn = round && msUntil(round.startsAt) <= 0;
  const solver = useSolver(rain.id, round?.round, rain.challenge);
  const dueRound = rain.challenge && user && round && msUntil(round.startsAt) < SOLVE_AHEAD_MS && round.round;
  // If this fails, the first tap tries again and shows why.
  useEffect(() => void (dueRound && asUser(solver.prepare).catch(() => undefined)), [dueRound]);
  const wasOn = useRef(false);
  wasOn.current ||= !!isOn;
  const latest = wasOn.current ? wins.at(-1) : undefined;
  useAnnouncement(latest && text('youGot', { amount: latest.prize?.title ?? money(latest.amount ?? 0) }));

  function scene() {
    if (!round) return <Catch wins={wins} news={text('rainOver')} isFresh={wasOn.current} />;
    if (!user || !isOn) return <Forecast round={round} wins={wins} />;
    if (rain.status === 'paused') return <Scene news={text('rainPaused')} />;
    return (
      <Playing key={round.round} rain={rain} round={round.round} solver={solver} wins={wins} onWin={addWin} />
    );
  }
  const position = round && rain.rounds.filter(({ startsAt }) => startsAt <= round.startsAt).length;
  return (
    <article class="sky" part="sky" aria-labelledby="title" tabindex={-1}>
      <div class="top">
        <div>
          <h2 id="title" part="title">
            {rain.title}
          </h2>
          {position && rain.rounds.length > 1 && (
            <small>{text('round', { round: position, count: rain.rounds.length })}</small>
          )}
        </div>
        {isOn && <Countdown label={text('endsIn')} until={round.endsAt} />}
      </div>
      {scene()}
    </article>
  );
}

const cashOf = (wins: Win[]) => wins.reduce((total, { amount }) => total + (amount ?? 0), 0);

function Playing({
  rain,
  round,
  solver,
  wins,
  onWin,
}: {
  rain: RainView;
  round: number;
  solver: Solver;
  wins: Win[];
  onWin: (win: Win) => void;
}) {
  const { text } = useShop();
  const { tap, tapsLeft, isAwaited, problem } = useTaps(rain, round, solver, onWin);
  useAnnouncement(text('nowOpen'));
  if (wins.length >= rain.winsPerUser) return <Catch wins={wins} news={text('winsUsed')} isFresh />;
  if (tapsLeft <= 0 && !isAwaited) return <Catch wins={wins} news={text('tapsUsed')} isFresh />;
  return (
    <>
      <Shower tap={tap} tapsLeft={tapsLeft} />
      <p class="tally">
        <span class="unseen">{text('yourCatch')}</span> <RisingAmount amount={cashOf(wins)} />
      </p>
      {problem && <Refusal problem={problem} />}
    </>
  );
}

function Scene({ news, children }: { news?: string; children?: ComponentChildren }) {
  useAnnouncement(news);
  return (
    <div class="scene">
      {children}
      {news && <p>{news}</p>}
    </div>
  );
}

/** What a round holds, and how long it is until then. */
function Forecast({ round, wins }: { round: Round; wins: Win[] }) {
  const { text, money, user } = useShop();
  const seconds = useSecondsUntil(round.startsAt);
  if (user && seconds <= LAST_SECONDS) {
    return (
      <Scene news={text('rainHint')}>
        <b key={seconds} class="last-seconds" role="timer">
          {seconds}
        </b>
      </Scene>
    );
  }
  return (
    <Scene>
      <div class="fan" aria-hidden="true">
        <i class="drop" />
        <i class="drop" />
        <i class="drop" />
      </div>
      {round.amount > 0 && <b class="pool">{text('rainPool', { amount: money(round.amount) })}</b>}
      <Prizes titles={round.prizes.slice(0, 3).map(({ title }) => title)} />
      {seconds > 0 && <BigCountdown label={text('startsIn')} until={round.startsAt} />}
      {cashOf(wins) > 0 && <p>{text('youGot', { amount: money(cashOf(wins)) })}</p>}
      <Coupons wins={wins} />
      {!user && <SignIn />}
    </Scene>
  );
}

function Catch({ wins, news, isFresh }: { wins: Win[]; news: string; isFresh: boolean }) {
  const { text, user } = useShop();
  const cash = cashOf(wins);
  return (
    <Scene news={news}>
      {user && (
        <div class={`letter ${isFresh ? 'fresh' : ''}`} part="share">
          <b>{text(wins.length > 0 ? 'yourCatch' : 'noCatch')}</b>
          {cash > 0 && <RisingAmount amount={cash} isNew={isFresh} />}
          {cash > 0 && <span>{text('inWallet')}</span>}
          <Prizes titles={wins.flatMap(({ prize }) => (prize && !prize.coupon ? prize.title : []))} />
          <Coupons wins={wins} />
          {isFresh && wins.length > 0 && <Burst pieces={36} />}
        </div>
      )}
    </Scene>
  );
}

function Coupons({ wins }: { wins: Win[] }) {
  const prizes = wins.flatMap(({ prize }) => (prize?.coupon ? prize : []));
  if (prizes.length === 0) return null;
  return (
    // It may scroll, which a keyboard can do only where it can go.
    <ul class="coupons" part="coupons" tabindex={0}>
      {prizes.map(({ title, coupon }) => (
        <li key={coupon}>
          {title} <code>{coupon}</code>
        </li>
      ))}
    </ul>
  );
}

function Prizes({ titles }: { titles: string[] }) {
  const { text } = useShop();
  if (titles.length === 0) return null;
  return (
    <ul class="prizes" part="prizes">
      {[...new Set(titles)].map((title) => {
        const count = titles.filter((each) => each === title).length;
        return <li key={title}>{count > 1 ? text('units', { title, count }) : title}</li>;
      })}
    </ul>
  );
}
