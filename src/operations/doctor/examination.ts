import { checkTokenKeys } from '../../access';
import { diagnosis, type Diagnosis, Outage, type Settings, SetupError } from '../../platform';
import { type Provider, safeWordsFor } from '../../providers';
import type { DoctorView } from './doctor.view';
import { checkPublicUrl } from './public-url';

/** A running process and the command reach these in different ways. The servers' checks throw what is wrong. */
export interface Patient {
  settings: Settings;
  checkMysql(): Promise<void>;
  checkRedis(): Promise<void>;
  providers: { name: string; open(): Promise<Provider> }[];
}

type Check = [subject: string, run: () => Promise<Diagnosis | Diagnosis[]>];

/** Tries everything that a sale will need, and changes nothing. One failure does not hide another. */
export async function examine(patient: Patient): Promise<DoctorView> {
  const { settings, providers } = patient;
  const { publicUrl } = settings;
  const names = providers.map(({ name }) => name);
  const checks: Check[] = [
    ['MySQL', () => patient.checkMysql().then(() => mysqlDiagnosis(settings))],
    [
      'Redis',
      () =>
        patient
          .checkRedis()
          .then(() => diagnosis('ok', 'It runs scripts, takes writes and delivers messages.')),
    ],
    ['tokens', () => checkTokenKeys(settings)],
    [
      'PUBLIC_URL',
      async () =>
        publicUrl
          ? checkPublicUrl(publicUrl, names)
          : diagnosis('ok', 'It is not set, and only a real provider needs it.'),
    ],
    ['wallets', () => Promise.resolve(walletDiagnoses(settings, names))],
    ...providers.map((each): Check => [each.name, async () => checkProvider(await each.open())]),
  ];
  const results = await Promise.all(
    checks.map(async ([subject, run]) =>
      [await run().catch(asDiagnosis)].flat().map((each) => ({ subject, ...each })),
    ),
  );
  const diagnoses = results.flat();
  return { ok: diagnoses.every(({ status }) => status !== 'failed'), diagnoses };
}

function mysqlDiagnosis({ mysqlAcceptDataLoss }: Settings): Diagnosis {
  return mysqlAcceptDataLoss === 'true'
    ? diagnosis(
        'warning',
        'It takes writes. With MYSQL_ACCEPT_DATA_LOSS, nobody checks that it keeps its commits.',
      )
    : diagnosis('ok', 'It is migrated, takes writes and keeps its commits.');
}

function walletDiagnoses({ topUps, payouts }: Settings, providers: string[]): Diagnosis[] {
  const isInVain = [topUps, payouts].includes('on') && providers.length === 0;
  return isInVain
    ? [diagnosis('warning', 'TOP_UPS and PAYOUTS need a payment provider, and none is set up.')]
    : [];
}

function checkProvider(provider: Provider): Promise<Diagnosis | Diagnosis[]> {
  const setting = `${provider.name.toUpperCase()}_API_URL`;
  return provider
    .check()
    .catch((error: unknown) =>
      diagnosis(
        'failed',
        `No usable answer came (${safeWordsFor(error)}). Check ${setting}, and that this machine may reach it.`,
      ),
    );
}

function asDiagnosis(error: unknown): Diagnosis {
  if (error instanceof SetupError || error instanceof Outage) return diagnosis('failed', error.message);
  throw error;
}
