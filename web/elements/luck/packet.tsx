import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Client, ignoreNotFound, type Schemas } from 'qiang/client';
import { useAction } from '../core/action';
import { withChallenge } from '../core/challenge';
import { msUntil, useMoments } from '../core/clock';
import { useReading } from '../core/reading';
import { useReport, useShop } from '../core/shop';
import { Button } from '../parts/button';
import { Countdown } from '../parts/countdown';
import { Outcome, Unread, useAnnouncement } from '../parts/notice';
import { SignIn } from '../parts/sign-in';
import { Burst, RisingAmount } from './effects';

interface Seen {
  packet: Schemas['PacketView'];
  claim?: Schemas['ClaimView'];
}

/** However quick the answer, the coin gets to spin once. */
const SPIN_MS = 700;

/** A packet shows a claim only once it is settled, so one that may be pending is asked for too. */
async function look(client: Client, id: string, mayBePending: boolean): Promise<Seen> {
  const packet = await client.get('/v1/packets/{id}', { id });
  if (packet.myClaim || !mayBePending) return { packet, claim: packet.myClaim ?? undefined };
  return { packet, claim: await client.get('/v1/packets/{id}/claims/me', { id }).catch(ignoreNotFound) };
}

function pauseFor({ packet, claim }: Seen): number | false {
  if (claim?.status === 'pending') return 1_000;
  return packet.status === 'open' ? 4_000 : packet.status === 'scheduled' && 30_000;
}

export function Packet({ id }: { id: string }) {
  return (
    <div class="packet stack" tabindex={-1}>
      {useShop().user ? (
        <OwnPacket id={id} />
      ) : (
        <Envelope below={<SignIn />}>
          <span class="button coin" aria-hidden="true">
            福
          </span>
        </Envelope>
      )}
    </div>
  );
}

function OwnPacket({ id }: { id: string }) {
  const { asUser, text, money, user } = useShop();
  const action = useAction();
  const { data, problem } = useReading<Seen>(
    (last) =>
      asUser((client) => look(client, id, !last || last.claim?.status === 'pending' || !!action.busy)),
    pauseFor,
  );
  const [passphrase, setPassphrase] = useState('');
  const [isSpinning, setSpinning] = useState(false);
  const share = isSpinning ? undefined : (data?.claim?.amount ?? undefined);
  const wasSealed = useRef(false);
  wasSealed.current ||= !!data && !share;
  useEffect(() => {
    const timer = setTimeout(setSpinning, SPIN_MS, false);
    return () => clearTimeout(timer);
  }, [isSpinning]);
  useMoments(data?.packet.startsAt, data?.packet.endsAt);
  useReport('qiang-claim', share ? data?.claim : undefined);
  useAnnouncement(!!share && text('youGot', { amount: money(share) }));
  if (!data) return <Unread problem={problem} />;

  const { packet, claim } = data;
  const progress = (
    <small>{text('sharesOpened', { opened: packet.claimedCount, count: packet.count })}</small>
  );
  if (share) {
    return (
      <Envelope packet={packet} state={wasSealed.current ? 'opened fresh' : 'opened'} below={progress}>
        <div class="letter" part="share">
          {packet.luckiest?.userId === user?.sub && <b class="crown">{text('luckiest')}</b>}
          <RisingAmount amount={share} isNew={wasSealed.current} />
          <span>{text('inWallet')}</span>
        </div>
        {wasSealed.current && <Burst pieces={36} />}
      </Envelope>
    );
  }

  const isOpening = isSpinning || !!action.busy || claim?.status === 'pending';
  const isExpired = packet.status === 'expired' || msUntil(packet.endsAt) <= 0;
  if (!isOpening && (packet.status === 'finished' || isExpired)) {
    const why = <Ending>{text(packet.status === 'finished' ? 'packetEmpty' : 'packetExpired')}</Ending>;
    return <Envelope packet={packet} state="spent" below={[why, progress]} />;
  }

  function open() {
    setSpinning(true);
    const body = { passphrase: packet.hasPassphrase ? passphrase : undefined };
    action.run('open', (client) =>
      withChallenge(client, { packetId: id }, (solution) => client.claim(id, { ...body, solution })),
    );
  }
  const isEarly = msUntil(packet.startsAt) > 0;
  const asked = packet.hasPassphrase && (
    <input
      part="input"
      aria-label={text('passphrase')}
      placeholder={text('passphrase')}
      autocomplete="off"
      value={passphrase}
      onInput={(event) => setPassphrase(event.currentTarget.value)}
    />
  );
  const state = isOpening ? <small>{text('opening')}</small> : progress;
  return (
    <form class="stack">
      <Envelope
        packet={packet}
        below={[asked, isEarly ? <Countdown label={text('opensIn')} until={packet.startsAt} /> : state]}
      >
        <Button
          kind="coin"
          isSubmit
          isBusy={isOpening}
          onPress={!isEarly && (!asked || !!passphrase.trim()) && open}
        >
          {text('open')}
        </Button>
      </Envelope>
      {!isSpinning && <Outcome action={action} />}
    </form>
  );
}

function Ending({ children }: { children: string }) {
  useAnnouncement(children);
  return <p>{children}</p>;
}

interface EnvelopeProps {
  packet?: Schemas['PacketView'];
  state?: string;
  below: ComponentChildren;
  children?: ComponentChildren;
}

function Envelope({ packet, state = '', below, children }: EnvelopeProps) {
  const { host, text } = useShop();
  return (
    <div class={`envelope ${state}`} part="envelope">
      <div class="flap">
        {host.senderName && <small>{text('packetFrom', { name: host.senderName })}</small>}
        <h2 part="title">{packet?.greeting?.trim() || text('greeting')}</h2>
      </div>
      <div class="seal">{children}</div>
      <div class="below">{below}</div>
    </div>
  );
}
