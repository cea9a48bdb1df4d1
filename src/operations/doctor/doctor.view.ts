export class DiagnosisView {
  /** `MySQL`, `Redis`, `tokens`, `PUBLIC_URL` or a provider's name. */
  subject!: string;
  status!: 'ok' | 'warning' | 'failed';
  /** In English. Unless it is `ok`, it says what to mend. */
  message!: string;
}

export class DoctorView {
  /** Whether nothing has failed. */
  ok!: boolean;
  diagnoses!: DiagnosisView[];
}
