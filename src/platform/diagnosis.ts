/** One thing that `qiang doctor` has found. Unless it is `ok`, the message says what to mend. It holds no secret. */
export interface Diagnosis {
  status: 'ok' | 'warning' | 'failed';
  message: string;
}

export const diagnosis = (status: Diagnosis['status'], message: string): Diagnosis => ({ status, message });
