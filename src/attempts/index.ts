export { AttemptRecorder } from './attempt-recorder';
export { ATTEMPTS, AttemptsModule } from './attempts.module';
